import fc from 'fast-check'
import { expect } from 'vitest'
import { formatOf, openDocument, UnusableConfig } from '../../apps/cli/src/config-files/index.ts'
import { fuzz } from './support.ts'

const some = (...choices) => fc.constantFrom(...choices)
const gap = some('', '', ' ', '\n', '\r\n', '\n\t', ' // c, }\n', '/* , } */')
const key = some('"servers"', '"beckon"', '"other"', '"a\\"}"')
const between = (open, close, member) =>
  fc
    .tuple(fc.array(fc.tuple(gap, member, gap), { maxLength: 3 }), some('', ','), gap)
    .map(
      ([members, comma, end]) =>
        open + members.map((parts) => parts.join('')).join(',') + (members.length ? comma : '') + end + close,
    )
const json = fc.letrec((tie) => ({
  object: between(
    '{',
    '}',
    fc.tuple(key, gap, some(':', ': '), tie('value')).map((parts) => parts.join('')),
  ),
  value: fc.oneof(
    { maxDepth: 3 },
    some('1', 'null', '"// }"'),
    tie('object'),
    tie('object'),
    between('[', ']', tie('value')),
  ),
})).object

const tomlLine = some(
  '',
  '# [servers.beckon]',
  '[servers]',
  '[servers.beckon]',
  '[ "servers" . other ] # c',
  '[servers.beckon.env]',
  '[[list]]',
  '[other]',
  'a = 1 # c',
  'b = """\n[servers.beckon]\n"""',
  'command = "old"',
  'servers.other.a = 1',
  'beckon.command = "old"',
  'beckon = { a = 1, command = "old" }',
  'servers = { other = { a = 1 } }',
  'servers = {}',
  'c = [\n1, # c\n]',
)
const toml = fc
  .tuple(fc.array(tomlLine, { maxLength: 6 }), some('\n', '\r\n'), fc.boolean())
  .map(([lines, eol, ended]) => lines.join(eol) + (ended ? eol : ''))

const path = ['servers', 'beckon']

/** All that a file says, apart from our entry and the table that is made for it. */
function theirs(format, text) {
  const { servers, ...rest } = structuredClone(format.parse(text))
  const { beckon: _, ...others } = servers ?? {}
  return { rest, others }
}

for (const [file, texts] of Object.entries({ 'a.json': json, 'a.toml': toml })) {
  const format = formatOf(file)
  fuzz(
    `adding our entry to ${file} and removing it changes nothing else, or is refused`,
    fc.property(texts, fc.string({ unit: 'grapheme', maxLength: 5 }), (original, command) => {
      try {
        const document = openDocument(format, original)
        document.merge(path, { command, args: ['mcp', 'C:\\a "b"'] })
        expect(openDocument(format, document.text).get([...path, 'command'])).toBe(command)
        expect(theirs(format, document.text)).toEqual(theirs(format, original))
        document.remove(path)
        expect(openDocument(format, document.text).get(path)).toBeUndefined()
        expect(theirs(format, document.text)).toEqual(theirs(format, original))
      } catch (error) {
        if (!(error instanceof UnusableConfig)) throw error
      }
    }),
  )
}
