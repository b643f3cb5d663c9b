import { execFileSync } from 'node:child_process'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { withRule } from '../../apps/cli/src/clients/rule.ts'
import { cliProgram, launchRelay } from '../support/relay-process.ts'
import { startClient } from './real-clients.ts'

const relay = await launchRelay()
const user = await relay.addUser('ada')
afterAll(() => relay.remove())

const mine = 'Always name variables after rivers.'
const rule = 'since I may be away from this screen'

async function firstRequest(name, options) {
  const client = await startClient(name, { relay, user, steps: [], ...options })
  await client.finished
  return client.turns[0]
}

test.each([
  ['claude-code', 'shop/AGENTS.md'],
  ['claude-code', 'shop/CLAUDE.local.md'],
  ['codex', 'shop/AGENTS.override.md'],
  ['opencode', 'shop/CLAUDE.md'],
  ['opencode', '.claude/CLAUDE.md'],
])("%s gives its model both the rule and the user's %s", async (name, file) => {
  const setupFlags = file.startsWith('shop/') ? ['--rules', '--project'] : ['--rules']
  const request = await firstRequest(name, { setupFlags, files: { [file]: mine } })
  expect([request.includes(mine), request.includes(rule)]).toEqual([true, true])
})

test.each([
  ['claude-code', 'shop/CLAUDE.md', 'shop/AGENTS.md'],
  ['opencode', 'shop/AGENTS.md', 'shop/CLAUDE.md'],
])("in %s, a %s with only the rule hides the user's %s until --rules mends it", async (name, hiding, theirs) => {
  const files = { [hiding]: withRule(''), [theirs]: mine }
  expect((await firstRequest(name, { files })).includes(mine)).toBe(false)
  const request = await firstRequest(name, { files, setupFlags: ['--rules', '--project'] })
  expect([request.includes(mine), request.includes(rule)]).toEqual([true, true])
})

test.each([
  ['claude-code', '.claude.json'],
  ['gemini', '.gemini/settings.json'],
  ['opencode', '.config/opencode/opencode.json'],
])("%s's roots name the project for a shim that starts in the home folder", async (name, config) => {
  function afterSetup(home) {
    const moved = ['--import', `data:text/javascript,process.chdir('${home}')`, cliProgram]
    const text = readFileSync(join(home, config), 'utf8')
    expect(text).toContain(JSON.stringify(cliProgram))
    writeFileSync(join(home, config), text.replace(JSON.stringify(cliProgram), JSON.stringify(moved).slice(1, -1)))
  }
  const steps = [{ ours: true, tool: 'interactive_feedback', args: { message: 'Where am I?' } }]
  const client = await startClient(name, { relay, user, steps, afterSetup })
  const question = await client.nextQuestion()
  await user.post(`/questions/${question.id}/answer`, { text: 'In the shop' })
  await client.finished
  expect(question.run).toMatchObject({ project: 'shop', directory: client.cwd })
  expect(client.turns[0]).toContain('project_directory')
  expect(client.turns[1]).toContain('In the shop')
})

test("opencode's npm reads the settings that setup writes, although the home folder has packages", async () => {
  let home = ''
  const files = { 'node_modules/theirs/index.js': '' }
  await firstRequest('opencode', { files, setupFlags: ['--hooks'], afterSetup: (folder) => (home = folder) })
  const options = { cwd: join(home, '.config/opencode'), env: { HOME: home, PATH: process.env.PATH }, encoding: 'utf8' }
  expect(execFileSync('npm', ['config', 'get', 'fetch-retries'], options).trim()).toBe('0')
})

test('Gemini CLI leaves a user-level server off in a folder that is not trusted, as setup says', async () => {
  const options = { relay, user, steps: [], flags: ['mcp', 'list'] }
  const untrusted = await startClient('gemini', { ...options, files: { '.gemini/trustedFolders.json': '{}' } })
  expect(untrusted.setupOutput).toContain('in a folder that you have not trusted')
  expect(await untrusted.finished).toMatch(/beckon.*Disabled/)
  expect(await (await startClient('gemini', options)).finished).toMatch(/beckon.*Connected/)
})
