import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { launchRelay, relayProgram, runProgram } from '../support/relay-process.ts'

const relay = await launchRelay()
await relay.addUser('ada', { admin: true })
afterAll(() => relay.remove())

const backup = join(relay.home, 'backup.db')
const draftsIn = (directory) => readdirSync(directory, { recursive: true }).filter((name) => name.includes('.partial'))

/**
 * Runs a command that sends itself a signal when it is about to make this call of `node:fs`. Node's threads are busy
 * then, so that what the call leaves to them happens after the signal.
 */
function interrupted(args, { signal, before }) {
  const preload = `
    import { pbkdf2 } from 'node:crypto'
    import fs from 'node:fs'
    import { syncBuiltinESMExports } from 'node:module'
    const real = fs.${before}
    fs.${before} = (...args) => {
      for (let thread = 0; thread < 4; thread++) pbkdf2('', '', 60_000, 32, 'sha256', () => {})
      process.kill(process.pid, '${signal}')
      return real(...args)
    }
    syncBuiltinESMExports()`
  const env = { ...relay.env, NODE_OPTIONS: `--import=data:text/javascript;base64,${btoa(preload)}` }
  return runProgram(relayProgram, args, { env, cwd: relay.home })
}

test('a second relay on the same data is refused, and admin commands are not', async () => {
  const [second, list] = await Promise.all([relay.command(['serve', '--port', '0']), relay.command(['user', 'list'])])
  expect(second).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^beckon-relay: Another relay .*data[^\n]+\n$/),
  })
  expect(list.stdout).toContain('ada')
})

test('what a killed backup leaves is gone after the next one', async () => {
  await interrupted(['backup', join(relay.home, 'monday.db')], { signal: 'SIGKILL', before: 'renameSync' })
  expect(draftsIn(relay.home)).not.toEqual([])
  expect((await relay.command(['backup', backup])).status).toBe(0)
  expect(draftsIn(relay.home)).toEqual([])
})

test('a restore that is stopped or killed leaves the old data in service, and no draft once the relay is back', async () => {
  const bob = await relay.addUser('bob')
  await relay.kill('SIGKILL')
  expect((await interrupted(['restore', backup], { signal: 'SIGINT', before: 'createWriteStream' })).status).toBe(130)
  expect(draftsIn(relay.home)).toEqual([])

  await interrupted(['restore', backup], { signal: 'SIGKILL', before: 'renameSync' })
  expect(draftsIn(relay.home)).not.toEqual([])
  relay.output = ''
  await relay.start()
  expect(relay.output).not.toContain('/setup')
  expect((await bob.agent.get('/agent')).status).toBe(200)
  expect(draftsIn(relay.home)).toEqual([])
  expect(readdirSync(join(relay.env.BECKON_DATA_DIR, 'backups'))).toEqual([])
})

test('a restore says what it has carried over', async () => {
  const lin = await relay.addUser('lin')
  await relay.command(['backup', backup])
  await lin.agent.delete('/tokens/current')
  await relay.kill()
  const { stdout } = await relay.command(['restore', '-'], readFileSync(backup))
  expect(stdout).toMatch(/Carried over .*\n +- Revoked tokens: lin: /)
  expect(stdout).not.toContain('open again')
})
