import { once } from 'node:events'
import { readFileSync, writeFileSync } from 'node:fs'
import { request } from 'node:https'
import { join } from 'node:path'
import { buffer, json } from 'node:stream/consumers'
import { test } from 'vitest'
import { png } from '../support/images.ts'
import { openQuestion, startShim } from '../support/mcp.ts'
import { freePort } from '../support/ports.ts'
import { launchRelay } from '../support/relay-process.ts'
import { startCaddy, startNginx } from './proxies.ts'

/** Longer than nginx's read timeout, both as documented (75 s) and by default. Caddy has none. */
const waitSeconds = 80

/** A browser's requests over HTTPS, from a loopback address that is not the proxy's own. */
function browserAt(origin, certificate) {
  return async (path, { body = undefined, headers = {} } = {}) => {
    const outgoing = request(`${origin}/api/v1${path}`, {
      method: body ? 'POST' : 'GET',
      headers: { ...(body && { origin, 'content-type': 'application/json' }), ...headers },
      ca: readFileSync(certificate),
      family: 4,
      localAddress: '127.0.0.9',
    })
    return (await once(outgoing.end(JSON.stringify(body)), 'response'))[0]
  }
}

test.concurrent.for([
  ['nginx', startNginx],
  ['Caddy', startCaddy],
])(
  'through %s, a question with a 10 MiB image outwaits the timeout and is answered',
  { timeout: 300_000 },
  async ([, startProxy], { expect, onTestFailed, onTestFinished }) => {
    const port = await freePort()
    const url = `https://localhost:${port}`
    // No setting is needed but the public URL. The log level lets the test see the address that the relay saw.
    const relay = await launchRelay({
      env: { BECKON_PUBLIC_URL: url, BECKON_LOG_LEVEL: 'debug' },
    })
    onTestFinished(relay.remove)
    const proxy = await startProxy({ directory: relay.home, port, upstream: `127.0.0.1:${relay.port}` })
    onTestFinished(proxy.stop)
    onTestFailed(() => console.error(proxy.output()))
    const ada = await relay.addUser('ada')
    const browser = browserAt(url, proxy.certificate)

    const forged = { 'x-forwarded-for': '198.51.100.7' }
    const signedIn = await browser('/sessions', { body: { username: 'ada', password: ada.password }, headers: forged })
    const [cookie] = signedIn.resume().headers['set-cookie']
    expect(cookie).toContain('Secure')
    await expect.poll(() => relay.output).toContain('"address":"127.0.0.9"')
    expect(relay.output).not.toContain('198.51.100.7')
    const headers = { cookie: cookie.split(';')[0] }
    let events = ''
    const stream = (await browser('/events', { headers })).on('data', (chunk) => (events += chunk))
    onTestFinished(() => void stream.destroy())

    const image = png({ bytes: 10 * 2 ** 20 })
    writeFileSync(join(relay.home, 'large.png'), image)
    const env = { NODE_EXTRA_CA_CERTS: proxy.certificate, BECKON_WAIT_SECONDS: String(waitSeconds) }
    const agent = await startShim({ url, token: ada.agent.token, env })
    onTestFinished(agent.close)
    const firstCall = agent.ask({ message: 'Like this?', message_images: [join(relay.home, 'large.png')] })
    const question = await openQuestion(ada, 'Like this?')
    await expect.poll(() => events).toContain(question.id)
    const downloaded = await buffer(await browser(`/attachments/${question.attachments[0].id}`, { headers }))
    expect(downloaded.equals(image)).toBe(true)

    const longestPoll = await browser(`/questions/${question.id}?wait=60`, { headers })
    expect(await json(longestPoll)).toMatchObject({ state: 'open' })
    const { handle, text } = await firstCall
    expect(text).toContain('not approval')

    events = ''
    const secondCall = agent.ask({ resume: handle })
    const answered = await browser(`/questions/${question.id}/answer`, { body: { text: 'Just so' }, headers })
    expect(answered.resume().statusCode).toBe(200)
    expect((await secondCall).text).toContain('Just so')
    await expect.poll(() => events).toContain(question.id)
  },
)
