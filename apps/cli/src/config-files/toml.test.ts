import fc from 'fast-check'
import { expect, test } from 'vitest'
import { openDocument } from './document.ts'
import { toml } from './toml.ts'

const path = ['mcp_servers', 'beckon']
const entry = { command: 'C:\\Program Files\\"é"\\node.exe', args: ['mcp'], env: { WAIT: '5' } }
const read = (text) => structuredClone(toml.parse(text))

function withEntry(text, value = entry) {
  const document = openDocument(toml, text)
  document.merge(path, value)
  return document.text
}

test('a new entry is a table at the end, with the line endings of the file', () => {
  expect(withEntry('model = "x"\r\n', { command: 'node', env: { A: '1' } })).toBe(
    'model = "x"\r\n\r\n[mcp_servers.beckon]\r\ncommand = "node"\r\nenv = { A = "1" }\r\n',
  )
})

test("an older entry is changed in place, and keeps the user's keys and comments", () => {
  const before = `[mcp_servers."beckon"] # mine\ncommand = 'npx'  # old\n\n[other]\n[mcp_servers.beckon.env]\nKEEP = ""`
  expect(withEntry(before, { command: 'node', required: true, env: { A: '1' } })).toBe(
    `[mcp_servers."beckon"] # mine\ncommand = "node"  # old\nrequired = true\n\n[other]\n[mcp_servers.beckon.env]\nKEEP = ""\nA = "1"`,
  )
})

test('a file that does not parse is refused with its line', () => {
  expect(() => withEntry('a = 1\nb = "open\n')).toThrow('is not valid TOML at line 2')
  expect(() => withEntry('a = 1\nb = 2023-02-30\n')).toThrow('is not valid TOML at line 2')
})

const value = fc.constantFrom(
  '""',
  '9223372036854775807',
  '1979-05-27 07:32:00Z',
  '"# \\" [x]"',
  "'C:\\'",
  '"""\n[mcp_servers.beckon]\ncommand = \\"x"""""',
  "'''\n[mcp_servers.beckon]\n'''",
  '[\n  [1], # ]\n  { beckon = "}" },\n]',
  '{ a = { b = [] }, "c.d" = true }',
)
const filler = fc.constantFrom('', '\n', '# [mcp_servers.beckon]\n', '  \t\n')
const pairs = fc
  .array(fc.tuple(filler, value, fc.constantFrom('', ' # note')), { maxLength: 3 })
  .map((list) => list.map(([above, text, comment], index) => `${above}k${index} = ${text}${comment}\n`).join(''))
const config = (...servers) =>
  fc
    .tuple(pairs, fc.constantFrom(...servers), pairs, pairs, fc.constantFrom('\n', '\r\n'), fc.boolean())
    .map(([root, middle, table, list, eol, ended]) => {
      const text = `${root}${middle}[ projects . "/a.b" ]\n${table}[[list]]\n${list}`.replaceAll('\n', eol)
      return ended ? text : text.trimEnd()
    })

test('in any layout, adding an entry changes no other value, and removing it restores every byte', () => {
  const before = config(
    '',
    '[mcp_servers]\n',
    '[mcp_servers.beckon2]\ncommand = "x"\n',
    'mcp_servers.other.command = "x"\n',
    'mcp_servers = {}\n',
    'mcp_servers = { other = { command = "x" } }\n',
  )
  const property = fc.property(before, (text) => {
    const added = withEntry(text)
    const { mcp_servers, ...rest } = read(text)
    expect(read(added)).toEqual({ ...rest, mcp_servers: { ...mcp_servers, beckon: entry } })
    expect(withEntry(added)).toBe(added)
    expect(toml.remove(added, path)).toBe(text)
  })
  fc.assert(property, { seed: 7, numRuns: 300 })
})

test('however an older entry is spelt, it can be updated and removed, and every other value stays', () => {
  const before = config(
    "[mcp_servers.'beckon']\ncommand = 'old'\n[mcp_servers.other]\n[mcp_servers.beckon.env]\nWAIT = '1'\n",
    '[mcp_servers.other]\n[mcp_servers.beckon.env]\nWAIT = "1"\n',
    '[mcp_servers]\nbeckon = { command = "old" }\nother = {}\n',
    '[mcp_servers]\nbeckon.command = "old"\nother = {}\nbeckon.env.WAIT = "1"\n',
    'mcp_servers.beckon.args = [\n"old",\n]\nmcp_servers.other = {}\n',
    'mcp_servers = { beckon.command = "old", other = {} }\n',
  )
  const property = fc.property(before, (text) => {
    const updated = withEntry(text)
    expect(read(updated)).toEqual({ ...read(text), mcp_servers: { other: {}, beckon: entry } })
    expect(read(toml.remove(updated, path))).toEqual({ ...read(text), mcp_servers: { other: {} } })
  })
  fc.assert(property, { seed: 7, numRuns: 200 })
})
