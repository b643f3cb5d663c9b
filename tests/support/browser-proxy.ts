import { once } from 'node:events'
import { createServer, request as forward } from 'node:http'

/**
 * A proxy on loopback between the browser and a relay. `fault(request)` may give `'hold'`, to keep the reply back
 * as a buffering proxy does, or `'lose'`, to let the relay act and then answer 502 in its place.
 */
export async function startProxy(relay, fault = (_request) => undefined) {
  const server = createServer((request, response) => {
    const { method, url: path, headers } = request
    const upstream = forward({ host: '127.0.0.1', port: relay.port, method, path, headers }, (reply) => {
      const kind = fault(request)
      reply.on('error', () => response.destroy())
      if (!kind) return void reply.pipe(response.writeHead(reply.statusCode, reply.headers))
      reply.resume()
      if (kind === 'lose') response.writeHead(502).end('Bad gateway')
    })
    upstream.on('error', () => response.destroy())
    response.on('close', () => upstream.destroy())
    request.pipe(upstream)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const { port } = server.address()
  return {
    port,
    url: `http://127.0.0.1:${port}`,
    close() {
      server.close()
      server.closeAllConnections()
    },
  }
}
