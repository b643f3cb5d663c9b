import { get } from 'node:http'
import { expect, test } from 'vitest'
import { startRelay } from '../testing/relay.ts'

test('any page of the app is the one document, under a policy that allows nothing inline or foreign', async () => {
  const { url } = await startRelay()
  const [home, question] = await Promise.all([fetch(url), fetch(`${url}/q/abc`)])
  expect(await question.text()).toBe(await home.text())
  const policy = question.headers.get('content-security-policy')
  expect(policy).toContain("default-src 'none'")
  expect(policy).toContain("frame-ancestors 'none'")
  expect(policy).not.toMatch(/unsafe|\*|https?:/)
  expect(question.headers.get('x-content-type-options')).toBe('nosniff')
})

test('the page and the worker are checked on each use, and hashed files are kept for good', async () => {
  const { url } = await startRelay()
  for (const path of ['/', '/sw.js', '/manifest.webmanifest']) {
    const { headers } = await fetch(url + path)
    expect(headers.get('cache-control')).toBe('no-cache')
    expect((await fetch(url + path, { headers: { 'if-none-match': headers.get('etag') } })).status).toBe(304)
  }
  const [script] = (await (await fetch(url)).text()).match(/\/assets\/[^"]+\.js/)
  expect((await fetch(url + script)).headers.get('cache-control')).toContain('immutable')
})

test.each([
  ['gzip, deflate, br', 'br'],
  ['gzip, deflate', 'gzip'],
  ['br;q=0, GZIP;q=0.5', 'gzip'],
  ['identity', null],
])('a browser that accepts %s gets the encoding %s', async (accepted, encoding) => {
  const { url } = await startRelay()
  const response = await fetch(url, { headers: { 'accept-encoding': accepted } })
  expect(response.headers.get('content-encoding')).toBe(encoding)
  expect(await response.text()).toContain('<title>Beckon</title>')
})

test('a missing file is a 404 and never the page, and no path leaves the app', async () => {
  const { config } = await startRelay()
  const status = (path) =>
    new Promise((resolve) =>
      get({ host: '127.0.0.1', port: config.port, path }, (reply) => resolve(reply.resume().statusCode)),
    )
  const paths = [
    '/assets/old-1234.js',
    '/robots.txt',
    '/.built',
    '/.well-known/openid-configuration',
    '/assets/..%2f..%2f..%2fpackage.json',
  ]
  expect(await Promise.all(paths.map(status))).toEqual(paths.map(() => 404))
})
