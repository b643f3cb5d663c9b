import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { auth } from '@modelcontextprotocol/client'
import { expect, onTestFinished, test } from 'vitest'
import { expectAccessible } from '../support/browser.ts'
import { button, useInbox } from '../support/browser-inbox.ts'
import { oauthProvider } from '../support/oauth.ts'

const inbox = useInbox()

test('a person sees where the code will go, approves, and finds the client among their tokens', async () => {
  const provider = oauthProvider(`${inbox.relay.url}/healthz`)
  const serverUrl = `${inbox.relay.url}/mcp`
  await auth(provider, { serverUrl })

  const page = await inbox.open(`/authorize${provider.sentTo.search.replace('healthz', 'elsewhere')}`)
  await page.getByText('it did not register the address').waitFor()
  await page.goto(provider.sentTo.href)
  await page.getByText(provider.redirectUrl).waitFor()
  await expectAccessible(page)
  await button(page, 'Approve').click()
  await page.waitForURL(/\/healthz\?code=/)

  const { code: authorizationCode, iss } = Object.fromEntries(new URL(page.url()).searchParams)
  expect(await auth(provider, { serverUrl, authorizationCode, iss })).toBe('AUTHORIZED')
  await page.goto('/settings/agents')
  await page.getByText('Cloud agent').waitFor()
})

test("a page of another origin connects through a popup, and gets nothing with the person's cookie", async () => {
  const site = createServer((_, reply) => reply.setHeader('content-type', 'text/html').end('<title>Cloud</title>'))
  await once(site.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void site.close().closeAllConnections())
  const visits = `http://127.0.0.1:${site.address().port}`
  const question = await inbox.ask()
  // The worker would serve the consent page from its store, with the headers of any other page.
  const page = await inbox.open('/', { visits, serviceWorkers: 'allow' })
  await page.waitForFunction(() => navigator.serviceWorker.controller)
  await page.goto(visits)

  const send = (path, request = {}) =>
    page.evaluate(
      ([url, init]) =>
        fetch(url, init).then(
          async (reply) => ({ status: reply.status, ...Object.fromEntries(reply.headers), text: await reply.text() }),
          () => 'blocked',
        ),
      [new URL(path, inbox.relay.url).href, request],
    )
  const read = async (path, request?) => JSON.parse((await send(path, request)).text)
  const post = (body, headers = {}) => ({
    method: 'POST',
    headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream', ...headers },
    body: JSON.stringify(body),
  })
  const params = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'cloud', version: '1' } }
  const hello = { jsonrpc: '2.0', id: 1, method: 'initialize', params }

  const challenge = (await send('/mcp', post(hello)))['www-authenticate']
  const [issuer] = (await read(/resource_metadata="(.+)"/.exec(challenge)[1])).authorization_servers
  const discovery = { headers: { 'mcp-protocol-version': params.protocolVersion } }
  const server = await read(`${issuer}/.well-known/oauth-authorization-server`, discovery)
  const redirect_uri = `${visits}/back`
  const { client_id } = await read(server.registration_endpoint, post({ redirect_uris: [redirect_uri] }))
  const code_verifier = 'v'.repeat(43)
  const code_challenge = createHash('sha256').update(code_verifier).digest('base64url')
  const asked = { response_type: 'code', client_id, redirect_uri, code_challenge, code_challenge_method: 'S256' }
  const [popup] = await Promise.all([
    page.context().waitForEvent('page'),
    page.evaluate(
      (url) => void Object.assign(window, { popup: open(url) }),
      `${server.authorization_endpoint}?${new URLSearchParams(asked)}`,
    ),
  ])
  await button(popup, 'Approve').click()
  await popup.waitForURL(/\/back\?code=/)
  expect(await page.evaluate(() => window.popup.closed)).toBe(false)
  const code = new URL(await page.evaluate(() => window.popup.location.href)).searchParams.get('code')

  const form = new URLSearchParams({ grant_type: 'authorization_code', client_id, redirect_uri, code, code_verifier })
  const asForm = { 'content-type': 'application/x-www-form-urlencoded' }
  const granted = await read(server.token_endpoint, { method: 'POST', headers: asForm, body: String(form) })
  const greeted = await send('/mcp', post(hello, { authorization: `Bearer ${granted.access_token}` }))
  expect(greeted).toMatchObject({ status: 200, 'mcp-session-id': expect.any(String) })

  // Another port is the same site, so the browser does send the cookie.
  const withCookie = { credentials: 'include' }
  expect(await send('/mcp', { ...post(hello), ...withCookie })).toBe('blocked')
  expect(await send('/api/v1/me', withCookie)).toBe('blocked')
  expect(await send('/api/v1/oauth/approve', post({ request: String(new URLSearchParams(asked)) }))).toBe('blocked')
  const answer = { method: 'POST', body: '{"text":"Yes"}', mode: 'no-cors', ...withCookie }
  const [refusal] = await Promise.all([
    page.waitForResponse(/answer$/),
    send(`/api/v1/questions/${question.id}/answer`, answer),
  ])
  expect([refusal.status(), (await inbox.reread(question)).state]).toEqual([403, 'open'])
})
