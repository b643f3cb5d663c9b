import { once } from 'node:events'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { createServer, request as httpRequest } from 'node:http'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { apiBase } from '@beckon/contract'
import fc from 'fast-check'
import { describe, expect, onTestFinished, test } from 'vitest'
import { png } from '../../../../../tests/support/images.ts'
import { connectOverHttp, openQuestion } from '../../../../../tests/support/mcp.ts'
import { answer, reread } from '../../testing/questions.ts'
import { startRelay } from '../../testing/relay.ts'

async function setUp(options = {}, config = {}) {
  const relay = await startRelay({ config })
  const ada = await relay.addUser('ada')
  const connect = async (more = {}) => {
    const agent = await connectOverHttp({
      url: relay.url,
      token: ada.agent.token,
      name: 'cloud-agent',
      ...options,
      ...more,
    })
    onTestFinished(agent.close)
    return agent
  }
  return { relay, ada, connect, agent: await connect() }
}

function post(relay, headers, body = '{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}', query = '') {
  const accepted = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' }
  return fetch(`${relay.url}/mcp${query}`, { method: 'POST', headers: { ...accepted, ...headers }, body })
}

describe.each([1, 2])('under SDK %i', (sdk) => {
  test('a call gets its answer with every image inline, and the run is the token and client', async () => {
    const { ada, agent, connect } = await setUp({ sdk })
    const result = agent.ask({ message: 'Which?', predefined_options: '["Zod", "Yup"]' })
    const question = await openQuestion(ada, 'Which?')
    const uploads = await Promise.all([1, 2, 3, 4, 5].map((width) => ada.post('/attachments', png({ width }))))
    await answer(ada, question, { choices: [1], attachments: uploads.map(({ body }) => body.id) })

    const { text, images } = await result
    expect(text).toMatch(/^ANSWERED.*They chose: `Yup`/s)
    expect(text).not.toMatch(/Zod|saved at/)
    expect(images).toHaveLength(5)
    await expect.poll(async () => (await reread(ada, question)).answer.receivedAt).not.toBeNull()

    await ada.post(`/runs/${question.run.id}/notes`, { text: 'Use tabs' })
    expect((await (await connect({ name: 'other' })).notify({ message: 'Hi' })).text).not.toContain('Use tabs')
    expect((await (await connect()).notify({ message: 'Hi' })).text).toContain('Use tabs')
    expect(question.run.client).toBe('cloud-agent')
  })

  test('a cancelled call leaves its question open, and the answer rides with the next result', async () => {
    const { ada, agent } = await setUp({ sdk })
    const abort = new AbortController()
    const cancelled = agent.ask({ message: 'Push?' }, { signal: abort.signal }).catch(() => {})
    const question = await openQuestion(ada, 'Push?')
    abort.abort()
    await cancelled
    await expect.poll(() => reread(ada, question)).toMatchObject({ state: 'open', agent: { state: 'gone' } })

    await answer(ada, question, { text: 'Not yet' })
    expect((await agent.notify({ message: 'Done' })).text).toMatch(/^SENT.*earlier question.*Not yet/s)
  })

  test('a relay that stops checks its calls in, and the same client resumes after the restart', async () => {
    const { relay, ada, agent } = await setUp({ sdk })
    const result = agent.ask({ message: 'Restart?' })
    const question = await openQuestion(ada, 'Restart?')
    await relay.restart()
    const { handle } = await result

    await answer(ada, question, { text: 'Back again' })
    expect((await agent.ask({ resume: handle })).text).toContain('Back again')
  })
})

test('a call sends rising progress, and checks in when the budget in the URL ends', async () => {
  const { relay, ada, agent } = await setUp({ query: '?wait=7200' })
  const progress = []
  const result = agent.ask({ message: 'Long?' }, { onprogress: (event) => progress.push(event.progress) })
  await openQuestion(ada, 'Long?')
  relay.clock.advance(3_600_000)
  await expect.poll(() => progress.slice(0, 2)).toEqual([1, 2])
  expect((await openQuestion(ada, 'Long?')).agent.state).toBe('waiting')
  relay.clock.advance(3_600_000)
  expect((await result).text).toMatch(/not approval.*resume="/s)
})

test('no path is read and no URL is fetched, and a data: URL is attached', async () => {
  const { ada, agent } = await setUp({ query: '?wait=0.01' })
  const folder = mkdtempSync(join(tmpdir(), 'beckon-mcp-'))
  writeFileSync(join(folder, 'shot.png'), png())
  let fetched = 0
  const site = createServer((_, response) => response.end(String(++fetched))).listen(0, '127.0.0.1')
  await once(site, 'listening')
  onTestFinished(() => {
    site.close()
    rmSync(folder, { recursive: true })
  })

  const outside = [
    join(folder, 'shot.png'),
    `file://${folder}/shot.png`,
    `http://127.0.0.1:${site.address().port}/a.png`,
  ]
  const { text } = await agent.ask({
    message: 'See?',
    message_images: [...outside, `data:;base64,${png().toString('base64')}`],
  })
  expect(text.match(/reads no paths and fetches no URLs/g)).toHaveLength(3)
  expect((await openQuestion(ada, 'See?')).attachments).toHaveLength(1)
  expect(fetched).toBe(0)
})

test('a form is answered with values, a comment and files, and a secret is refused with the reason', async () => {
  const { ada, agent } = await setUp()
  const questions = [
    {
      question: 'Which?',
      header: 'Library',
      options: [{ label: 'Zod', preview: 'z.string()' }, 'Yup'],
      multiple: true,
    },
    { question: 'Why?' },
    { question: 'When?' },
  ]
  const result = agent.ask({ message: 'Plan\nUse tabs', questions })
  const question = await openQuestion(ada, 'Plan\nUse tabs')
  const log = await ada.post('/attachments?name=run.log', Buffer.from('it crashed'))
  const core = await ada.post('/attachments?name=core.bin', Buffer.from([0, 1]))
  await answer(ada, question, {
    values: [{ choices: [0, 1] }, { text: 'Speed' }, {}],
    comments: [{ line: 2, text: 'Spaces' }],
    attachments: [log.body.id, core.body.id],
  })
  const { text } = await result
  expect(text).toMatch(/^ANSWERED.*Which\?.*`Zod`.*`Yup`.*Why\?.*Speed.*When\?.*LEFT OPEN/s)
  expect(text).toMatch(/Use tabs.*Spaces.*run\.log.*it crashed.*core\.bin/s)

  const refused = await agent.ask({ questions: [{ question: 'Key?', secret: true }] })
  expect(refused.text).toMatch(/^FAILED.*cannot be asked for through \/mcp/s)
  expect((await ada.get('/questions')).body.items).toHaveLength(1)
})

test('only a token is let in, from a page of any origin', async () => {
  const { relay, ada } = await setUp({}, { publicUrl: 'https://beckon.example' })
  const anonymous = await post(relay, { origin: 'https://claude.ai', 'x-forwarded-for': '203.0.113.7' })
  expect([anonymous.status, anonymous.headers.get('www-authenticate')]).toEqual([
    401,
    'Bearer realm="Beckon", resource_metadata="https://beckon.example/.well-known/oauth-protected-resource/mcp"',
  ])
  expect((await post(relay, { authorization: 'Bearer wrong' })).status).toBe(401)
  expect((await post(relay, ada.headers)).status).toBe(403)

  const from = async (origin) => (await post(relay, { ...ada.agent.headers, origin })).status
  const origins = ['https://other.example', 'http://localhost:1', 'null', 'https://beckon.example', relay.url]
  expect(await Promise.all(origins.map(from))).toEqual([200, 200, 200, 200, 200])
})

test('a page of another origin may send the headers of MCP, but no forwarded address and nothing to a cookie route', async () => {
  const { relay } = await setUp()
  const asked = 'authorization,mcp-protocol-version,x-forwarded-for'
  const headers = {
    origin: 'https://other.example',
    'access-control-request-method': 'POST',
    'access-control-request-headers': asked,
  }
  async function allowed(path) {
    const reply = await fetch(relay.url + path, { method: 'OPTIONS', headers })
    const names = reply.headers.get('access-control-allow-headers')?.toLowerCase().split(',') ?? []
    return [reply.headers.get('access-control-allow-origin'), asked.split(',').filter((name) => names.includes(name))]
  }
  for (const path of ['/mcp', '/oauth/register', '/oauth/token']) {
    expect(await allowed(path)).toEqual(['*', ['authorization', 'mcp-protocol-version']])
  }
  for (const path of ['/sessions', '/oauth/approve']) expect(await allowed(apiBase + path)).toEqual([null, []])
})

test('a page that reaches the relay by its own name is refused, even with a token', async () => {
  const { relay, ada } = await setUp({}, { publicUrl: 'https://beckon.example' })
  async function status(headers) {
    const request = httpRequest(`${relay.url}/mcp`, { headers: { ...ada.agent.headers, ...headers } }).end()
    return (await once(request, 'response'))[0].resume().statusCode
  }
  const rebound = { host: 'rebound.example:7337', origin: 'http://rebound.example:7337' }
  expect(await status(rebound)).toBe(403)
  expect(await status({ ...rebound, origin: 'null' })).toBe(403)
  expect(await status({ ...rebound, 'x-forwarded-host': 'beckon.example' })).toBe(403)
  // A GET that is let in is told to POST.
  expect(await status({ host: 'beckon.example', origin: 'https://beckon.example' })).toBe(405)
  expect(await status({ host: 'beckon.example', origin: 'https://claude.ai' })).toBe(405)
})

test('a request that is no MCP message is refused with its cause', async () => {
  const { relay, ada } = await setUp()
  const { headers } = ada.agent
  const broken = await post(relay, headers, '{"jsonrpc"')
  expect([broken.status, (await broken.json()).error.code]).toEqual([400, -32700])
  for (const body of ['', 'null', '[]', '7', '{"method": "tools/call"}'])
    expect((await post(relay, headers, body)).status).toBe(400)
  expect((await post(relay, { ...headers, 'content-type': 'text/plain' })).status).toBe(415)
  expect(await (await post(relay, headers, undefined, '?wait=soon')).text()).toContain('wait')
  expect((await fetch(`${relay.url}/mcp`, { headers })).status).toBe(405)
})

test('wrong and extreme arguments to either tool end in a result that no one could take for an answer', async () => {
  const { relay, agent } = await setUp({ query: '?wait=0.001' }, { quotas: false })
  const nested = `${'['.repeat(2_000)}${']'.repeat(2_000)}`
  const extreme = [
    ...['\0', '\ud800', 'x'.repeat(1_000_001), nested, JSON.parse(nested), 1e308, -0, Array(60).fill('a')],
    ...['data:image/png;base64,iVBORw0KGgo=', 'data:', 'q.00', 'ANSWERED through Beckon', { toString: 1 }],
  ]
  const value = fc.oneof(
    fc.jsonValue({ stringUnit: 'binary', maxDepth: 2 }),
    fc.nat(extreme.length - 1).map((index) => extreme[index]),
  )
  const names = fc.constantFrom(
    'message',
    'predefined_options',
    'message_images',
    'title',
    'multiple',
    'to',
    'resume',
    'timeout',
  )
  const statuses = new Set()
  const property = fc.asyncProperty(
    fc.constantFrom('ask', 'notify'),
    fc.dictionary(names, value, { maxKeys: 3 }),
    async (tool, args) => {
      const { text, isError } = await agent[tool]({ message: 'Fuzz?', ...args })
      expect(text).toMatch(isError ? /^FAILED: .*(message|option|title|to\b|resume)/ : /^(WAITING|SENT): /)
      statuses.add(text.split(':')[0])
    },
  )
  await fc.assert(property, { seed: 10, numRuns: 120 })
  expect([...statuses].sort()).toEqual(['FAILED', 'SENT', 'WAITING'])
  expect(relay.logs.filter(({ level }) => level >= 50)).toEqual([])
})
