import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { parse } from './parse.ts'
import { repair } from './repair.ts'
import { isBranch, textOf } from './tree.ts'

const everything = (trees) => trees.flatMap((tree) => [tree, ...(isBranch(tree) ? everything(tree.children) : [])])
const all = (message, tag) => everything(parse(message)).filter((tree) => tree.tag === tag)
const shown = (message) => parse(message).map(textOf).join('\n')

describe('text that only looks like syntax', () => {
  test.each([
    'It is $5 for one and $45 for ten.',
    'Between $5-$10, or US$3/US$4, or 5$ and 6$',
    '基础版$12，专业版40$可以吗',
    'Set $HOME/$USER and PATH=$PATH:$GOBIN',
    'Use $(pwd)/$(date) or "$a"$',
    'Run kill $$ and then wait $$',
    'Return Promise<User> or wrap it in a <form>?',
    '<div class="a">\n<script>alert(1)</script> <!-- hidden? -->',
    'Is vector<std::string> right?',
    'Call handlers[name](event) twice?',
    'Write to C:\\new\\table.csv or D:\\_build\\.cache\\Notes?',
    'Mount \\\\server\\share\\_x or %APPDATA%\\.beckon',
    'Open src\\new\\names.txt',
    'Split on \\n or \\r\\n?',
    'Is "\\n\\n" the separator?',
    'Edit __init__.py and src/__tests__/a.ts',
    'Match src/**/*.ts and lib/**/*.js, or *.md and*.txt',
    'It takes ~5 min, from ~/a to b~',
    '[ERROR]: timeout',
    'Raise the limit from 5*1024*1024 to 8*1024*1024?',
    'Is w*h*4, (a+b)*(c+d)*2 or 2**10 + 2**20 right, or x**y + a**b?',
    '体积是长*宽*高，共3箱*2层*4个',
    'Compare COUNT(*) before with COUNT(*) after, in __init__?',
    'Use __FILE__, __proto__ and __post_init__',
    'SELECT t.*, u.* with "*" or "*"',
    'Match .*foo.* in src/*/a and lib/*/b, test_*.py or *_spec.rb',
    'Run at */5 * * * */2 with /* this */ and *.{ts,js} or *.*',
    'Edit C:\\Users\\小明\\.codex\\config.toml?',
    'Open C:\\Program Files\\Git\\.config, .\\_build\\out or src\\.env',
    'Match versions with ^\\d+\\.\\d+$ only?',
    'Try \\.(ts|js)$, [a-z]+\\. or ^\\(a*\\)b*$|^c$',
    "Run sed 's/\\(a*\\)/\\1/' and grep foo\\|bar and find -exec rm {} \\;",
    'make \\\nall',
    'Replace \\u00a0 in [\\u4e00-\\u9fa5], or in C:\\data\\uabcd?',
    '<details>\nnever closed',
    'Q&A; &constructor; stays',
  ])('%s is shown as written', (message) => {
    expect(shown(message)).toBe(message)
    expect(new Set(everything(parse(message)).map((tree) => tree.tag))).not.toContain('math')
  })

  test('escaped brackets around words are brackets', () => {
    expect(shown('\\[WIP\\] see \\[1\\]')).toBe('[WIP] see [1]')
  })
})

test.each([
  ['It is *really* _very_ (*quite*) so', 'em', ['really', 'very', 'quite']],
  [
    '**5*1024*1024** or __this one__, **limit 2**10 bytes**',
    'strong',
    ['5*1024*1024', 'this one', 'limit 2**10 bytes'],
  ],
  ['*about 5*3 items* and ***both***', 'em', ['about 5*3 items', 'both']],
  ['**注意：2**10 和 2**20**', 'strong', ['注意：2**10 和 2**20']],
  ['使用API**非常**重要，**C:\\a\\.b** 也是', 'strong', ['非常', 'C:\\a\\.b']],
  ['\\*not\\* so, 5\\*3 and 1\\.', 'p', ['*not* so, 5*3 and 1.']],
  ['p95 &le; 200 ms at 3&times; load &#8594; `&le;` &amp;le;', 'p', ['p95 ≤ 200 ms at 3× load → &le; &le;']],
  ['```\n\u001b[01m\u001b[Kcart.c:9:\u001b[m\u001b[K \u001b]8;;file:a\u0007no\u001b(B\n```', 'pre', ['cart.c:9: no']],
  ['\\u8981\\u5408\\u5e76\\u5417\\uff1f `\\u4e2d\\u6587`', 'p', ['要合并吗？ \\u4e2d\\u6587']],
  ['## Caf\\u00e9 \\ud83c\\udf89\\n\\n- a', 'heading', ['Café 🎉']],
  [
    '草稿在 https://git.example/shop/pull/42，要合并吗？（https://a.example/维基）',
    'link',
    ['https://git.example/shop/pull/42', 'https://a.example/维基'],
  ],
])('%j has the %s elements %j', (message, tag, texts) => {
  expect(all(message, tag).map(textOf)).toEqual(texts)
})

describe('blocks', () => {
  test.each([
    '> [!WARNING]\n> It drops orders.',
    '> [!warning] It drops orders.',
    '> [!WARNING]\n>\n> It drops orders.',
  ])('%j is an alert', (message) => {
    expect(parse(message)).toMatchObject([{ alert: 'warning' }])
    expect(shown(message)).toBe('It drops orders.')
  })

  test('a fold ends at its own tag, and not at one in code or of a fold within it', () => {
    const inner = '<details open><summary>Inner</summary>two</details>'
    const message = `See:\n<details>\n<summary><b>Log</b></summary>\n\n\`\`\`\n</details>\n\`\`\`\n${inner}\n</details>\n\nRetry?`
    expect(parse(message).map(textOf)).toEqual(['See:', 'Log</details>Innertwo', 'Retry?'])
    expect(all(message, 'details').map((fold) => fold.open)).toEqual([false, true])
  })

  test('a fenced document holds its own blocks, unless it then has no end', () => {
    const document = '# Ledger\n\n```sh\nmake install\n```\n\nThen open the app.'
    expect(parse(`\`\`\`markdown\n${document}\n\`\`\`\n\n**Commit it?**`).map(textOf)).toEqual([document, 'Commit it?'])
    expect(parse('```md\n```sh\n```\n\nDone?').map(textOf)).toEqual(['```sh', 'Done?'])
  })
})

describe('math', () => {
  test('all four spellings are formulas', () => {
    const formulas = all('Is $O(n \\log n)$ or \\(O(n^2)\\) fine?\n\n$$\\sum_{i=1}^n i$$\n\n\\[a_1 * b_1\\]', 'math')
    expect(formulas.map(({ tex, display }) => [tex, display])).toEqual([
      ['O(n \\log n)', false],
      ['O(n^2)', false],
      ['\\sum_{i=1}^n i', true],
      ['a_1 * b_1', true],
    ])
  })

  test.each([
    ['复杂度是$O(n)$吗', 'O(n)'],
    ["It costs $5, and $f'$ is small", "f'"],
    ['So $\\nu \\neq \\nabla$ holds', '\\nu \\neq \\nabla'],
    ['Take \\(2 pi r\\) or not', '2 pi r'],
    ['It is $$E = mc^2$$ here', 'E = mc^2'],
    ['Then:\n$$\na\n=\nb\n- c\n$$\nDone', '\na\n=\nb\n- c\n'],
    ['```math\nx^2\n```', 'x^2'],
  ])('%j holds one formula', (message, tex) => {
    expect(all(message, 'math').map((formula) => formula.tex)).toEqual([tex])
  })
})

describe('line breaks', () => {
  test('single ones are kept', () => {
    expect(all('Built: ok\r\nTests: 2 failed\nLint: ok', 'br')).toHaveLength(2)
  })

  test.each([
    ['## Done\\n\\n- search\\n- tests', '## Done\n\n- search\n- tests'],
    ['Built: ok\\nTests: \\"2\\" failed', 'Built: ok\nTests: "2" failed'],
    ['完成了\\n请确认', '完成了\n请确认'],
    ['Wrote C:\\new\\names.txt\\n\\nSplit on `\\n`?', 'Wrote C:\\new\\names.txt\n\nSplit on `\\n`?'],
    ['Plans:\\n- $5\\n- $9', 'Plans:\n- $5\n- $9'],
    ['Run:\\n```sh\\nprintf "a\\\\n"\\n```', 'Run:\n```sh\nprintf "a\\n"\n```'],
  ])('escaped ones in %s become real', (message, repaired) => {
    expect(repair(message)).toBe(repaired)
  })
})

describe('code', () => {
  test('loses its colour codes', () => {
    expect(shown('```\n\u001b[1;31mFAIL\u001b[0m cart.test.ts\n```')).toBe('FAIL cart.test.ts')
  })

  test('holds a formula too long to typeset, and gives an overlong caption a paragraph', () => {
    expect(all(`\`\`\`math\n${'x+'.repeat(6000)}\n\`\`\``, 'pre')).toHaveLength(1)
    expect(all(`\`\`\`${'x'.repeat(300)}\ncode\n\`\`\``, 'plain').map(textOf)).toEqual(['x'.repeat(300)])
  })

  test('is otherwise shown exactly', () => {
    const piece = fc.constantFrom(...'$ \\n \\ ` ``` * _ < > &amp; | # - [ ]( ) ~ " x 中'.split(' '), ' ', '\t', '\n')
    const command = fc.array(piece, { minLength: 1 }).map((pieces) => `a${pieces.join('')}z`)
    const isExact = (text) => {
      const fence = '`'.repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length)) + 1)
      expect(all(`Allow this?\n\n${fence}sh\n${text}\n${fence}`, 'pre').map(textOf)).toEqual([text])
    }
    fc.assert(fc.property(command, isExact), { seed: 1, numRuns: 500 })
  })
})

describe('structure', () => {
  test.each([
    ['请选择**方案A：**使用游标分页', '方案A：'],
    ['这是**“重点”**内容', '“重点”'],
    ['运行**`npm test`**即可', 'npm test'],
    ['**Note:**it is slow', 'Note:'],
    ['Call **/api/v1** now', '/api/v1'],
    ['It is **done**.Next', 'done'],
  ])('%s has its bold', (message, bold) => {
    expect(all(message, 'strong').map(textOf)).toEqual([bold])
  })

  test('a table keeps pipes in code, line breaks, and cells past its last column', () => {
    const cells = all('| a | b |\n|---|--:|\n| `x | y` | 1<br>2 |\n| c \\| d | e | f |\n| g', 'td')
    expect(cells.map(textOf)).toEqual(['x | y', '1\n2', 'c | d', 'e | f', 'g', ''])
    expect(cells[1].align).toBe('right')
  })

  test('a task list knows what is done', () => {
    expect(all('- [x] a\n- [ ] b', 'task').map((task) => task.done)).toEqual([true, false])
  })

  test('only web and mail addresses become links, and an image is one of them', () => {
    const message = '[a](javascript:alert(1)) [b](src/b.ts) [c](https://c.example) ![d](https://d.example/d.png)'
    expect(everything(parse(message)).flatMap((tree) => tree.href ?? [])).toEqual([
      'https://c.example',
      'https://d.example/d.png',
    ])
    expect(shown(message)).toBe('[a](javascript:alert(1)) b (src/b.ts) c d')
  })

  test('nesting too deep to parse is shown as written', () => {
    expect(shown(`${'> '.repeat(3000)}bottom`)).toContain('bottom')
  })
})

test('each block and each item of a list knows its lines', () => {
  const blocks = [
    '# Plan',
    'First\nsecond',
    '1. One\n   - inner\n\n   more',
    '1. Two',
    '```sh\n# no\n\n- no\n```',
    '[a]: https://a.example',
    '<details>\n<summary>Log</summary>\n\nline\n</details>',
    '| a |\n|-|\n| b |',
    '> quoted\nlazily',
    '$$\na\n$$',
    '- x',
    '- y',
    'End',
  ]
  for (const gap of ['\n\n', '\r\n\r\n\r\n']) {
    const source = `\n${blocks.join(gap)}\n`
    const found = everything(parse(source)).flatMap((tree) => tree.lines ?? [])
    expect(
      found.map(({ first, last }) =>
        source
          .split(/\r?\n/)
          .slice(first - 1, last)
          .join('\n'),
      ),
    ).toEqual(blocks)
  }
})
