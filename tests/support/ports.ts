import { once } from 'node:events'
import { createServer } from 'node:net'

// A port may stand unbound while its server starts. So each worker has its own last digit, and takes its ports in turn.
const worker = Number(process.env.VITEST_POOL_ID ?? 0) % 10
let turn = Math.floor(Math.random() * 2_000)

/** A loopback port that was free a moment ago, for a server that must come back on the same one. */
export async function freePort() {
  // Below the range that the system gives to outgoing connections, so that none of those takes it meanwhile.
  for (;;) {
    const port = 12_000 + (turn++ % 2_000) * 10 + worker
    const server = createServer().listen(port, '127.0.0.1')
    const free = await once(server, 'listening').then(
      () => true,
      () => false,
    )
    await new Promise((resolve) => server.close(resolve))
    if (free) return port
  }
}
