// What the real opencode cannot be made to do: send nonsense, or lose our process.
import { mkdtempSync, readdirSync, readFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, expect, onTestFinished, test } from 'vitest'
import { answerNext, nextQuestion } from '../support/cli.ts'
import { removeHome } from '../support/home.ts'
import { loadPlugin } from '../support/played-clients.ts'
import { launchRelay } from '../support/relay-process.ts'
import { steer } from '../support/steering.ts'

const relay = await launchRelay()
let users = 0
afterAll(() => relay.remove())

async function start() {
  const user = await relay.addUser(`user${++users}`)
  await user.patch('/settings', { remoteMode: true })
  const HOME = mkdtempSync(join(tmpdir(), 'beckon-plugin-'))
  onTestFinished(() => removeHome(HOME))
  return { user, env: { HOME, BECKON_URL: relay.url, BECKON_TOKEN: user.agent.token } }
}

test("with a program that is gone, opencode's tools run and its prompts stay its own", async () => {
  const { tool, emit, posts } = await loadPlugin((await start()).env, '/nowhere/node')
  await tool('first')
  await emit('permission.asked', { id: 'asked', permission: 'bash', metadata: { command: 'make' } })
  await emit('session.status', { status: 'odd' })
  await emit('question.asked', { id: 'odd', questions: 7 })
  expect(posts).toEqual([])
})

test('a question that takes only its options takes no text, since opencode would read that as a yes', async () => {
  const { env, user } = await start()
  const { tool, emit, posts } = await loadPlugin(env)
  await tool('first')
  const options = [{ label: 'Yes' }, { label: 'No' }]
  const asked = emit('question.asked', { id: 'plan', questions: [{ question: 'Build it?', options, custom: false }] })
  const { id } = await nextQuestion(user)
  for (const value of [{ text: 'Wait' }, {}]) {
    expect((await user.post(`/questions/${id}/answer`, { text: 'Hm', values: [value] })).status).toBe(400)
  }
  await answerNext(user, { values: [{ choices: [1] }] })
  await asked
  expect(posts).toEqual([['/question/plan/reply', { answers: [['No']] }]])
})

test('one question is asked plainly, and several as a form', async () => {
  const { env, user } = await start()
  const { tool, emit, posts } = await loadPlugin(env)
  await tool('first')
  const options = [{ label: 'Red', description: 'Warm' }, { label: 'Blue' }]
  const trims = { question: 'Which trims?', header: 'Trim', options, multiple: true }

  const plain = emit('question.asked', { id: 'one', questions: [trims] })
  expect(await nextQuestion(user)).toMatchObject({ title: 'Trim', message: 'Which trims?', options, multiple: true })
  await answerNext(user, { choices: [0, 1], text: ' and gold ' })
  await plain
  const form = emit('question.asked', { id: 'two', questions: [trims, { question: 'Why?' }] })
  await answerNext(user, { values: [{ choices: [1] }, { text: 'Calm' }] })
  await form
  expect(posts).toEqual([
    ['/question/one/reply', { answers: [['Red', 'Blue', 'and gold']] }],
    ['/question/two/reply', { answers: [['Blue'], ['Calm']] }],
  ])
})

test('a pause holds although the process that holds it is killed', async () => {
  const { env, user } = await start()
  const { tool, posts } = await loadPlugin(env)
  const phone = steer(user)
  await tool('first')
  await phone.control('pause')
  const held = expect(tool('second')).rejects.toThrow('The user stopped this agent')
  await expect.poll(() => posts, { timeout: 20_000 }).toHaveLength(1)
  const folder = join(env.HOME, '.beckon/conversations')
  const { keeper } = JSON.parse(readFileSync(join(folder, readdirSync(folder)[0], 'state.json'), 'utf8'))
  process.kill(keeper.pid, 'SIGKILL')
  await expect.poll(() => posts, { timeout: 20_000 }).toHaveLength(2)
  await phone.request('stop')
  await held
})

/** As opencode does between two requests to the model: only the reply that it had begun has the error. */
async function abortedTurn(variables = {}, beforeExit = async (_emit) => {}) {
  const { env, user } = await start()
  const { hooks, emit } = await loadPlugin({ ...env, ...variables })
  const phone = steer(user)
  await hooks['chat.message']({}, { message: { sessionID: 'one' }, parts: [{ type: 'text', text: 'Fix it' }] })
  await emit('session.status', { status: { type: 'busy' } })
  await phone.shows({ state: 'working' })
  await emit('message.part.updated', { part: { type: 'text', text: 'First the tests.', time: { start: 1, end: 2 } } })
  await emit('message.updated', { info: { sessionID: 'one', error: { name: 'MessageAbortedError' } } })
  await emit('session.status', { status: { type: 'idle' } })
  await beforeExit(emit)
  await hooks.dispose()
  return phone
}

test('the words of a turn that the launcher ends are no final report', async () => {
  const phone = await abortedTurn({ OPENCODE_SERVER_USERNAME: 'beckon-launcher' })
  await phone.shows({ state: 'ended', stall: null })
  expect(await phone.stalls()).toEqual([])
})

test('a turn that opencode aborts as it exits, with no key pressed, has died', async () => {
  await (await abortedTurn()).shows({ state: 'ended', stall: 'lost' })
})

test('a session that is deleted in mid-turn has not died', async () => {
  await (await abortedTurn({}, (emit) => emit('session.deleted'))).shows({ state: 'ended', stall: null })
})

test('on Windows, where no key can be seen, an opencode that quits in mid-turn has not died', async () => {
  const NODE_OPTIONS = `--import=data:text/javascript,Object.defineProperty(process,'platform',{value:'win32'})`
  await (await abortedTurn({ NODE_OPTIONS })).shows({ state: 'ended', stall: null })
})
