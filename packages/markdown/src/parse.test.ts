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
    'Q&A; &constructor; stays',
  ])('%s is shown as written', (message) => {
    expect(shown(message)).toBe(message)
    expect(new Set(everything(parse(message)).map((tree) => tree.tag))).not.toContain('math')
  })

  test('escaped brackets around words are brackets', () => {
    expect(shown('\\[WIP\\] see \\[1\\] \\(optional\\)')).toBe('[WIP] see [1] (optional)')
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

test('no mixture of syntax loses a word or links to anything but the web', () => {
  const syntax = fc.constantFrom(
    ...'$ $$ \\( \\) \\[ \\] \\ * ** _ __ ` ``` ~~ < > <a> | [ ] ]( ) ![ ]: & C:\\ ： javascript: http://a.b/'.split(
      ' ',
    ),
    ...[' ', '\n', '\n\n', '\n- ', '\n> ', '\n# ', '\n1. ', '\n|-|-|\n', '\n===\n', '    '],
  )
  const message = fc
    .array(fc.array(syntax, { maxLength: 4 }), { maxLength: 12, size: 'max' })
    .map((gaps) => gaps.map((gap, index) => `${gap.join('')}w${index}x`).join(''))
  const keepsEveryWord = (text) => {
    const trees = parse(text)
    for (const word of text.match(/w\d+x/g) ?? []) expect(JSON.stringify(trees)).toContain(word)
    for (const { href } of everything(trees)) if (href) expect(href).toMatch(/^http:/)
  }
  fc.assert(fc.property(message, keepsEveryWord), { seed: 2, numRuns: 1500 })
})
