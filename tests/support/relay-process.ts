import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { pino } from 'pino'
import { openDatabase } from '../../apps/relay/src/db/open.ts'
import { systemClock } from '../../apps/relay/src/platform/clock.ts'
import { password, seedToken, seedUser } from '../../apps/relay/src/testing/accounts.ts'
import { asCookie, asToken } from './api.ts'
import { freePort } from './ports.ts'

export const relayProgram = fileURLToPath(new URL('../../dist/relay/beckon-relay.js', import.meta.url))
export const cliProgram = fileURLToPath(new URL('../../dist/cli/beckon.js', import.meta.url))
const migrations = fileURLToPath(new URL('../../drizzle', import.meta.url))

export { password }

/** Runs a built program to its end, with no environment but PATH and what is given. */
export async function runProgram(program, args, { env = {}, input = '', cwd = undefined } = {}) {
  const child = spawn(process.execPath, [program, ...args], { cwd, env: { PATH: process.env.PATH, ...env } })
  const result = { status: null, stdout: '', stderr: '' }
  child.stdout.setEncoding('utf8').on('data', (text) => (result.stdout += text))
  child.stderr.setEncoding('utf8').on('data', (text) => (result.stderr += text))
  child.stdin.on('error', () => {}).end(input)
  ;[result.status] = await once(child, 'close')
  return result
}

/** The built relay as a process of its own, with a temporary HOME. Call `remove()` when done. */
export async function launchRelay({ env: extra = {}, args = [], program = relayProgram } = {}) {
  const home = mkdtempSync(join(tmpdir(), 'beckon-relay-'))
  const port = await freePort()
  const url = `http://127.0.0.1:${port}`
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    BECKON_DATA_DIR: join(home, 'data'),
    BECKON_PORT: String(port),
    BECKON_OUTBOUND_ALLOW: '127.0.0.1',
    ...extra,
  }

  const relay = {
    url,
    port,
    home,
    env,
    /** The build that it starts next. */
    program,
    /** All that it has printed, on either stream. */
    output: '',
    child: undefined,
    async start() {
      const from = relay.output.length
      const child = spawn(process.execPath, [relay.program, 'serve', ...args], { cwd: home, env })
      relay.child = child
      await new Promise((resolve, reject) => {
        const onText = (text) => {
          relay.output += text
          if (/listening on/i.test(relay.output.slice(from))) resolve(undefined)
        }
        child.stdout.setEncoding('utf8').on('data', onText)
        child.stderr.setEncoding('utf8').on('data', onText)
        child.on('close', () => reject(new Error(`The relay did not start:\n${relay.output.slice(from)}`)))
      })
    },
    async kill(signal = 'SIGKILL') {
      const { child } = relay
      if (child.exitCode !== null || child.signalCode !== null) return child.exitCode
      child.kill(signal)
      return (await once(child, 'exit'))[0]
    },
    command: (commandArgs, input?) => runProgram(relay.program, commandArgs, { env, input, cwd: home }),
    /** A signed-in user, with `agent`, a token of theirs. They are stored directly, since passwords are slow by design. */
    async addUser(name, options?) {
      const config = { dataDir: env.BECKON_DATA_DIR, databaseUrl: env.BECKON_DATABASE_URL }
      const db = await openDatabase({ config, migrations, log: pino({ level: 'silent' }) })
      try {
        const { id, cookie } = await seedUser({ db, clock: systemClock }, name, options)
        const token = await seedToken({ db, clock: systemClock }, { id })
        return { ...asCookie(url, cookie), id, name, password, agent: asToken(url, token) }
      } finally {
        await db.close()
      }
    },
    async remove() {
      await relay.kill()
      rmSync(home, { recursive: true, force: true })
    },
  }
  await relay.start()
  return relay
}
