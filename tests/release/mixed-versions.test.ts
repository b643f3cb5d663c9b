import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { asToken } from '../support/api.ts'
import { answerNext, temporaryHome, variablesFor } from '../support/cli.ts'
import { png } from '../support/images.ts'
import { openQuestion } from '../support/mcp.ts'
import { released, today } from './build.ts'
import { startRelayOf } from './programs.ts'
import { answer, expectReceived, reread, startBeckonOf, startShimOf, startUpgradable } from './scene.ts'
import { releases } from './surface/snapshot.ts'

const pairs = releases.flatMap((commit) => [
  [`beckon of ${commit} with today's relay`, released(commit), today],
  [`today's beckon with the relay of ${commit}`, today, released(commit)],
])

describe.each(pairs)('%s', (_, agentBuild, relayBuild) => {
  let relay: Awaited<ReturnType<typeof startRelayOf>>['relay']
  let ada: Awaited<ReturnType<typeof startRelayOf>>['ada']
  beforeAll(async () => {
    ;({ relay, ada } = await startRelayOf(relayBuild))
  })
  afterAll(() => relay?.remove())

  const beckon = (args, { env = variablesFor(relay, ada), input = '' } = {}) =>
    startBeckonOf(agentBuild, args, { env, input })
  const shimWith = (options = {}) => startShimOf(agentBuild, ada, { url: relay.url, ...options })
  const upload = async (bytes) => (await ada.post('/attachments', bytes)).body.id
  const runIn = async (path) => (await ada.get('/runs')).body.items.find(({ directory }) => directory === path)
  const threadOf = async (run) => (await ada.get(`/runs/${run.id}/thread`)).body.items

  test('logs in, passes doctor, and logs out', async () => {
    const env = { HOME: temporaryHome() }
    const login = beckon(['login', relay.url, '--label', 'build box'], { env })
    const code = await vi.waitUntil(() => /^ {4}(\S+)$/m.exec(login.output.stdout)?.[1], { timeout: 60_000 })
    await ada.post('/device/approve', { code })
    expect(await login.done).toMatchObject({ status: 0, stdout: expect.stringMatching(/Logged in .* as ada/) })

    const doctor = await beckon(['doctor'], { env }).done
    expect(doctor.stdout).toMatch(/ok +Relay: [\s\S]*ok +Token: "build box" of ada[\s\S]*Channels: none/)
    expect(doctor.status).toBe(0)

    const { token } = JSON.parse(readFileSync(join(env.HOME, '.beckon/login.json'), 'utf8'))
    expect((await beckon(['logout'], { env }).done).status).toBe(0)
    expect((await asToken(relay.url, token).get('/agent')).status).toBe(401)
  })

  test.each([1, 2])('carries options and images both ways, under SDK %d', async (sdk) => {
    const shim = await shimWith({ sdk })
    const [sent, returned] = [png({ width: 5 }), png({ width: 6 })]
    writeFileSync(join(shim.directory, 'shot.png'), sent)
    const message = `Which one, ${sdk}?`
    const content = { message, title: 'Style', multiple: true }
    const result = shim.ask({ ...content, predefined_options: ['Tabs', 'Spaces'], message_images: ['shot.png'] })
    const question = await openQuestion(ada, message)
    expect(question).toMatchObject({ ...content, options: [{ label: 'Tabs' }, { label: 'Spaces' }] })
    expect((await ada.get(`/attachments/${question.attachments[0].id}`)).body).toEqual(sent)

    await answer(ada, question, { choices: [1], text: 'Two of them', attachments: [await upload(returned)] })
    const { text, images } = await result
    expect(text).toMatch(/Spaces[\s\S]*Two of them/)
    expect(images).toMatchObject([{ mimeType: 'image/png', data: returned.toString('base64') }])
    await expectReceived(ada, question)
  })

  test('gives a handle, rejoins on an identical call, and resumes', async () => {
    const shim = await shimWith({ wait: 1 })
    await shim.ask({ message: 'Later?' })
    const { handle, text } = await shim.ask({ message: 'Later?' })
    expect(text).toContain('not approval')
    const asked = (await ada.get('/questions')).body.items.filter(({ message }) => message === 'Later?')
    expect(asked).toHaveLength(1)
    await answer(ada, asked[0], { text: 'Resumed' })
    expect((await shim.ask({ resume: handle })).text).toContain('Resumed')
  })

  test('sends an update, and gets a note once', async () => {
    const shim = await shimWith()
    await shim.notify({ message: 'Halfway', title: 'Progress' })
    const run = await runIn(shim.directory)
    expect(await threadOf(run)).toMatchObject([{ update: { message: 'Halfway', title: 'Progress' } }])
    await ada.post(`/runs/${run.id}/notes`, { text: 'Use tabs', attachments: [await upload(png())] })
    const carrier = await shim.notify({ message: 'Nearly' })
    expect(carrier).toMatchObject({ text: expect.stringContaining('Use tabs'), images: [{ type: 'image' }] })
    await expect.poll(async () => (await ada.agent.get(`/runs/${run.id}/pending`)).body.notes).toEqual([])
    expect((await shim.notify({ message: 'Done' })).text).not.toContain('Use tabs')
  })

  test('keeps a call waiting when a note comes, and gives the note with the answer', async () => {
    const shim = await shimWith()
    const result = shim.ask({ message: 'Noted?' })
    const question = await openQuestion(ada, 'Noted?')
    await ada.post(`/runs/${question.run.id}/notes`, { text: 'Use tabs' })
    await answer(ada, question, { text: 'Go on' })
    expect((await result).text).toMatch(/^ANSWERED.*Go on.*Use tabs/s)
  })

  test('asks from a script, with the same JSON and exit codes', async () => {
    const asking = beckon(['ask', 'Which region?', '-o', 'eu', '-o', 'us', '--json'])
    const question = await answerNext(ada, { choices: [1], text: 'Closer' })
    expect(JSON.parse((await asking.done).stdout)).toMatchObject({
      outcome: 'replied',
      id: question.id,
      answer: { text: 'Closer', by: 'ada' },
    })
    await expectReceived(ada, question)

    const confirming = beckon(['ask', 'Deploy?', '--confirm'])
    await answerNext(ada, { choices: [1] })
    expect(await confirming.done).toMatchObject({ status: 3, stdout: 'No\n' })
  })

  test('notifies from a script', async () => {
    const env = variablesFor(relay, ada)
    expect((await beckon(['notify', 'Built'], { env }).done).status).toBe(0)
    expect(await threadOf(await runIn(env.HOME))).toMatchObject([{ update: { message: 'Built' } }])
  })

  test('passes permission prompts on while remote mode is on', async () => {
    const env = variablesFor(relay, ada)
    const event = { hook_event_name: 'PermissionRequest', session_id: 'one', cwd: env.HOME, tool_name: 'Bash' }
    const hook = (client, command) =>
      beckon(['hook', client], { env, input: JSON.stringify({ ...event, tool_input: { command } }) }).done
    await beckon(['remote', 'on'], { env }).done
    expect((await ada.get('/settings')).body.remoteMode).toBe(true)

    for (const [client, choice, behavior] of [
      ['claude-code', 0, 'allow'],
      ['codex', 1, 'deny'],
    ]) {
      const done = hook(client, 'make deploy')
      expect(await answerNext(ada, { choices: [choice] })).toMatchObject({ kind: 'permission', run: { client } })
      expect(JSON.parse((await done).stdout).hookSpecificOutput.decision.behavior).toBe(behavior)
    }

    const tool = JSON.stringify({ ...event, hook_event_name: 'PreToolUse' })
    expect(await beckon(['hook', 'claude-code'], { env, input: tool }).done).toEqual({
      status: 0,
      stdout: '',
      stderr: '',
    })

    const done = hook('claude-code', 'make clean')
    const question = await openQuestion(ada, '```sh\nmake clean\n```')
    await beckon(['remote', 'off'], { env }).done
    expect(await done).toEqual({ status: 0, stdout: '', stderr: '' })
    expect((await reread(ada, question)).state).toBe('withdrawn')
  })
})

test("today's beckon asks nobody, and says why, when the relay of 262e14e cannot ask several people", async () => {
  const { relay, ada } = await startUpgradable(released('262e14e'))
  const env = variablesFor(relay, ada)
  const refused = await startBeckonOf(today, ['ask', 'Both?', '--to', 'ada', '--to', 'bob'], { env }).done
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('too old for asking several people') })
  expect((await ada.get('/questions')).body.items).toEqual([])

  const { done } = startBeckonOf(today, ['ask', 'One?', '--text', '--to', 'ada'], { env })
  await answerNext(ada, { text: 'Yes' })
  expect((await done).status).toBe(0)
})

test("today's beckon asks nobody when the relay of 262e14e would turn two approvals into one", async () => {
  const { relay, ada } = await startUpgradable(released('262e14e'))
  for (const flags of [['--approvals', '2'], ['--not-me']]) {
    const { done } = startBeckonOf(today, ['ask', 'Deploy?', ...flags], { env: variablesFor(relay, ada) })
    expect(await done).toMatchObject({ status: 1, stderr: expect.stringContaining('too old for approvals') })
  }
  expect((await ada.get('/questions')).body.items).toEqual([])
})

test("with the relay of 262e14e, a form or a secret asks nobody, and a client's own questions come in turn", async () => {
  const { relay, ada } = await startUpgradable(released('262e14e'))
  const env = variablesFor(relay, ada)
  const tooOld = expect.stringMatching(/too old for forms.*Upgrade/)
  const shim = await startShimOf(today, ada, { url: relay.url })
  expect(await shim.ask({ questions: ['One?', 'Two?'] })).toMatchObject({ isError: true, text: tooOld })
  expect(await startBeckonOf(today, ['ask', '--secret', 'Key'], { env }).done).toMatchObject({
    status: 1,
    stderr: tooOld,
  })
  expect((await ada.get('/questions')).body.items).toEqual([])

  await ada.patch('/settings', { remoteMode: true })
  const questions = ['One?', 'Two?'].map((question) => ({ question, options: [{ label: 'Yes' }] }))
  const event = {
    hook_event_name: 'PreToolUse',
    session_id: 's',
    tool_name: 'AskUserQuestion',
    tool_input: { questions },
  }
  const { done } = startBeckonOf(today, ['hook', 'claude-code'], { env, input: JSON.stringify(event) })
  await answerNext(ada, { choices: [0] })
  await answerNext(ada, { text: 'No' })
  expect(JSON.parse((await done).stdout).hookSpecificOutput.updatedInput.answers).toEqual({
    'One?': 'Yes',
    'Two?': 'No',
  })
})

test('what 262e14e stored under a key takes its retry after an upgrade, with the image uploaded again', async () => {
  const { ada, upgrade } = await startUpgradable(released('262e14e'))
  const run = { id: 'one', aliveSeconds: 600 }
  async function sendAll(colour, id?) {
    async function send(caller, path, body) {
      const attachments = [(await caller.post('/attachments', png({ colour, bytes: 400 }))).body.id]
      return caller.post(path, { ...body, attachments }, { headers: { 'idempotency-key': 'once' } })
    }
    const question = await send(ada.agent, '/questions', { message: 'Go?', to: 'ada', run })
    const questionId = id ?? question.body.id
    const replies = [
      question,
      await send(ada, `/questions/${questionId}/answer`, { text: 'Go' }),
      await send(ada.agent, '/updates', { message: 'Done', run }),
      await send(ada, '/runs/one/notes', { text: 'More', questionId }),
    ]
    return replies.map(({ body }) => body.id ?? body.error.code)
  }
  const first = await sendAll([1, 2, 3])
  await upgrade()
  expect(await sendAll([1, 2, 3])).toEqual(first)
  expect(await sendAll([3, 2, 1], first[0])).toEqual(Array(4).fill('idempotency_conflict'))
})

test("today's beckon sends no file to the relay of 262e14e, and leaves no question there", async () => {
  const { relay, ada } = await startRelayOf(released('262e14e'))
  onTestFinished(() => relay.remove())
  const shim = await startShimOf(today, ada, { url: relay.url })
  const path = join(shim.directory, 'build.log')
  writeFileSync(path, 'Failed')
  expect((await shim.ask({ message: 'Why?', files: [path] })).text).toMatch(/^FAILED: .*too old for files/)
  const { done } = startBeckonOf(today, ['ask', 'Why?', '--file', path], { env: variablesFor(relay, ada) })
  expect(await done).toMatchObject({ status: 1, stderr: expect.stringContaining('too old for files') })
  expect((await ada.get('/questions')).body.items).toEqual([])
})

test('the shim of 262e14e gets an answer that has a file, and says that it could not fetch it', async () => {
  const { relay, ada } = await startRelayOf(today)
  onTestFinished(() => relay.remove())
  const shim = await startShimOf(released('262e14e'), ada, { url: relay.url, wait: 5 })
  const result = shim.ask({ message: 'The log?' })
  const { id } = (await ada.post('/attachments?name=build.log', Buffer.from('Failed'))).body
  await answer(ada, await openQuestion(ada, 'The log?'), { text: 'Here', attachments: [id] })
  expect(await result).toMatchObject({
    text: expect.stringMatching(/Here[\s\S]*could not be fetched.*the file "build.log"/),
    images: [],
  })
})
