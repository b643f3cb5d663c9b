import { createServer } from 'node:http'
import { expect, test } from 'vitest'
import { freePort } from '../../../../tests/support/ports.ts'
import { listenForTest, startHttpProxy, startSocksProxy } from '../../../../tests/support/proxies.ts'
import { clientFor, createTransport } from './index.ts'
import { chooseProxy } from './transport.ts'

const startRelay = () => listenForTest(createServer((_request, response) => response.end('{"version": "1"}')))
const call = (variables, url) => clientFor({ variables }, { url }).call('GET /relay', {})

test.each([
  ['', 'http://127.0.0.1:7337', false],
  ['', 'http://127.8.0.1', false],
  ['', 'https://LOCALHOST.', false],
  ['', 'http://beckon.localhost', false],
  ['', 'http://[::1]:7337', false],
  ['', 'http://[::ffff:127.0.0.1]', false],
  ['', 'http://0.0.0.0:7337', false],
  ['', 'http://localhost.example', true],
  ['a.test, *', 'https://beckon.example', false],
  ['Example', 'https://beckon.example', false],
  ['*.example', 'https://beckon.example', false],
  ['on.example', 'https://beckon.example', true],
  ['beckon.example:443', 'https://beckon.example', false],
  ['beckon.example:80', 'https://beckon.example', true],
  ['a.test 10.0.0.0/8', 'http://10.1.2.3:7337', false],
  ['10.0.0.0/16', 'http://10.1.2.3:7337', true],
  ['10.1.2.3:7337', 'http://10.1.2.3:7337', false],
  ['10.0.0.0/33,10.0.0.0/,/,2.3', 'http://10.1.2.3', true],
  ['fd00::/8', 'http://[fd12::1]:7337', false],
  ['fd12:0::1', 'http://[fd12::1]:7337', false],
  ['[fd12::1]:80', 'http://[fd12::1]:7337', true],
])('with NO_PROXY=%s, whether %s has a proxy is %s', (NO_PROXY, url, proxied) => {
  expect(chooseProxy({ variables: { HTTP_PROXY: 'proxy.test:3128', NO_PROXY } }, new URL(url)) !== undefined).toBe(
    proxied,
  )
})

test.each([
  ['refuses everything', async () => ({ HTTP_PROXY: (await startHttpProxy({ refuse: () => 502 })).url })],
  ['cannot be used', async () => ({ http_proxy: 'socks4://127.0.0.1:9', https_proxy: 'http://[' })],
  ['Node would use too', async () => ({ HTTP_PROXY: '127.0.0.1:9', NODE_USE_ENV_PROXY: '1' })],
])('a relay on loopback is reached past a proxy that %s', async (_, variables) => {
  expect(await call(await variables(), `http://127.0.0.1:${await startRelay()}`)).toEqual({ version: '1' })
})

test('an HTTP or a SOCKS proxy carries a request for another host, and resolves its name', async () => {
  const to = await startRelay()
  const [http, socks] = [await startHttpProxy({ to }), await startSocksProxy({ to })]
  for (const { url } of [http, socks])
    expect(await call({ http_proxy: url }, 'http://relay.test')).toEqual({ version: '1' })
  expect(http.seen).toMatchObject([{ target: 'http://relay.test/api/v1/relay' }])
  expect(socks.seen).toEqual([{ host: 'relay.test', password: 'p@ss' }])
})

test('a redirect from loopback to another host goes through the proxy', async () => {
  const proxy = await startHttpProxy({ to: await startRelay() })
  const location = 'http://images.test/a.png'
  const port = await listenForTest(createServer((_request, response) => response.writeHead(302, { location }).end()))
  await createTransport({ variables: { HTTP_PROXY: proxy.url } })(`http://127.0.0.1:${port}/`, { redirect: 'follow' })
  expect(proxy.seen).toMatchObject([{ target: location }])
})

test.each([
  ['is down', 'https', async () => `http://127.0.0.1:${await freePort()}`, 'ECONNREFUSED'],
  ['is a SOCKS one that is down', 'https', async () => `socks5h://127.0.0.1:${await freePort()}`, 'ECONNREFUSED'],
  ['refuses a tunnel', 'https', async () => (await startHttpProxy({ refuse: () => 407 })).url, '407'],
  ['cannot forward', 'http', async () => (await startHttpProxy({ refuse: () => 502 })).url, 'HTTP 502'],
  ['is of another kind', 'https', async () => 'socks4://127.0.0.1:9', 'only http, https and socks5'],
  ['is mistyped', 'https', async () => 'http://127.0.0.1:port', 'not a valid URL'],
])('a proxy that %s is named, without its password', async (_, scheme, start, reason) => {
  const url = await start()
  const variable = `${scheme}_proxy`
  const { message } = await call({ [variable]: url.replace('//', '//ada:hunter2@') }, `${scheme}://relay.test`).catch(
    (error) => error,
  )
  expect(message).toContain(reason)
  expect(message).toContain(`the proxy ${url} in ${variable}`)
  expect(message).not.toContain('hunter2')
})
