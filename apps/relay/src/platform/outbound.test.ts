import { createServer } from 'node:net'
import { describe, expect, onTestFinished, test } from 'vitest'
import { freePort } from '../../../../tests/support/ports.ts'
import { listenForTest, startHttpProxy, startSocksProxy } from '../../../../tests/support/proxies.ts'
import { startService } from '../../../../tests/support/push.ts'
import { createOutbound } from './outbound.ts'

const resolvingTo =
  (...addresses) =>
  async () =>
    addresses.map((address) => ({ address, family: address.includes(':') ? 6 : 4 }))
const post = (url) => ({ url, method: 'POST', headers: {}, body: 'hello' })

async function service() {
  const started = await startService()
  onTestFinished(started.close)
  return { ...started, port: new URL(started.url).port, started }
}

describe('checking, which connects to nothing', () => {
  test.each([
    '127.0.0.1',
    '0.0.0.0',
    '10.1.2.3',
    '172.16.0.9',
    '192.168.1.20',
    '169.254.10.10',
    '100.64.0.1',
    '224.0.0.1',
    '::1',
    '::',
    'fd00::1',
    'fe80::1',
    '::ffff:10.0.0.1',
    '::10.0.0.1',
    '64:ff9b::a00:1',
    '2002:a00:1::',
  ])('a name that resolves to %s is refused', async (address) => {
    const outbound = createOutbound({ allow: [], resolve: resolvingTo('93.184.216.34', address) })
    await expect(outbound.check('https://push.example/x')).rejects.toMatchObject({
      code: 'private_address',
      detail: 'push.example',
    })
  })

  test.each(['93.184.216.34', '2606:2800:220:1::1', '64:ff9b::5db8:d822'])('%s is public', async (address) => {
    const outbound = createOutbound({ allow: [], resolve: resolvingTo(address) })
    await expect(outbound.check('https://push.example/x')).resolves.toBeUndefined()
  })

  test.each(['2130706433', '0x7f.1', '127.1', '[::ffff:7f00:1]'])('loopback spelt as %s is refused', async (host) => {
    const outbound = createOutbound({ allow: [], resolve: resolvingTo('93.184.216.34') })
    await expect(outbound.check(`https://${host}/`)).rejects.toMatchObject({ code: 'private_address' })
  })

  test('plain HTTP is refused, and a name that does not resolve passes', async () => {
    const outbound = createOutbound({ allow: [], resolve: () => Promise.reject(new Error('ENOTFOUND')) })
    await expect(outbound.check('http://push.example:8080/')).rejects.toMatchObject({
      code: 'plain_http',
      detail: 'push.example:8080',
    })
    await expect(outbound.check('https://push.example/')).resolves.toBeUndefined()
  })

  test.each([
    ['NAS.lan', 'http://nas.lan:8080/', true],
    [' nas.lan:8080 ', 'http://nas.lan:8080/', true],
    ['nas.lan:8080', 'http://nas.lan:8081/', false],
    ['nas.lan:80', 'http://nas.lan/', true],
    ['nas.lan:80', 'http://nas.lan:81/', false],
    ['https://nas.lan:443/', 'https://nas.lan/', true],
    ['nas.lan', 'http://evil.nas.lan/', false],
    ['::1', 'http://[::1]:8080/', true],
    ['[::1]:8080', 'http://[::1]:8080/', true],
  ])('the entry "%s" allowing %s is %s', (entry, url, allowed) => {
    expect(createOutbound({ allow: [entry] }).allows(new URL(url))).toBe(allowed)
  })
})

describe('sending', () => {
  test('it connects to the address that it resolved, and resolves only once', async () => {
    const { port, requests } = await service()
    let lookups = 0
    const resolve = () => (lookups++ === 0 ? resolvingTo('127.0.0.1')() : Promise.reject(new Error('asked twice')))
    const response = await createOutbound({ allow: ['nas.test'], resolve }).send(post(`http://nas.test:${port}/a`))
    expect(response.status).toBe(200)
    expect(requests).toMatchObject([{ path: '/a', headers: { host: `nas.test:${port}`, 'content-length': '5' } }])
  })

  test('a name that turns private after it was checked is not connected to', async () => {
    const { port } = await service()
    const answers = [resolvingTo('93.184.216.34'), resolvingTo('127.0.0.1')]
    const outbound = createOutbound({ allow: [], resolve: () => answers.shift()() })
    await outbound.check(`https://rebind.test:${port}/`)
    await expect(outbound.send(post(`https://rebind.test:${port}/`))).rejects.toMatchObject({ code: 'private_address' })
  })

  test('a redirect is given back and not followed', async () => {
    const { url, requests, replies } = await service()
    replies.push({ status: 307, headers: { location: `${url}/elsewhere` } })
    expect((await createOutbound({ allow: ['127.0.0.1'] }).send(post(url))).status).toBe(307)
    expect(requests).toHaveLength(1)
  })

  test('a long reply is cut', async () => {
    const { url, replies } = await service()
    replies.push({ body: 'x'.repeat(2_000_000) })
    expect((await createOutbound({ allow: ['127.0.0.1'] }).send(post(url))).body).toHaveLength(16 * 1024)
  })

  test('a server or a resolver that never answers meets the deadline', async () => {
    const { url, replies } = await service()
    replies.push('hang')
    const outbound = createOutbound({ allow: ['127.0.0.1'], deadlineMs: 50, resolve: () => new Promise(() => {}) })
    await expect(outbound.send(post(url))).rejects.toMatchObject({ code: 'timeout' })
    await expect(outbound.send(post('https://slow.test/'))).rejects.toMatchObject({ code: 'timeout' })
  })

  test("a failure to connect names the system's code and none of the URL", async () => {
    const { url, close } = await service()
    close()
    const error = await createOutbound({ allow: ['127.0.0.1'] })
      .send(post(`${url}/secret-key`))
      .catch((thrown) => thrown)
    expect(error).toMatchObject({ code: 'unreachable', message: 'unreachable: ECONNREFUSED' })
  })
})

describe('through a proxy', () => {
  const unresolved = () => Promise.reject(new Error('ENOTFOUND'))

  test.each([
    ['an HTTP', startHttpProxy, unresolved],
    ['a SOCKS', startSocksProxy, () => new Promise(() => {})],
  ])('%s proxy carries a request to a name that only it can resolve', async (_, startProxy, resolve) => {
    const { port, requests } = await service()
    const proxy = await startProxy({ to: Number(port) })
    const outbound = createOutbound({ allow: ['push.test'], proxy: proxy.url, resolve, deadlineMs: 2_500 })
    expect((await outbound.send(post('http://ada:p%40ss@push.test/a?b'))).status).toBe(200)
    expect(proxy.seen).toHaveLength(1)
    const headers = { host: 'push.test', 'content-length': '5', authorization: `Basic ${btoa('ada:p@ss')}` }
    expect(requests).toMatchObject([{ headers }])
  })

  test.each([
    ['https://127.0.0.1/', unresolved, 'private_address'],
    ['https://push.test/', resolvingTo('10.0.0.1'), 'private_address'],
    ['https://nas/', unresolved, 'private_address'],
    ['https://wiki.internal./', unresolved, 'private_address'],
    ['http://push.test/', unresolved, 'plain_http'],
  ])('%s is still refused, and the proxy is not asked', async (url, resolve, code) => {
    const proxy = await startHttpProxy({ refuse: () => 502 })
    const outbound = createOutbound({ allow: [], proxy: proxy.url, resolve })
    await expect(outbound.check(url)).rejects.toMatchObject({ code })
    await expect(outbound.send(post(url))).rejects.toMatchObject({ code })
    expect(proxy.seen).toEqual([])
  })

  test('an allowed host on a private address is reached directly', async () => {
    const proxy = await startHttpProxy({ refuse: () => 502 })
    const outbound = createOutbound({ allow: ['127.0.0.1'], proxy: proxy.url })
    expect((await outbound.send(post((await service()).url))).status).toBe(200)
  })

  test('a proxy that refuses, is down or hangs is named by its setting alone', async () => {
    const refusing = await startHttpProxy({ refuse: () => 407 })
    const failure = (proxy, deadlineMs?) =>
      createOutbound({ allow: [], proxy, deadlineMs, resolve: unresolved })
        .send(post('https://push.test/secret-key'))
        .catch((error) => error.message)
    expect(await failure(refusing.url.replace('//', '//ada:p%40ss@'))).toBe(
      'unreachable: HTTP 407, through outbound_proxy',
    )
    expect(refusing.seen).toMatchObject([
      { target: 'push.test:443', headers: { 'proxy-authorization': `Basic ${btoa('ada:p@ss')}` } },
    ])
    expect(await failure(`http://127.0.0.1:${await freePort()}`)).toBe(
      'unreachable: ECONNREFUSED, through outbound_proxy',
    )
    const silent = `127.0.0.1:${await listenForTest(createServer())}`
    for (const scheme of ['http', 'socks5'])
      expect(await failure(`${scheme}://${silent}`, 100)).toBe('timeout: push.test, through outbound_proxy')
  })
})
