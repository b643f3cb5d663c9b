// What the real daemon cannot be made to do on cue: lose a race, or drop one client.
import { once } from 'node:events'
import { mkdirSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { afterAll, expect, onTestFinished, test } from 'vitest'
import { WebSocketServer } from 'ws'
import { followPrompts } from '../../apps/cli/src/clients/codex/follow.ts'
import { connect } from '../../apps/cli/src/connection/index.ts'
import { openConversation } from '../../apps/cli/src/conversation/index.ts'
import { answerNext, nextQuestion, variablesFor } from '../support/cli.ts'
import { launchRelay } from '../support/relay-process.ts'

const relay = await launchRelay()
let users = 0
afterAll(() => relay.remove())

const approval = (id, threadId, command) => ({
  id,
  method: 'item/commandExecution/requestApproval',
  params: { kind: 'command', threadId, itemId: 'call', command },
})

/** A daemon whose thread waits for approval, and whose command then gets `status`, whatever the answer. */
async function start(status) {
  const user = await relay.addUser(`user${++users}`)
  await user.patch('/settings', { remoteMode: true })
  const variables = variablesFor(relay, user)
  const home = variables.HOME
  mkdirSync(join(home, '.codex/app-server-control'), { recursive: true })
  const server = createServer().listen(join(home, '.codex/app-server-control/app-server-control.sock'))
  const sockets = new WebSocketServer({ server })
  const replies = []
  sockets.on('connection', (socket) =>
    socket.on('message', (data) => {
      const send = (...messages) => messages.map((message) => socket.send(JSON.stringify(message)))
      const { id, method, params, ...reply } = JSON.parse(data)
      if (!method) {
        replies.push({ id, ...reply })
        return send(
          { method: 'serverRequest/resolved', params: { threadId: 'one', requestId: id } },
          { method: 'item/completed', params: { threadId: 'one', item: { id: 'call', status } } },
        )
      }
      const waiting = { type: 'active', activeFlags: ['waitingOnApproval'] }
      const thread = { id: params?.threadId, sessionId: params?.threadId, status: waiting }
      send({ id, result: { thread, data: ['one', 'other'] } })
      if (method !== 'thread/resume') return
      const unknown = { id: 2, method: 'item/tool/call', params: { threadId: 'one' } }
      send(approval(1, 'other', 'make other'), unknown, approval(0, 'one', 'make'), approval(0, 'one', 'make'))
    }),
  )
  await once(server, 'listening')

  const environment = { home, directory: home, platform: process.platform, variables }
  const identity = { clientName: 'codex', session: 'one', directory: home }
  const conversation = openConversation(environment, await connect(environment), identity)
  conversation.store.apply({ type: 'hooked', controls: [] })
  const stepDown = conversation.keep({ lasting: true })
  const left = new AbortController()
  followPrompts(conversation, 'one', left.signal).catch(() => {})
  onTestFinished(async () => {
    left.abort()
    await stepDown()
    server.close()
  })
  const questions = async () => (await user.get('/questions')).body.items
  const read = async ({ id }) => (await user.get(`/questions/${id}`)).body
  return { user, replies, sockets, questions, read, store: conversation.store }
}

test.each([
  [0, 'accept', 'completed', true],
  [0, 'accept', 'declined', false],
  [1, 'decline', 'declined', true],
  [1, 'decline', 'completed', false],
])('option %i is sent as %s, and when the command is %s, received is %s', async (choice, decision, status, applied) => {
  const { user, replies, questions, read, store } = await start(status)
  const question = await answerNext(user, { choices: [choice] })
  await expect.poll(() => store.read()).toMatchObject({ prompts: [], outbox: [] })
  expect((await read(question)).answer.receivedAt !== null).toBe(applied)
  expect(replies).toEqual([{ id: 0, result: { decision } }])
  expect((await questions()).filter(({ id }) => id !== question.id)).toEqual([])
})

test("a prompt outlasts another tool's end, and is asked again once a broken connection is back", async () => {
  const { user, replies, sockets, read, store } = await start('completed')
  const first = await nextQuestion(user)
  expect(store.apply({ type: 'stepEnded' }).state.prompts).toHaveLength(1)
  for (const socket of sockets.clients) socket.terminate()
  await expect.poll(() => read(first)).toMatchObject({ state: 'withdrawn' })
  await answerNext(user, { choices: [0] })
  await expect.poll(() => replies).toEqual([{ id: 0, result: { decision: 'accept' } }])
})
