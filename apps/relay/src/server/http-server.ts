import { once } from 'node:events'
import { createServer, type RequestListener, type Server } from 'node:http'
import type { Socket } from 'node:net'
import { OperatorError, reasonOf } from '../platform/errors.ts'

/** These limit how long a request takes to arrive. None limits the reply, so long-polls and streams live on. */
export const arrivalTimeouts = {
  headersTimeout: 20_000,
  /** Enough for a 25 MiB file at 8 kB/s. `readChunks` ends a body that stalls much sooner. */
  requestTimeout: 3_600_000,
  connectionsCheckingInterval: 5_000,
  /** Longer than proxies keep an idle connection, so that none sends a request down one that is just closing. */
  keepAliveTimeout: 125_000,
}

type HttpServer = {
  port: number
  /** Requests that came before this have waited for it. */
  serve(listener: RequestListener): void
  /** Takes no more connections, and gives the requests under way `graceMs` to end. */
  close(graceMs: number): Promise<void>
}

export async function listen(
  { host, port }: { host: string; port: number },
  timeouts = arrivalTimeouts,
): Promise<HttpServer> {
  const early: Parameters<RequestListener>[] = []
  let handle: RequestListener = (...exchange) => void early.push(exchange)
  // TCP keep-alive finds the peers that vanished while a stream was open.
  const options = { ...timeouts, keepAlive: true, keepAliveInitialDelay: 60_000 }
  const server = createServer(
    options,
    inTurn((request, response) => handle(request, response)),
  )
  // After a restart every waiting agent connects again at once.
  await once(server.listen({ host, port, backlog: 8192 }), 'listening').catch((cause) => {
    throw new OperatorError(explainListenFailure(cause, host, port), { cause })
  })
  const address = server.address()
  return {
    port: typeof address === 'object' && address ? address.port : port,
    serve(listener) {
      handle = listener
      for (const exchange of early.splice(0)) listener(...exchange)
    },
    close: (graceMs) => drain(server, graceMs),
  }
}

const mostPipelined = 32

/**
 * Serves a connection's requests one at a time. Node would start all that were pipelined at once, keep their replies,
 * and never tell those still in line that the connection had closed, so nothing that they held would be released.
 */
function inTurn(listener: RequestListener): RequestListener {
  const waiting = new WeakMap<Socket, number>()
  const count = (socket: Socket, change: number): number => {
    const total = (waiting.get(socket) ?? 0) + change
    waiting.set(socket, total)
    return total
  }
  return (request, response) => {
    if (response.socket) return listener(request, response)
    const { socket } = request
    if (count(socket, 1) > mostPipelined) socket.destroy()
    response.once('socket', () => {
      count(socket, -1)
      // Node is still handing the connection over.
      process.nextTick(listener, request, response)
    })
  }
}

async function drain(server: Server, graceMs: number): Promise<void> {
  // A connection whose request ends from now on would otherwise stay open, idle, until its keep-alive time.
  const sweep = setInterval(() => server.closeIdleConnections(), 25)
  const deadline = setTimeout(() => server.closeAllConnections(), graceMs)
  await new Promise((resolve) => server.close(resolve))
  clearInterval(sweep)
  clearTimeout(deadline)
}

function explainListenFailure(error: NodeJS.ErrnoException, host: string, port: number): string {
  if (error.code === 'EADDRINUSE') {
    return `Port ${port} on ${host} is already in use. Stop what is using it, or choose another with --port.`
  }
  if (error.code === 'EACCES') return `This user may not listen on port ${port}. Choose one above 1023 with --port.`
  return `Cannot listen on ${host}: ${reasonOf(error)}. Give --host an address of this machine, or 0.0.0.0 for all.`
}
