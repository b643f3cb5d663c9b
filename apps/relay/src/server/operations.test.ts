import { describe, expect, test } from 'vitest'
import { answers } from '../commands/desk/background.ts'
import { StorageError } from '../db/index.ts'
import { answer, ask } from '../testing/questions.ts'
import { startRelay } from '../testing/relay.ts'

const from = (address) => ({ headers: { 'x-forwarded-for': address } })
const loseDatabase = (relay) => {
  relay.db.read = () => Promise.reject(new StorageError('unavailable', new Error('gone')))
}

describe('network rules', () => {
  const rules = { allowedNetworks: ['192.168.0.0/16', 'fd00::/8'], blockedIps: ['192.168.0.66'] }

  test('only allowed addresses that are not blocked get in, and a refusal names the address and the rule', async () => {
    const relay = await startRelay({ config: rules })
    const status = async (address) => (await relay.anyone.get('/relay', from(address))).status
    for (const address of ['192.168.0.5', '::ffff:192.168.0.5', 'fd00::5']) expect(await status(address)).toBe(200)
    for (const address of ['::ffff:192.168.0.66', '2001:db8::1', '192.168.0.5, 192.0.2.1']) {
      expect(await status(address)).toBe(403)
    }
    expect((await relay.anyone.get('/relay', from('192.0.2.1'))).body.error).toEqual({
      code: 'address_blocked',
      message: expect.stringContaining('192.0.2.1, is not in allowed_networks'),
    })
    expect(relay.logs).toContainEqual(expect.objectContaining({ code: 'address_blocked', address: '192.0.2.1' }))
    for (const path of ['/', '/mcp', '/beckon.tgz']) expect((await fetch(relay.url + path)).status).toBe(403)
    expect((await fetch(`${relay.url}/healthz`)).status).toBe(200)
  })

  test('a forwarded address from an untrusted peer does not get it in', async () => {
    const relay = await startRelay({ config: { ...rules, trustedProxies: [] } })
    expect((await relay.anyone.get('/relay', from('192.168.0.5'))).status).toBe(403)
  })

  test('the switch lifts both lists', async () => {
    const relay = await startRelay({ config: { ...rules, accessControl: false } })
    expect((await relay.anyone.get('/relay', from('192.168.0.66'))).status).toBe(200)
  })
})

test('/healthz fails from a write that met a full disk until there is room, and otherwise writes nothing', async () => {
  const relay = await startRelay()
  const ada = await relay.addUser('ada')
  const health = async () => (await fetch(`${relay.url}/healthz`)).status
  const { write } = relay.db
  const fill = () => (relay.db.write = () => Promise.reject(new StorageError('full', new Error('ENOSPC'))))
  fill()
  expect((await ada.agent.post('/questions', { message: 'Go?' })).status).toBe(507)
  expect([await health(), await health(), await answers(relay.url)]).toEqual([503, 503, true])
  relay.db.write = write
  expect(await health()).toBe(200)
  fill()
  expect(await health()).toBe(200)
})

test('/healthz fails when the database does, and the log has the failure under the id of the request', async () => {
  const relay = await startRelay()
  expect(await (await fetch(`${relay.url}/healthz`)).json()).toEqual({ status: 'ok' })
  loseDatabase(relay)
  const response = await fetch(`${relay.url}/healthz`)
  expect(response.status).toBe(503)
  const requestId = response.headers.get('x-request-id')
  expect(relay.logs).toContainEqual(expect.objectContaining({ requestId, route: '/healthz', status: 503 }))
})

test('a request that an outage refuses logs its cause, and no stack', async () => {
  const relay = await startRelay()
  const ada = await relay.addUser('ada')
  await relay.db.close()
  expect((await ada.get('/questions')).status).toBe(503)
  const line = relay.logs.find(({ msg }) => msg === 'request failed')
  expect(line).toMatchObject({ code: 'unavailable', cause: expect.stringMatching(/closed|pool/) })
  expect(line).not.toHaveProperty('err')
})

test('even the debug log holds no secret and no message text', async () => {
  const relay = await startRelay()
  const ada = await relay.addUser('ada')
  await relay.anyone.post('/sessions', { username: 'ada', password: ada.password })
  await answer(ada, await ask(ada.agent, { message: 'private question' }), { text: 'private answer' })
  await ada.get('/history?q=private')

  expect(relay.logs).toContainEqual(expect.objectContaining({ route: '/api/v1/questions/:id/answer', status: 200 }))
  const logged = JSON.stringify(relay.logs)
  for (const secret of ['private', ada.password, ada.agent.token, ada.cookie.split('=')[1]]) {
    expect(logged).not.toContain(secret)
  }
})

test('a sign-in shows up a wrong public URL and an untrusted proxy, once each', async () => {
  const relay = await startRelay({ config: { publicUrl: 'https://beckon.test', trustedProxies: [] } })
  const { password } = await relay.addUser('ada')
  const headers = { origin: relay.url, 'x-forwarded-for': '192.0.2.1' }
  for (const _ of [1, 2]) await relay.anyone.post('/sessions', { username: 'ada', password }, { headers })
  expect(relay.logs.filter(({ msg }) => /public_url|trusted_proxies/.test(msg))).toMatchObject([
    { origin: relay.url, publicUrl: 'https://beckon.test' },
    { proxy: '127.0.0.1' },
  ])
})

describe('/metrics', () => {
  const metricsToken = 'a-token-for-the-scraper'
  const scrape = (relay, token) => fetch(`${relay.url}/metrics`, { headers: { authorization: `Bearer ${token}` } })

  test('is closed unless a token is set', async () => {
    expect((await scrape(await startRelay(), metricsToken)).status).toBe(404)
  })

  test('opens to that token alone, counts by route, and outlives the database', async () => {
    const relay = await startRelay({ config: { metricsToken } })
    const ada = await relay.addUser('ada', { admin: true })
    await ask(ada.agent)
    await answer(ada, await ask(ada.agent))
    expect((await scrape(relay, ada.agent.token)).status).toBe(401)

    const lines = async () => (await (await scrape(relay, metricsToken)).text()).split('\n')
    expect(await lines()).toEqual(
      expect.arrayContaining([
        'beckon_database_up 1',
        'beckon_open_questions 1',
        'beckon_deliveries_queued 0',
        'beckon_http_requests_total{method="POST",route="/api/v1/questions",status="201"} 2',
        'beckon_http_requests_total{method="POST",route="/api/v1/questions/:id/answer",status="200"} 1',
      ]),
    )
    loseDatabase(relay)
    expect(await lines()).toContain('beckon_database_up 0')
  })
})
