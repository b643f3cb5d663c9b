import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import { join } from 'node:path'
import { pipeline } from 'node:stream'
import { inject, onTestFinished } from 'vitest'

/** Runs a command with no network but these loopback ports of the test's, which are carried over Unix sockets. */
export async function runIsolated(command, { ports, env, cwd }, harness = { inject, onTestFinished }) {
  const doors = ports.map((port) => ({ port, socket: join(env.HOME, `${port}.sock`) }))
  const servers = doors.map(({ port, socket }) =>
    createServer((door) => pipeline(door, connect(port, '127.0.0.1'), door, () => {})).listen(socket),
  )
  const flags = [
    ...(process.getuid() === 0 ? [] : ['--map-root-user']),
    '-n',
    '-p',
    '-f',
    '--kill-child',
    '--mount-proc',
  ]
  const inside = [
    join(import.meta.dirname, 'inside-namespace.js'),
    JSON.stringify({ ip: harness.inject('ip'), doors, command }),
  ]
  const child = spawn(harness.inject('unshare'), [...flags, process.execPath, ...inside], {
    cwd,
    env: { ...env, PATH: `${join(process.cwd(), 'tests/support/bin')}:${env.PATH}` },
    stdio: ['ignore', 'pipe', 'pipe'],
  })
  const closed = once(child, 'close')
  // Its HOME is deleted next, and nothing may write there by then.
  harness.onTestFinished(async () => {
    child.kill('SIGKILL')
    await closed
  })

  let output = ''
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', (text) => (output += text))
  const [status] = await closed
  for (const server of servers) server.close()
  return { status, output }
}
