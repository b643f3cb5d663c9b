import { pathToFileURL } from 'node:url'
import { expect, test, vi } from 'vitest'
import { toolNames } from '../clients/client.ts'
import { withRule } from '../clients/rule.ts'
import { setup } from '../setup/index.ts'
import { createMachine } from '../testing/machine.ts'
import { checkClients } from './check-clients.ts'

// Starting an entry has its own tests, with the built program.
vi.mock('./list-tools.ts', () => ({ listTools: async () => toolNames }))

const program = { node: '/Program Files/node', script: '/opt/beckon.js' }

async function warnings(machine) {
  const found = []
  for await (const { level, text } of checkClients(machine.environment, program)) if (level !== 'ok') found.push(text)
  return found
}

test('hooks that open with a quoted path, which PowerShell does not run, are reported', async () => {
  const machine = createMachine({}, { platform: 'win32' })
  await setup(machine, program, 'codex', { hooks: true })
  expect(await warnings(machine)).toEqual([])
  const { hooks } = machine.json('.codex/hooks.json')
  for (const [group] of Object.values(hooks)) group.hooks[0].command = '"/Program Files/node" /opt/beckon.js hook codex'
  machine.write('.codex/hooks.json', JSON.stringify({ hooks }))
  expect(await warnings(machine)).toEqual([expect.stringContaining('as setup writes it')])
})

test("a file with only the rule is reported once it hides the user's", async () => {
  const machine = createMachine({ 'shop/CLAUDE.md': withRule('') })
  await setup(machine, program, 'claude-code', { project: true, yes: true })
  expect(await warnings(machine)).toEqual([])
  machine.write('shop/AGENTS.md', 'Use tabs.')
  expect(await warnings(machine)).toEqual([expect.stringContaining("CLAUDE.md holds only Beckon's rule")])
})

test('missing hooks are reported, and setup adds them beside the others', async () => {
  const hooks = [{ type: 'command', command: '/"Program Files"/node /opt/beckon.js hook claude-code' }]
  const first = { PreToolUse: [{ matcher: 'AskUserQuestion', hooks }], Stop: [{ hooks }] }
  const machine = createMachine({})
  await setup(machine, program, 'claude-code', { yes: true })
  machine.write('.claude/settings.json', JSON.stringify({ ...machine.json('.claude/settings.json'), hooks: first }))
  expect(await warnings(machine)).toEqual([expect.stringContaining('are incomplete')])

  await setup(machine, program, 'claude-code', { hooks: true })
  expect(await warnings(machine)).toEqual([])
  expect(machine.json('.claude/settings.json').hooks).toMatchObject({
    PreToolUse: [{ matcher: 'AskUserQuestion', hooks }, { hooks: [{ type: 'mcp_tool', server: 'beckon' }] }],
    Stop: [{ hooks }],
  })
})

test("Gemini CLI's hooks and opencode's plugin are checked, follow the program, and go without a trace", async () => {
  const theirs = {
    '.gemini/settings.json': '{"hooks":{"BeforeTool":[{"hooks":[{"command":"lint"}]}]}}',
    '.config/opencode/opencode.json': '{"plugin":["theirs"]}',
    '.config/opencode/.npmrc': 'registry=https://npm.example\r\n',
  }
  const machine = createMachine(theirs)
  await setup(machine, { ...program, script: '/old place/beckon.js' }, undefined, { hooks: true })
  const [, old] = machine.json('.config/opencode/opencode.json').plugin
  await setup(machine, program, undefined, {})
  const config = machine.read('.config/opencode/opencode.json')
  const plugin = pathToFileURL('/opt/beckon-opencode.js').href
  expect(JSON.parse(config).plugin).toEqual(['theirs', plugin])
  expect(await warnings(machine)).toEqual([])

  machine.write('.config/opencode/opencode.json', config.replace(plugin, old))
  machine.write('.gemini/settings.json', machine.read('.gemini/settings.json').replace('hook gemini', 'hook codex'))
  expect(await warnings(machine)).toEqual([
    expect.stringMatching(/^Gemini CLI: .* as setup writes it/),
    expect.stringMatching(/^opencode: .* another copy/),
  ])
  await setup(machine, program, undefined, { remove: true })
  expect(machine.files()).toEqual(theirs)
})

test("a project's plugin is reported if opencode would wait for npm, and not once it has its package", async () => {
  const machine = createMachine()
  await setup(machine, program, 'opencode', { hooks: true, project: true })
  expect(await warnings(machine)).toEqual([expect.stringContaining('may start slowly')])
  machine.write('.config/opencode/node_modules/@opencode-ai/plugin/package.json', '{}')
  expect(await warnings(machine)).toEqual([])
})

test('a package above its folder would hide the .npmrc from opencode, until setup has run again', async () => {
  const machine = createMachine()
  await setup(machine, program, 'opencode', { hooks: true })
  machine.write('node_modules/theirs/index.js', '')
  expect(await warnings(machine)).toEqual([expect.stringContaining('may start slowly')])
  await setup(machine, program, 'opencode', {})
  expect(await warnings(machine)).toEqual([])
  await setup(machine, program, 'opencode', { remove: true })
  expect(machine.files()).toEqual({ 'node_modules/theirs/index.js': '' })
})

test.each([
  ['copilot', '.copilot/hooks/beckon.json', 'agentStop'],
  ['cursor', '.cursor/hooks.json', 'stop'],
])("%s's hooks are checked, follow the program, and go without a trace", async (name, file, event) => {
  const machine = createMachine()
  await setup(machine, { ...program, script: '/old place/beckon.js' }, name, { hooks: true })
  const old = machine.read(file)
  await setup(machine, program, name, {})
  expect(await warnings(machine)).toEqual([])
  machine.write(file, machine.read(file).replace(`"${event}"`, '"another"'))
  expect(await warnings(machine)).toEqual([expect.stringContaining('are incomplete')])
  machine.write(file, old)
  expect(await warnings(machine)).toEqual([expect.stringContaining('as setup writes it')])
  await setup(machine, program, name, { remove: true })
  expect(machine.files()).toEqual({})
})
