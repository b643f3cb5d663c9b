import { once } from 'node:events'
import { createServer } from 'node:http'
import { protocol } from '@beckon/contract'
import { expect, onTestFinished, test, vi } from 'vitest'
import { pause } from './clock.ts'
import { createClient, createMemoryStore, linkRun, systemClock } from './index.ts'

const json =
  (status, body, headers = {}) =>
  (response) =>
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body))
const refusal = (status, code, headers?) => json(status, { error: { code, message: `It is ${code}.` } }, headers)
const page =
  (status, headers = {}) =>
  (response) =>
    response.writeHead(status, { 'content-type': 'text/html', ...headers }).end('<h1>nginx</h1>')
const cut = (response) => response.destroy()

/** A server that gives these replies in turn, the last for ever, and a client whose pauses take no real time. */
async function scripted(...replies) {
  const requests = []
  const server = createServer((request, response) => {
    requests.push(request)
    replies[Math.min(requests.length, replies.length) - 1](response)
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')
  onTestFinished(() => {
    server.close()
    server.closeAllConnections()
  })
  const pauses = []
  const deadlines = []
  let now = Date.UTC(2026, 0, 1)
  const clock = {
    now: () => now,
    after(ms, callback) {
      if (ms >= 15_000) deadlines.push(callback)
      else {
        pauses.push(ms)
        now += ms
        setImmediate(callback)
      }
      return () => {}
    },
  }
  const url = `http://127.0.0.1:${server.address().port}`
  return { client: createClient({ url, token: 'secret', clock }), requests, pauses, deadlines }
}

const post = (client, options?) =>
  client.call('POST /questions/:id/answer', { params: { id: 'q' }, body: {}, idempotencyKey: 'key' }, options)

test('a cut connection and a proxy’s pages are outages, and each retry repeats the token and the key', async () => {
  const { client, requests } = await scripted(cut, page(502), page(404), page(200), json(201, { id: 'q' }))
  expect(await post(client, { retrySeconds: 60 })).toEqual({ id: 'q' })
  const sent = requests.map(({ headers }) => [headers.authorization, headers['idempotency-key']])
  expect(sent).toEqual(Array(5).fill(['Bearer secret', 'key']))
})

test('the pause between retries grows to five seconds, and the last failure is reported when time is up', async () => {
  const { client, pauses } = await scripted(page(502))
  await expect(post(client, { retrySeconds: 30 })).rejects.toMatchObject({
    code: 'unreachable',
    message: expect.stringMatching(/is down.*502/),
  })
  expect(pauses[0]).toBeLessThanOrEqual(200)
  expect(pauses.at(-1)).toBeGreaterThanOrEqual(2_500)
  expect(Math.max(...pauses)).toBeLessThanOrEqual(5_000)
})

test.each([
  ['seconds', '9'],
  ['a date', 'Thu, 01 Jan 2026 00:00:09 GMT'],
])('Retry-After is obeyed when given as %s', async (_, value) => {
  const headers = { 'retry-after': value, date: 'Thu, 01 Jan 2026 00:00:00 GMT' }
  const { client, pauses } = await scripted(refusal(429, 'rate_limited', headers), json(201, {}))
  await post(client, { retrySeconds: 60 })
  expect(pauses).toEqual([9_000])
})

test.each([
  ['a bad token', refusal(401, 'invalid_token'), /It is invalid_token/],
  ['a full quota', refusal(429, 'quota_exceeded'), /It is quota_exceeded/],
  ['a proxy’s body limit', page(413), /Raise its body limit/],
])('%s is not tried again', async (_, reply, message) => {
  const { client, requests } = await scripted(reply)
  await expect(post(client, { retrySeconds: 60 })).rejects.toThrow(message)
  expect(requests).toHaveLength(1)
})

test('a redirect is reported and not followed', async () => {
  const { client, requests } = await scripted(page(301, { location: '/sign-in?secret=1' }))
  await expect(post(client)).rejects.toThrow(/redirects to \/sign-in\. /)
  expect(requests).toHaveLength(1)
})

test('a server that never replies is given up on at the deadline, or when the caller aborts', async () => {
  const { client, requests, deadlines } = await scripted(() => {})
  const abort = new AbortController()
  const calls = Promise.allSettled([post(client), post(client, { signal: abort.signal, retrySeconds: Infinity })])
  await expect.poll(() => requests).toHaveLength(2)
  deadlines[0]()
  abort.abort('stop')
  const [timedOut, aborted] = await calls
  expect(timedOut.reason.message).toMatch(/no reply within 15 s/)
  expect(aborted.reason).toBe('stop')
})

test('a question gets its answer from a relay that refuses the watch, through outages and a stranger’s reply', async () => {
  const reads = [
    json(200, { state: 'open' }),
    refusal(503, 'unavailable'),
    refusal(429, 'quota_exceeded'),
    json(200, { status: 'a stranger’s JSON' }),
    json(200, { state: 'answered' }),
  ]
  const { client } = await scripted((response) =>
    (response.req.method === 'GET' ? reads.shift() : refusal(426, 'update_required'))(response),
  )
  const link = linkRun({ client, runId: 'run', store: createMemoryStore() })
  onTestFinished(link.start())
  const waited = await link.wait({ id: 'q', state: 'open' }, { at: Infinity, signal: new AbortController().signal })
  expect([waited.question, reads]).toEqual([{ state: 'answered' }, []])
})

test('a typed prompt reaches the relay before the next question, which it would otherwise withdraw', async () => {
  const { client } = await scripted(cut)
  const sent = []
  const sendReport = async ({ report }) => sent.push(report.task)
  const link = linkRun({ client, runId: 'run', store: createMemoryStore(), sendReport })
  for (const task of ['before', 'typed', 'after']) link.queue({ report: { steps: [], task, typed: task === 'typed' } })
  await link.flushBeforeAsking(false, {})
  expect(sent, 'with remote mode off').toEqual([])
  await link.flushBeforeAsking(true, {})
  expect(sent).toEqual(['before', 'typed'])
})

test('a timer can be longer than one of Node’s', () => {
  vi.useFakeTimers()
  onTestFinished(() => void vi.useRealTimers())
  const day = 86_400_000
  const fired = vi.fn()
  systemClock.after(30 * day, fired)
  vi.advanceTimersByTime(29 * day)
  expect(fired).not.toHaveBeenCalled()
  vi.advanceTimersByTime(day)
  expect(fired).toHaveBeenCalledOnce()
})

test('a page in place of an image is not returned as the image', async () => {
  const { client } = await scripted(page(200))
  await expect(client.download('a')).rejects.toMatchObject({ code: 'unreachable' })
})

test('an https URL for a relay that serves plain HTTP names the fix', async () => {
  const { url } = (await scripted(cut)).client
  const client = createClient({ url: url.replace('http:', 'https:') })
  await expect(client.call('GET /relay', {})).rejects.toThrow('(it does not speak HTTPS; try http://)')
})

test('deadlines take no notice of a change in the time of day', () => {
  const before = systemClock.now()
  vi.setSystemTime(before - 3_600_000)
  onTestFinished(() => void vi.useRealTimers())
  expect(systemClock.now()).toBeGreaterThanOrEqual(before)
})

test.each([
  ['a question', (client) => client.call('POST /questions', { body: { message: 'Deploy?', approvals: 2 } })],
  ['an update', (client) => client.call('POST /updates', { body: { message: 'Done', run: { id: 'r' } } })],
  ['a file', (client) => client.upload(new Uint8Array(1), {}, { name: 'a.log' })],
])('%s goes only to a relay that has the protocol, each time', async (_, store) => {
  const stored = json(201, { id: 'q' })
  const { client, requests } = await scripted(json(200, { protocol }), stored, json(200, { version: '0.1.0' }))
  expect(await store(client)).toEqual({ id: 'q' })
  expect(requests[1].headers['beckon-protocol']).toBe(String(protocol))
  await expect(store(client)).rejects.toMatchObject({
    transient: false,
    message: expect.stringMatching(/version 0.1.0, which is too old.*Upgrade the relay/),
  })
  expect(requests.map(({ method }) => method)).toEqual(['GET', 'POST', 'GET'])
})

/** A client whose waits take no real time, on a link that `transport` plays. */
function onSlowLink(transport) {
  vi.useFakeTimers()
  onTestFinished(() => void vi.useRealTimers())
  const client = createClient({ url: 'http://relay.test', transport })
  return (call) => {
    const settled = call(client).catch((error) => error.message)
    return vi.runAllTimersAsync().then(() => settled)
  }
}
const passing = (ms, signal) => pause(systemClock, ms, signal)

test.each([
  ['goes on for as long as it takes', Infinity, { id: 'a' }],
  ['is given up on once it stalls', 1_000_000, expect.stringMatching(/no reply within/)],
])('at 20 kB/s, an upload %s', async (_, stallsAt, outcome) => {
  const run = onSlowLink(async (url, { body, signal }) => {
    if (url.endsWith('/relay')) return Response.json({ protocol })
    let sent = 0
    for await (const piece of body instanceof Uint8Array ? [body] : body) {
      sent += piece.length
      await passing(sent > stallsAt ? 86_400_000 : piece.length / 20, signal)
    }
    return Response.json({ id: 'a' })
  })
  expect(await run((client) => client.upload(new Uint8Array(8_000_000)))).toEqual(outcome)
})

test('at 20 kB/s, a download goes on for as long as it takes', async () => {
  const run = onSlowLink(async (_, { signal }) => {
    async function* pieces() {
      for (let count = 0; count < 100; count++) yield passing(1000, signal).then(() => new Uint8Array(20_000))
    }
    return new Response(pieces(), { headers: { 'content-type': 'image/png' } })
  })
  expect((await run((client) => client.download('a'))).length).toBe(2_000_000)
})

test('a long body states its length and arrives whole, and its refusal keeps its cause', async () => {
  const lengths = []
  const refuse = async (response) => {
    lengths.push(Number(response.req.headers['content-length']), Buffer.concat(await response.req.toArray()).length)
    refusal(401, 'invalid_token')(response)
  }
  const { client } = await scripted(json(200, { protocol }), refuse)
  await expect(client.upload(new Uint8Array(200_001))).rejects.toThrow('It is invalid_token')
  expect(lengths).toEqual([200_001, 200_001])
})
