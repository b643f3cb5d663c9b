import { spawn } from 'node:child_process'
import { chmodSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { ask } from '../../apps/relay/src/testing/questions.ts'
import { obtainProgram } from '../../scripts/setup/programs.js'
import { freePort } from '../support/ports.ts'
import { startPostgres, unprivilegedUser } from '../support/postgres.ts'
import { launchReplicas, via } from '../support/replicas.ts'

async function startPgBouncer(postgres) {
  const port = await freePort()
  const directory = mkdtempSync(join(tmpdir(), 'beckon-pgbouncer-'))
  chmodSync(directory, 0o755)
  const settings = `[databases]
postgres = host=127.0.0.1 port=${postgres.port} user=postgres
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
`
  writeFileSync(join(directory, 'pgbouncer.ini'), settings)
  const program = obtainProgram('pgbouncer', { apt: ['pgbouncer'] })
  const child = spawn(program, ['pgbouncer.ini'], { cwd: directory, ...unprivilegedUser() })
  onTestFinished(() => {
    child.kill('SIGKILL')
    rmSync(directory, { recursive: true })
  })
  let output = ''
  child.stderr.on('data', (text) => (output += text))
  await expect.poll(() => output).toContain('process up')
  return `postgres://postgres@127.0.0.1:${port}/postgres`
}

test("behind PgBouncer's transaction pooling an answer still crosses replicas, and the log says that it is slower", async () => {
  const postgres = await startPostgres({ durable: false })
  onTestFinished(() => postgres.remove())
  const [first, second] = await launchReplicas(await startPgBouncer(postgres))
  onTestFinished(() => Promise.all([first.remove(), second.remove()]))
  await expect.poll(() => first.output, { timeout: 60_000 }).toMatch(/LISTEN\/NOTIFY is not working.*PgBouncer.*slower/)

  const ada = await first.addUser('ada')
  const { id } = await ask(ada.agent)
  const poll = async () => (await ada.agent.get(`/questions/${id}?wait=1`)).body.answer?.text
  const polled = expect.poll(poll).toBe('Across')
  expect((await via(second, ada).post(`/questions/${id}/answer`, { text: 'Across' })).status).toBe(200)
  await polled
  // A PgBouncer that keeps no prepared statements fails the first that is used again. No caller may notice.
  const replies = await Promise.all(Array.from({ length: 20 }, () => ada.agent.post('/questions', { message: 'Hi?' })))
  expect(replies.map(({ status }) => status)).toEqual(Array(20).fill(201))
  expect((await ada.get('/questions?state=open')).body.items).toHaveLength(20)
})
