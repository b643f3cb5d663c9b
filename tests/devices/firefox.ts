import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { realpathSync } from 'node:fs'
import { createServer } from 'node:http'
import { inject, onTestFinished } from 'vitest'
import { type WebSocket, WebSocketServer } from 'ws'
import { startServer } from './servers.ts'

/**
 * A stand-in for Mozilla's push service: HTTP for the relay, and its WebSocket protocol for Firefox. It passes the
 * ciphertext on unread. Like the real one, it takes a push only from the key that the subscription was made with.
 */
export async function startAutopush() {
  const subscriptions = new Map()
  const uaid = randomUUID().replaceAll('-', '')
  let browser: WebSocket

  const server = createServer(async (request, response) => {
    const channelID = request.url.slice(1)
    const data = Buffer.concat(await request.toArray()).toString('base64url')
    const key = subscriptions.get(channelID)
    const status = !key ? 410 : request.headers.authorization.endsWith(`k=${key}`) ? 201 : 401
    const headers = { encoding: request.headers['content-encoding'] }
    if (status === 201)
      browser.send(JSON.stringify({ messageType: 'notification', channelID, version: randomUUID(), data, headers }))
    response.writeHead(status).end()
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')
  const host = `127.0.0.1:${server.address().port}`

  new WebSocketServer({ server }).on('connection', (socket) => {
    browser = socket
    socket.on('message', (text) => {
      const { messageType, channelID, key } = JSON.parse(text)
      const reply = (fields) => socket.send(JSON.stringify({ messageType, status: 200, channelID, ...fields }))
      if (messageType === 'hello') reply({ uaid, use_webpush: true })
      if (messageType === 'unregister') reply({})
      if (messageType !== 'register') return
      subscriptions.set(channelID, key.replaceAll('=', ''))
      reply({ pushEndpoint: `http://${host}/${channelID}` })
    })
  })
  onTestFinished(() => {
    browser?.terminate()
    server.close()
  })
  return { url: `ws://${host}/`, subscriptions }
}

/** Headless Firefox, which resolves no names and has granted notifications. */
export async function startFirefox(pushServerUrl) {
  const driver = await startServer(inject('geckodriver'), {
    args: (port) => ['--port', String(port), '--websocket-port', '0'],
    readyPath: '/status',
  })
  async function command(method, path, body?) {
    const response = await fetch(`${driver.url}/session${path}`, {
      method,
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(body),
    })
    const { value } = await response.json()
    if (!response.ok) throw new Error(`${value.error}: ${value.message}`)
    return value
  }
  const prefs = {
    'dom.push.serverURL': pushServerUrl,
    'dom.push.testing.allowInsecureServerURL': true,
    'dom.push.connection.enabled': true,
    'permissions.default.desktop-notification': 1,
    'network.manage-offline-status': false,
    'network.dns.forceResolve': '127.0.0.1',
    'alerts.useSystemBackend': false,
  }
  const options = { binary: realpathSync(inject('firefox')), args: ['-headless'], prefs }
  const alwaysMatch = { timeouts: { implicit: 60_000 }, 'moz:firefoxOptions': options }
  const { sessionId } = await command('POST', '', { capabilities: { alwaysMatch } })
  onTestFinished(() => command('DELETE', `/${sessionId}`))
  const post = (path, body = {}) => command('POST', `/${sessionId}${path}`, body)

  return {
    goto: (url) => post('/url', { url }),
    setCookie: (cookie) => post('/cookie', { cookie: { name: cookie.split('=')[0], value: cookie.split('=')[1] } }),
    async press(label) {
      const element = await post('/element', { using: 'xpath', value: `//button[normalize-space()="${label}"]` })
      await post(`/element/${Object.values(element)[0]}/click`)
    },
    evaluate: (action) => post('/execute/sync', { script: `return (${action})()`, args: [] }),
  }
}
