import { once } from 'node:events'
import { createServer, request } from 'node:http'
import { connect, createServer as createTcpServer } from 'node:net'
import { onTestFinished } from 'vitest'

/** Listens on loopback until the test ends, and gives the port. */
export async function listenForTest(server): Promise<number> {
  const sockets = new Set()
  server.on('connection', (socket) => sockets.add(socket.on('error', () => {})))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => {
    server.close()
    for (const socket of sockets) socket.destroy()
  })
  return server.address().port
}

function join(socket, port) {
  socket.pipe(connect(port, '127.0.0.1').on('error', () => socket.destroy())).pipe(socket)
}

/**
 * An HTTP proxy that takes every request, whatever its host, to the loopback port `to`. It serves as a forward proxy and
 * as a reverse one. `refuse` may give a status to answer with.
 */
export async function startHttpProxy({ to = 0, refuse = (_request) => undefined }) {
  const seen = []
  const server = createServer((incoming, response) => {
    const { method, url, headers } = incoming
    seen.push({ target: url, headers })
    const status = refuse(incoming)
    if (status) return response.writeHead(status).end()
    const path = url.replace(/^http:\/\/[^/]+/, '')
    const onward = request({ host: '127.0.0.1', port: to, method, path, headers }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    )
    response.on('close', () => onward.destroy())
    incoming.pipe(onward.on('error', () => response.destroy()))
  }).on('connect', (incoming, socket) => {
    seen.push({ target: incoming.url, headers: incoming.headers })
    const status = refuse(incoming)
    socket.write(`HTTP/1.1 ${status ?? 200} Status\r\n\r\n`)
    if (!status) join(socket, to)
  })
  return { url: `http://127.0.0.1:${await listenForTest(server)}`, seen }
}

/** A SOCKS5 proxy (RFC 1928 and 1929) that asks for a password, and takes every named host to the loopback port `to`. */
export async function startSocksProxy({ to }) {
  const seen = []
  const server = createTcpServer(async (socket) => {
    const next = async () => (await once(socket, 'data'))[0]
    await next()
    socket.write(Buffer.of(5, 2))
    const login = await next()
    socket.write(Buffer.of(1, 0))
    const wanted = await next()
    seen.push({ host: wanted.subarray(5, -2).toString(), password: login.subarray(3 + login[1]).toString() })
    socket.write(Buffer.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0))
    join(socket, to)
  })
  return { url: `socks5h://ada:p%40ss@127.0.0.1:${await listenForTest(server)}`, seen }
}
