import { once } from 'node:events'
import { createServer, request as forward } from 'node:http'

/** A reverse proxy in front of one loopback port. While the port is closed it answers as nginx does. */
export async function startProxy(port, { headers = {} } = {}) {
  const sockets = new Set()
  const open = new Map()
  const proxy = {
    url: '',
    /** The method and URL of each request. */
    seen: [],
    /** Those of them that ask to be held, and have had no reply yet. */
    held: () => [...open.values()].filter((line) => /wait=[1-9]/.test(line)),
    /** May give `'502'` to refuse a request, `'lose reply'` to cut it once it is served, or a promise to delay it. */
    meddle: (_line) => undefined,
    /** Breaks every connection that is open. */
    cut() {
      for (const socket of sockets) socket.destroy()
    },
    close() {
      server.close()
      proxy.cut()
    },
  }

  const server = createServer(async (request, response) => {
    const line = `${request.method} ${request.url}`
    proxy.seen.push(line)
    open.set(response, line)
    response.on('close', () => open.delete(response))
    const badGateway = () => response.writeHead(502, { 'content-type': 'text/html' }).end('<h1>502 Bad Gateway</h1>')
    const fault = await proxy.meddle(line)
    if (fault === '502') return badGateway()
    const options = {
      host: '127.0.0.1',
      port,
      path: request.url,
      method: request.method,
      headers: { ...request.headers, ...headers },
    }
    const upstream = forward({ ...options, agent: false }, (reply) => {
      if (fault === 'lose reply') return response.destroy()
      response.writeHead(reply.statusCode, reply.headers).flushHeaders()
      reply.on('error', () => response.destroy()).pipe(response)
    })
    upstream.on('error', () => (response.headersSent ? response.destroy() : badGateway()))
    response.on('close', () => upstream.destroy())
    request.pipe(upstream)
  })
  server.on('connection', (socket) => sockets.add(socket))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  proxy.url = `http://127.0.0.1:${server.address().port}`
  return proxy
}
