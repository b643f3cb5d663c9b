import { describe, expect, test } from 'vitest'
import { withRule } from '../clients/rule.ts'
import { createMachine } from '../testing/machine.ts'
import { setup } from './index.ts'

const program = { node: '/opt/node/bin/node', script: '/opt/beckon/beckon.js' }
const run = (machine, client, options) => setup(machine, program, client, options)
const inProject = { rules: true, project: true }
const mine = 'Use tabs.\n'
const ruled = (machine) =>
  Object.entries(machine.files()).flatMap(([name, text]) => (text.includes('beckon:start') ? [name] : []))

describe('the rule joins the instructions that are in use, and --remove undoes that', () => {
  test.each([
    ['claude-code', { 'shop/AGENTS.md': mine }, 'shop/AGENTS.md'],
    ['claude-code', { 'shop/AGENTS.md': mine, '.claude/CLAUDE.md': mine }, 'shop/AGENTS.md'],
    ['claude-code', { 'AGENTS.md': mine }, 'shop/AGENTS.md'],
    ['claude-code', { 'shop/AGENTS.md': mine, 'shop/CLAUDE.md': mine }, 'shop/CLAUDE.md'],
    ['claude-code', { 'shop/.claude/CLAUDE.md': mine }, 'shop/.claude/CLAUDE.md'],
    ['claude-code', { 'shop/AGENTS.md': mine, 'shop/CLAUDE.local.md': mine }, 'shop/.claude/rules/beckon.md'],
    ['claude-code', {}, 'shop/.claude/rules/beckon.md'],
    ['opencode', { 'shop/CLAUDE.md': mine }, 'shop/CLAUDE.md'],
    ['opencode', { 'CLAUDE.md': mine, '.git/HEAD': '' }, 'shop/CLAUDE.md'],
    ['opencode', { 'CLAUDE.md': mine, 'shop/.git/HEAD': '' }, 'shop/AGENTS.md'],
    ['opencode', { '.claude/CLAUDE.md': mine }, '.claude/CLAUDE.md'],
    ['opencode', {}, '.config/opencode/AGENTS.md'],
    ['codex', { '.codex/AGENTS.md': mine, '.codex/AGENTS.override.md': mine }, '.codex/AGENTS.override.md'],
    ['codex', { 'shop/AGENTS.md': mine, 'shop/AGENTS.override.md': '' }, 'shop/AGENTS.md'],
    [
      'codex',
      { '.codex/config.toml': 'project_doc_fallback_filenames = ["TEAM.md"]', 'shop/TEAM.md': mine },
      'shop/TEAM.md',
    ],
    ['gemini', { '.gemini/settings.json': '{"context":{"fileName":"AGENTS.md"}}' }, 'shop/AGENTS.md'],
    ['gemini', { 'shop/.gemini/settings.json': '{"context":{"fileName":["../notes.md"]}}' }, 'shop/GEMINI.md'],
  ])('%s, with %j: %s', async (client, files, expected) => {
    const machine = createMachine(files)
    const project = expected.startsWith('shop/')
    for (const _ of ['first', 'again']) {
      expect(await run(machine, client, { rules: true, project })).toBe(0)
      expect(ruled(machine)).toEqual([expected])
    }
    await run(machine, client, { remove: true, project })
    expect(machine.files()).toEqual(files)
  })
})

test.each([
  ['claude-code', 'shop/CLAUDE.md', 'shop/AGENTS.md'],
  ['opencode', 'shop/AGENTS.md', 'shop/CLAUDE.md'],
])("%s: a %s that holds only the rule gives way to the user's %s", async (client, hiding, theirs) => {
  const files = { [hiding]: withRule(''), [theirs]: mine }
  const machine = createMachine(files)
  await run(machine, client, { ...inProject, dryRun: true })
  expect(machine.files()).toEqual(files)
  await run(machine, client, inProject)
  expect(machine.files()[hiding]).toBeUndefined()
  expect(machine.read(theirs)).toBe(withRule(mine))
})

test('a rule in a CLAUDE.md that hides nothing is renewed where it is, and removed', async () => {
  const machine = createMachine({ 'shop/CLAUDE.md': '<!-- beckon:start -->\nOld words\n<!-- beckon:end -->\n' })
  await run(machine, 'claude-code', inProject)
  expect(ruled(machine)).toEqual(['shop/CLAUDE.md'])
  expect(machine.read('shop/CLAUDE.md')).toBe(withRule(''))
  await run(machine, 'claude-code', { remove: true, project: true })
  expect(ruled(machine)).toEqual([])
})

test("one client's rule does not hide the user's instructions from another", async () => {
  const machine = createMachine({ 'shop/CLAUDE.md': mine, '.config/opencode/opencode.json': '{}' })
  await run(machine, 'codex', inProject)
  expect(ruled(machine)).toEqual([])
  expect(machine.output).toContain('AGENTS.md would hide your CLAUDE.md from opencode')
})

test('a rule that two clients share stays until the last of them is removed', async () => {
  const machine = createMachine({ 'shop/AGENTS.md': mine })
  for (const client of ['claude-code', 'codex']) await run(machine, client, inProject)
  await run(machine, 'claude-code', { remove: true, project: true })
  expect(ruled(machine)).toEqual(['shop/AGENTS.md'])
  await run(machine, 'codex', { remove: true, project: true })
  expect(machine.files()).toEqual({ 'shop/AGENTS.md': mine })
})

test('a file that was saved as UTF-16 is reported, and no other is made in its place', async () => {
  const machine = createMachine({ 'shop/AGENTS.md': Buffer.from(withRule(mine), 'utf16le') })
  expect(await run(machine, 'claude-code', inProject)).toBe(1)
  expect(ruled(machine)).toEqual([])
  expect(await run(machine, 'claude-code', { remove: true, project: true })).toBe(1)
})

test('setup with no options, as `beckon update` runs it, renews a rule that is there and adds none', async () => {
  const old = `${mine}\n<!-- beckon:start -->\nAsk before you finish.\n<!-- beckon:end -->\n`
  const machine = createMachine({ '.claude/CLAUDE.md': old, '.gemini/GEMINI.md': mine })
  expect(await run(machine, undefined, {})).toBe(0)
  expect(machine.files()).toMatchObject({ '.claude/CLAUDE.md': withRule(mine), '.gemini/GEMINI.md': mine })
})

test.each(['claude-code', 'codex', 'gemini', 'opencode'])(
  "%s's shim is told of hooks while it has them",
  async (client) => {
    const machine = createMachine({})
    const isTold = async (options) => {
      expect(await run(machine, client, options)).toBe(0)
      return JSON.stringify(machine.files()).includes('BECKON_HOOKS')
    }
    const steps = [{}, { hooks: true }, {}, { hooks: true, remove: true }]
    for (const [index, options] of steps.entries()) expect(await isTold(options)).toBe(index === 1 || index === 2)
  },
)
