import { once } from 'node:events'
import { createServer, request } from 'node:http'
import { inFlightBytes, limits } from '@beckon/contract'
import { getRequestListener } from '@hono/node-server'
import { Hono } from 'hono'
import { expect, onTestFinished, test } from 'vitest'
import { defaultConfig } from '../config/index.ts'
import { answer, ask } from '../testing/questions.ts'
import { startRelay } from '../testing/relay.ts'
import { createInFlight, shareOf } from './in-flight.ts'

const MiB = 2 ** 20

/** Begins a body and never ends it. Resolves once the relay has turned to it, and `reply` fills if it is refused. */
async function stall(relay, caller, path, bytes?, start: string | Buffer = '{') {
  const headers = { ...caller.headers, ...(bytes && { 'content-length': bytes }), expect: '100-continue' }
  const sending = request(relay.url + path, { method: 'POST', headers, agent: false }).on('error', () => {})
  onTestFinished(() => void sending.destroy())
  const stalled = { reply: undefined, close: () => sending.destroy() }
  sending.on('response', async (response) => {
    const [body] = await once(response, 'data')
    stalled.reply = { status: response.statusCode, ...JSON.parse(body).error }
  })
  await once(sending, 'continue')
  sending.write(start)
  // Requests are authenticated in order, so this one ends after the relay has counted the last.
  await caller.get('/runs/none/pending')
  return stalled
}

async function expectRefused(stalled, words) {
  await expect
    .poll(() => stalled.reply)
    .toEqual({ status: 429, code: 'rate_limited', message: expect.stringContaining(words) })
}

async function setUp(options?) {
  const relay = await startRelay(options)
  const [ada, bob] = [await relay.addUser('ada'), await relay.addUser('bob')]
  return { relay, ada, bob, hold: (caller, mebibytes) => stall(relay, caller, '/api/v1/questions', mebibytes * MiB) }
}

const long = { message: 'a'.repeat(limits.message) }

test('paused bodies fill the room of their token, then of its user, then of the relay, and of nobody else', async () => {
  const { relay, ada, bob, hold } = await setUp()
  const question = await ask(ada.agent, long)
  const first = await hold(ada.agent, 24)
  await expectRefused(await hold(ada.agent, 24), 'This token is at the limit of 32 MiB')
  await expectRefused(await stall(relay, ada.agent, '/mcp', 24 * MiB), 'This token')
  const second = await relay.addToken(ada)
  await expectRefused(await hold(second, 24), 'This user is at the limit of 40 MiB')
  const others = [await hold(second, 16), await hold(bob.agent, 24)]
  await expectRefused(await hold(bob.agent, 1), 'The relay is at the limit of 64 MiB')

  await ask(bob.agent)
  expect((await ada.get(`/questions/${question.id}`)).body.message).toBe(long.message)
  expect([first, ...others].map(({ reply }) => reply)).toEqual([undefined, undefined, undefined])
  first.close()
  await expect.poll(async () => (await ada.agent.post('/questions', long)).status).toBe(201)
})

test("without quotas only the relay's own room counts", async () => {
  const { ada, hold } = await setUp({ config: { quotas: false } })
  await hold(ada.agent, 24)
  await hold(ada.agent, 24)
  await expectRefused(await hold(ada.agent, 24), 'The relay')
})

test('a body of no declared length, and a JPEG that never gives its size, count as they come', async () => {
  const { relay, ada, hold } = await setUp()
  await hold(ada.agent, 24)
  await hold(ada.agent, 7)
  await expectRefused(await stall(relay, ada.agent, '/api/v1/questions', 0, ' '.repeat(2 * MiB)), 'This token')
  const jpeg = Buffer.alloc(2 * MiB, 0xff).fill(0xd8, 1, 2)
  await expectRefused(await stall(relay, ada.agent, '/api/v1/attachments', 0, jpeg), 'This token')
})

test('callers who are not signed in have little room, and a sign-in needs none', async () => {
  const { relay, ada } = await setUp()
  const knock = () => stall(relay, relay.anyone, '/api/v1/sessions', limits.bodyBytes)
  for (let held = 0; held < inFlightBytes.address; held += limits.bodyBytes) await knock()
  await expectRefused(await knock(), 'This address')
  expect((await relay.anyone.post('/sessions', { username: 'ada', password: ada.password })).status).toBe(201)
})

test('a body that stalls gets a 408 and gives its room back', async () => {
  const { relay, ada, hold } = await setUp()
  const bodies = [await hold(ada.agent, 24), await stall(relay, ada.agent, '/api/v1/attachments', MiB)]
  await expect
    .poll(() => {
      relay.clock.advance(limits.stallSeconds * 1000)
      return bodies.map(({ reply }) => [reply?.status, reply?.code])
    })
    .toEqual(Array(2).fill([408, 'request_timeout']))
  const body = Buffer.from(JSON.stringify(long).padEnd(9 * MiB))
  await expect.poll(async () => (await ada.agent.post('/questions', body)).status).toBe(201)
})

test('a reply needs room too, and a write whose reply has none is not said to be refused', async () => {
  const { ada, hold } = await setUp()
  const { id } = await ask(ada.agent, long)
  await hold(ada.agent, 24)
  await hold(ada.agent, 8)
  expect((await ada.agent.get(`/questions/${id}`)).body.error.code).toBe('rate_limited')
  await expect(ada.agent.post(`/questions/${id}/withdraw`)).rejects.toThrow('fetch failed')
  expect((await ada.get(`/questions/${id}`)).body.state).toBe('withdrawn')
})

test('a call on /mcp holds its room for as long as it waits', async () => {
  const { relay, ada, hold } = await setUp()
  const params = { name: 'interactive_feedback', arguments: { message: 'Big?', unused: 'a'.repeat(9 * MiB) } }
  const call = await fetch(`${relay.url}/mcp`, {
    method: 'POST',
    headers: { ...ada.agent.headers, 'content-type': 'application/json', accept: 'application/json,text/event-stream' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params }),
  })
  const open = async () => (await ada.get('/questions?state=open')).body.items
  await expect.poll(open).toHaveLength(1)
  await expectRefused(await hold(ada.agent, 24), 'This token')
  await answer(ada, (await open())[0], { text: 'Very' })
  expect(await call.text()).toContain('Very')
})

test.each([
  ['one wide character doubles', `长${'a'.repeat(17 * MiB)}`],
  ['a list in a string doubles again', `["长${'a'.repeat(9 * MiB)}"]`],
])('a message on /mcp counts as the memory that it takes, which %s', async (_, images) => {
  const { relay, ada } = await setUp()
  const params = { name: 'notify_user', arguments: { message: 'Big', message_images: images } }
  const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params })
  const reply = await fetch(`${relay.url}/mcp`, { method: 'POST', headers: ada.agent.headers, body })
  expect((await reply.json()).error).toEqual({ code: 'limit_exceeded', message: expect.stringContaining('32 MiB') })
})

test('a large reply that nobody reads is cut off, and a request that is only held is not', async () => {
  const openShare = createInFlight(defaultConfig, 20)
  const closed = []
  const held = { resolve: undefined }
  const app = new Hono().get('/:kind', async (context) => {
    const { kind } = context.req.param()
    openShare(context, { kind: 'user', userId: 'ada' })
    shareOf(context).reserve(MiB)
    context.env.outgoing.on('close', () => closed.push(kind))
    if (kind === 'held') await new Promise((resolve) => (held.resolve = resolve))
    return context.body(Buffer.alloc(kind === 'held' ? 1 : 32 * MiB))
  })
  const server = createServer(getRequestListener(app.fetch)).listen(0, '127.0.0.1')
  onTestFinished(() => void server.close().closeAllConnections())
  await once(server, 'listening')
  const url = `http://127.0.0.1:${server.address().port}`

  const waiting = fetch(`${url}/held`)
  await expect.poll(() => held.resolve).toBeDefined()
  request(`${url}/unread`, (response) => response.on('error', () => {})).end()
  await expect.poll(() => closed).toEqual(['unread'])
  held.resolve()
  expect((await waiting).status).toBe(200)
})
