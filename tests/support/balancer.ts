import { once } from 'node:events'
import { Agent, createServer, request, type ServerResponse } from 'node:http'
import { buffer } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'

/**
 * A round-robin proxy on loopback, with no sticky routing and no health checks: a dead upstream is an HTML 502.
 * `fault()` is asked for each request, and may give `drop-request`, `drop-reply`, `cut-reply` or `{delay: ms}`.
 * `onReply` sees each whole reply of an upstream, even one that is then dropped.
 */
export async function startBalancer(ports, { fault = () => undefined, onReply = (_reply) => {} } = {}) {
  const agent = new Agent({ keepAlive: true, timeout: 2_000 })
  const open = new Set<ServerResponse>()
  let turn = 0

  async function forward(incoming, outgoing) {
    const { method, url, headers } = incoming
    open.add(outgoing.on('close', () => open.delete(outgoing)))
    const body = await buffer(incoming)
    const planned = await fault()
    if (planned === 'drop-request') return outgoing.destroy()
    if (planned?.delay) await sleep(planned.delay)
    if (outgoing.destroyed) return

    const upstream = request({
      host: '127.0.0.1',
      port: ports[turn++ % ports.length],
      method,
      path: url,
      headers,
      agent,
    })
    outgoing.on('close', () => outgoing.writableFinished || upstream.destroy())
    const [reply] = await once(upstream.on('error', () => {}).end(body), 'response')
    const content = await buffer(reply)
    onReply({ method, url, status: reply.statusCode, content })
    if (planned === 'drop-reply') return outgoing.destroy()
    outgoing.writeHead(reply.statusCode, reply.headers)
    if (planned === 'cut-reply' && content.length > 0)
      outgoing.write(content.subarray(0, content.length >> 1), () => outgoing.destroy())
    else outgoing.end(content)
  }

  const server = createServer({ keepAliveTimeout: 75_000 }, (incoming, outgoing) =>
    forward(incoming, outgoing).catch(() => {
      if (!outgoing.destroyed) outgoing.writeHead(502, { 'content-type': 'text/html' }).end('<h1>502 Bad Gateway</h1>')
    }),
  )
  await once(server.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }), 'listening')
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    /** Breaks the connection of each request with this token that is under way. */
    cutOff(token) {
      for (const outgoing of open) if (outgoing.req.headers.authorization === `Bearer ${token}`) outgoing.destroy()
    },
    close() {
      server.close().closeAllConnections()
      agent.destroy()
    },
  }
}
