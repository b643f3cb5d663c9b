import { once } from 'node:events'
import { createServer, type Socket } from 'node:net'
import { onTestFinished, vi } from 'vitest'

/** The clock of every Node program that is started with its `env`. It runs at the real pace, and can be moved forward. */
export async function startProgramClock() {
  const programs = new Set<Socket>()
  const server = createServer((socket) => {
    programs.add(socket)
    socket.on('error', () => {}).on('close', () => programs.delete(socket))
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')
  onTestFinished(() => void server.close())

  /** Resolves once each program has fired the timers that fell due, or has ended. */
  const advance = (ms) =>
    Promise.all(
      [...programs].map(
        (socket) =>
          new Promise((resolve) => {
            const done = () => resolve(socket.off('data', done).off('close', done))
            socket.on('data', done).on('close', done).write(`${ms}\n`)
          }),
      ),
    )

  return {
    env: { NODE_OPTIONS: `--import=${new URL(`movable-clock.js?port=${server.address().port}`, import.meta.url)}` },
    advance,
    /** Moves on in steps until `outcome` settles. Only for an outage, since it would time out a request that is served. */
    async runUntil(outcome) {
      let settled = false
      Promise.allSettled([outcome]).then(() => (settled = true))
      await vi.waitUntil(() => advance(250).then(() => settled), { timeout: 60_000, interval: 20 })
      return outcome
    },
  }
}
