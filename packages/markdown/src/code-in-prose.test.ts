import fc from 'fast-check'
import { expect, test } from 'vitest'
import { parse } from './parse.ts'
import { excerpt, plainText } from './plain-text.ts'
import { isBranch, textOf } from './tree.ts'

const pick = (words) => fc.constantFrom(...words.split(' '))
const joined = (part, separator, minLength = 1) =>
  fc.array(part, { minLength, maxLength: 4 }).map((parts) => parts.join(separator))
const template = (texts, ...parts) => fc.tuple(...parts).map((values) => String.raw(texts, ...values))

const segment = pick('src test node_modules __tests__ _build .config [id] (shop) $id a_b_c ~old v1.2 文档 _app_ @types')
const file = pick('a.ts __init__.py _app.tsx new_name.test.js [...slug].tsx README')
const path = fc.oneof(
  template`${pick('src ~ . .. /etc $HOME')}/${joined(segment, '/')}/${file}`,
  fc.tuple(pick('C: %APPDATA% \\\\server . .. src'), joined(segment, '\\'), file).map((parts) => parts.join('\\')),
)

const wild = pick('** ** * src test *.d .* test_* _* {a,b} [a-z]* *cache* ??')
const glob = template`${fc.constantFrom('', '!', './')}${joined(wild, '/')}/${pick('** * *.ts *.{ts,js} *_spec.rb *.* a*.md **.js')}`

const atom = pick('a foo . \\d \\w \\s \\. \\\\ \\* \\$ \\/ \\- [a-z] [^_] [0-9] [*_] \\[ \\] _ \\n')
const repeated = template`${atom}${fc.constantFrom('', '', '*', '+', '?', '*?', '{2,}', '\\+', '\\{2\\}')}`
const sequence = joined(repeated, '')
const group = fc.oneof(
  template`(${joined(sequence, '|')})`,
  joined(sequence, '\\|', 2).map((inner) => `\\(${inner}\\)`),
  pick('\\(.*\\) \\(\\d+\\) \\[[0-9]+\\] \\[(.*)\\]'),
)
const regex = template`${fc.constantFrom('', '^')}${fc.oneof(fc.constant(''), sequence)}${group}${fc.constantFrom('', '*', '+', '$', '\\1')}`

const word = pick('\\$x \\"q\\" \\\\ \\`date\\` $HOME $$ $(a) \\* \\[ok\\] \\$1 a\\_b &amp; *a* \\n Name\\nAge \\! \\#')
const command = fc.oneof(
  template`${pick('echo printf')} "${joined(word, ' ')}"`,
  template`${pick('grep rg')} -r '${regex}' ${glob}`,
  template`sed 's/${regex}/${pick('\\1 &lt; \\& \\nB')}/g' ${path}`,
  fc
    .tuple(pick('\\*.ts "*a*" *cache*'), pick('\\; +'))
    .map(([name, end]) => `find . \\( -name ${name} -o -size 0 \\) -exec rm {} ${end}`),
  template`rm -rf ${glob} ${pick('*cache* *.log build* /tmp/a.$$')} /tmp/b.$$`,
  fc.constantFrom('git diff HEAD~~..HEAD~~', 'expr 5 \\* 3', 'cd My\\ Files\\ \\(old\\)', 'awk "{print \\$1, \\$2}"'),
)
const code = fc.oneof(path, glob, regex, command)

const sentences = [
  (text) => `Use ${text} here.`,
  (text) => `Is it ${text}?`,
  (text) => `- see (${text}), then`,
  (text) => `请删除 ${text}，好吗`,
  (text) => `**Use ${text} here**`,
  (text) => `*Use ${text} here*`,
]
const everything = (trees) => trees.flatMap((tree) => [tree, ...(isBranch(tree) ? everything(tree.children) : [])])
const textsOf = (message, tag) =>
  everything(parse(message))
    .filter((tree) => tree.tag === tag)
    .map(textOf)
const seeded = { seed: 6, numRuns: 2_000 }

test('a path, a glob, a pattern or a command keeps every character, in the app, a list and a notification', () => {
  const parts = fc.array(fc.tuple(fc.constantFrom(...sentences), code), { minLength: 1, maxLength: 3 })
  const property = fc.property(parts, fc.constantFrom(' ', '\n'), (some, gap) => {
    const message = some.map(([sentence, text]) => sentence(text)).join(gap)
    const views = [parse(message).map(textOf).join('\n'), excerpt(message, 4_000), plainText(message, 4_000).text]
    for (const view of views) for (const [, text] of some) expect(view).toContain(text)
    expect(textsOf(message, 'math')).toEqual([])
  })
  fc.assert(property, seeded)
})

test('emphasis and formulas still draw beside them', () => {
  const formula = pick(
    '$x^2$ $a_i*b_i$ \\(O(n^2)\\) \\(\\|x\\|_2\\) \\(D_{KL}(P\\|Q)\\) \\[a+b\\] \\(x\\) $$\\frac{a}{b}$$',
  )
  const property = fc.property(code, formula, (text, math) => {
    const message = `It is *really* **not safe** at ${math}. Use ${text} here. That is **all**.`
    expect(['em', 'strong', 'math'].map((tag) => textsOf(message, tag))).toEqual([
      ['really'],
      ['not safe', 'all'],
      [math],
    ])
  })
  fc.assert(property, seeded)
})

test.each([
  'src/**/test/**',
  '删除src/**和lib/**吗',
  'echo "\\$x \\"q\\""',
  '\\(a\\|b\\)',
  'Delete docs\\_static and docs\\_build\\_static',
  'Match \\(abc\\) here',
  'Run npm test -- -t "a \\(b\\)"',
  'Delete *foo*, the *tmp* files and all matching *cache*',
  '* * * * * run.sh',
  'Open C:\\Program Files\\Git\\\nthen wait',
  'Match [0-9](\\.[0-9]+)? or (a$|b$)',
])('%s is shown as written', (message) => {
  expect([parse(message).map(textOf).join(''), textsOf(message, 'math')]).toEqual([message, []])
})

test.each([
  ['**src/components/** and **/api/v1**', 'strong', ['src/components/', '/api/v1']],
  ['*See *this* now*', 'em', ['See this now', 'this']],
  ['I could not find *any* tests. Delete *all* files?', 'em', ['any', 'all']],
  ['**Yes**/**No**, **src/**/*.ts** and **lib/***', 'strong', ['Yes', 'No', 'src/**/*.ts', 'lib/*']],
  ['Run git status **first**, *then* `rm -rf a` *twice.*', 'em', ['then', 'twice.']],
  [
    '*(optional)*, *"so"*, *`a`*, *see src/a.ts* and 这是 *重点*。',
    'em',
    ['(optional)', '"so"', 'a', 'see src/a.ts', '重点'],
  ],
  ['\\# 1 costs \\$5 in all, see \\_\\_init\\_\\_.', 'p', ['# 1 costs $5 in all, see __init__.']],
  ['| a |\n|-|\n| \\(a\\|b\\) |', 'td', ['\\(a\\|b\\)']],
  ['**\\(x\\)**, the \\(n\\)th, \\((a+b)^2\\) and $x^*$', 'math', ['\\(x\\)', '\\(n\\)', '\\((a+b)^2\\)', '$x^*$']],
])('%j has the %s elements %j', (message, tag, texts) => {
  expect(textsOf(message, tag)).toEqual(texts)
})
