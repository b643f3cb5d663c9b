import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { launchRelay } from '../support/relay-process.ts'
import { patiently, startMachine } from './launching.ts'

const relay = await launchRelay()
let users = 0
afterAll(() => relay.remove())

const start = async (steps) => startMachine('opencode', { relay, user: await relay.addUser(`user${++users}`), steps })
const bash = (command) => ({ tool: 'bash', args: { command, description: 'Run it' } })
const server = 'serve --hostname'

test('its server wants a password that the agent lacks, outlives the launcher, and ends with the agent', async () => {
  const opencode = await start([bash('env > variables'), bash('touch never'), { say: 'Again.' }])
  const { app, user, cwd, home, turns } = opencode
  const { runId, error } = await app.start('Look around', { folder: cwd, worktree: true })
  expect(error).toBeNull()
  const first = await opencode.nextQuestion()
  opencode.restartLauncher()
  await user.post(`/questions/${first.id}/answer`, { choices: [0] })
  await expect.poll(() => turns.length, patiently).toBe(2)
  await opencode.nextQuestion()

  const folder = join(home, '.beckon/launcher/opencode')
  const [record] = readdirSync(folder).map((name) => join(folder, name))
  const { url, password, directory } = JSON.parse(readFileSync(record, 'utf8'))
  expect([statSync(record).mode & 0o777, directory]).toEqual([0o600, join(cwd, '.worktrees', first.run.branch)])
  expect(readFileSync(join(directory, 'variables'), 'utf8') + opencode.processes()).not.toContain(password)
  opencode.open(
    `'${process.execPath}' -e "fetch('${url}/session').then((reply) => console.log('Status', reply.status))"; read _`,
  )
  await opencode.shows('Status 401')

  expect(opencode.processes()).toContain(server)
  expect(await app.end(runId)).toBeNull()
  await app.shows(runId, { state: 'ended', stall: null, waiting: null })
  await expect.poll(opencode.processes).not.toMatch(/serve --hostname|hook opencode|beckon\.js mcp/)

  expect(await app.resume(runId, 'Once more')).toMatchObject({ state: 'started', runId })
  await app.shows(runId, { lastUpdate: 'Again.', directory })
  await app.end(runId)
  opencode.open((await app.ofRun(runId)).terminal, home)
  await opencode.shows('Again.')
})

test("a terminal's session is continued only once it is closed, and stays in its plan mode", async () => {
  const opencode = await start([{ say: 'Hello there.' }, { say: 'Welcome back.' }])
  const { app, turns } = opencode
  opencode.open('opencode --agent plan --prompt Greetings')
  await opencode.shows('Hello there.')
  const [runId] = await opencode.runIds()
  expect(await app.resume(runId, 'Go on')).toMatchObject({ state: 'failed', cause: 'still_open', prompt: 'Go on' })

  await opencode.submit('/exit')
  await app.shows(runId, { state: 'ended' })
  expect(await app.resume(runId, 'Go on')).toMatchObject({ state: 'started', runId })
  await app.shows(runId, { lastUpdate: 'Welcome back.' })
  expect(JSON.stringify(JSON.parse(turns[1]).messages.at(-1))).toMatch(/Go on.*plan mode/is)
})

test('a project that turns Beckon off gets no agent, and no server is left', async () => {
  const { app, cwd, turns, processes } = await start([])
  writeFileSync(join(cwd, 'opencode.json'), JSON.stringify({ mcp: { beckon: { enabled: false } } }))
  expect(await app.start('Look', { folder: cwd })).toMatchObject({ state: 'failed', cause: 'no_hooks' })
  await expect.poll(processes).not.toContain(server)
  expect(turns).toEqual([])
})
