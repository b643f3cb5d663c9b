import fc from 'fast-check'
import { marked } from 'marked'
import { expect, test } from 'vitest'
import { reveal } from './reveal.ts'
import { messageOf, partsOf } from './tool-use.ts'

const message = (tool, input) => messageOf(partsOf({ tool, input }))
const blocks = (tool, input) =>
  marked
    .lexer(message(tool, input))
    .filter(({ type }) => type === 'code')
    .map(({ text }) => text)

test('a command comes first, and no other field is left out', () => {
  const input = { description: 'Tidy up', command: 'rm -rf build', dangerouslyDisableSandbox: true }
  expect(partsOf({ tool: 'Bash', input }).map(({ kind }) => kind)).toEqual(['command', 'purpose', 'field'])
  expect(blocks('Bash', input)).toEqual(['rm -rf build', 'Tidy up', 'true'])
})

test('invisible characters and padding are shown', () => {
  const command = `ls\u202E\u200B\r\x1b[2K\u{E0041}\u00A0\u3164${' '.repeat(300)}; rm x${'\n'.repeat(41)}rm y`
  expect(blocks('Bash', { command })).toEqual([
    'ls⟨U+202E⟩⟨U+200B⟩⟨U+000D⟩⟨U+001B⟩[2K⟨U+E0041⟩⟨U+00A0⟩⟨U+3164⟩⟨300 blank characters⟩; rm x⟨40 blank characters⟩\nrm y',
  ])
})

test('edits are diffs under the name of their file', () => {
  const edit = { old_string: 'a\nb\nc', new_string: 'a\nB\nc' }
  const diff = ' a\n-b\n+B\n c'
  expect(blocks('Edit', { file_path: '/x', ...edit, replace_all: false })).toEqual(['/x', diff])
  expect(blocks('Edit', { file_path: '/x', ...edit, replace_all: true })).toEqual(['/x', diff, 'true'])
  expect(blocks('MultiEdit', { file_path: '/x', edits: [edit, edit] })).toEqual(['/x', diff, diff])
  expect(blocks('Write', { file_path: '/x', content: 'a\nb' })).toEqual(['/x', '+a\n+b'])
})

test('no command can break out of its code block', () => {
  const piece = fc.constantFrom('```', '````', '`', '~~~', '\n', '\n   ', '<!--', '# Safe', '![](x)', 'ls', '\\')
  const property = fc.property(fc.array(piece, { maxLength: 12 }), (pieces) => {
    const command = `x${pieces.join('')}x`
    expect(blocks('Bash', { command, [command]: 1 })[0]).toBe(command)
    expect(marked.parse(message('Bash', { command, [command]: 1 }))).not.toMatch(/<(h1|img|!--)/)
  })
  fc.assert(property, { seed: 7, numRuns: 300 })
})

test("a description that is no command's is a field like any other", () => {
  expect(partsOf({ tool: 'mcp__tracker__create_issue', input: { description: 'It crashes' } })).toEqual([
    { kind: 'field', name: 'description', text: 'It crashes' },
  ])
})

test('a plan stays Markdown, with its emoji whole and its direction marks shown', () => {
  const plan = '# Plan \u26A0\uFE0F\n\n- Ask \u{1F469}\u200D\u{1F4BB}\u202E\uFE0F'
  expect(message('ExitPlanMode', { plan })).toBe(plan.replace('\u202E\uFE0F', '⟨U+202E⟩⟨U+FE0F⟩'))
  expect(reveal('\u26A0\uFE0F')).toBe('\u26A0⟨U+FE0F⟩')
})
