import { once } from 'node:events'
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { WebSocketServer } from 'ws'
import { withThread } from './daemon.ts'

/** A daemon that gives `reply` to `thread/read`, or hangs up if there is none. */
async function startDaemon(reply) {
  // A socket's path has at most 104 bytes on macOS, whose own temporary folder takes half of them.
  const folder = mkdtempSync('/tmp/beckon-')
  mkdirSync(join(folder, 'app-server-control'))
  const server = createServer().listen(join(folder, 'app-server-control/app-server-control.sock'))
  const heard = []
  new WebSocketServer({ server }).on('connection', (socket) =>
    socket.on('message', (data) => {
      const { id, method } = JSON.parse(data)
      heard.push(method)
      socket.send('not JSON')
      if (method === 'thread/read' && !reply) socket.terminate()
      else if (id) socket.send(JSON.stringify({ id, ...(method === 'thread/read' ? reply : { result: {} }) }))
    }),
  )
  onTestFinished(() => {
    server.close()
    rmSync(folder, { recursive: true, force: true })
  })
  await once(server, 'listening')
  return { heard, environment: { home: join(folder, 'home'), variables: { CODEX_HOME: folder } } }
}

const withStatus = (type) => ({ result: { thread: { status: { type } } } })

// On Windows, Node can neither open nor reach a socket in a folder.
test.skipIf(process.platform === 'win32').each([
  ['runs the thread', withStatus('idle'), true],
  ['has the thread only on disk', withStatus('notLoaded'), false],
  ['replies in a new shape', { result: null }, false],
  ['refuses', { error: { message: 'No such method' } }, false],
  ['hangs up', undefined, false],
])('a turn is started only if the daemon is sure to run the thread: it %s', async (_, reply, starts) => {
  const { heard, environment } = await startDaemon(reply)
  expect(await withThread(environment, 'one', (call) => call('turn/start'))).toBe(starts)
  expect(heard.includes('turn/start')).toBe(starts)
})
