import { chmodSync, chownSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import pg from 'pg'
import { expect, inject, test } from 'vitest'
import { openDatabase } from '../../apps/relay/src/db/open.ts'
import { createLog } from '../../apps/relay/src/platform/log.ts'
import { run } from '../support/deployment.ts'
import { freePort } from '../support/ports.ts'
import { startPostgres, unprivilegedUser } from '../support/postgres.ts'
import { relayProgram, runProgram } from '../support/relay-process.ts'

const secret = 'hunter2hunter2'

async function query(url, ...commands) {
  const client = new pg.Client(url)
  await client.connect()
  try {
    for (const command of commands) await client.query(command)
  } finally {
    await client.end()
  }
}

async function expectRefusal(url, words) {
  const env = { HOME: '/dev/null', BECKON_DATABASE_URL: url, BECKON_PORT: '0' }
  const { status, stderr, stdout } = await runProgram(relayProgram, ['serve'], { env, cwd: tmpdir() })
  expect(status).toBe(1)
  expect(stderr.trim().split('\n')).toEqual([expect.stringContaining(words)])
  expect(stdout + stderr).not.toContain(secret)
}

test('a wrong URL, password or permission stops the start with one line that holds no password', async ({
  onTestFinished,
}) => {
  const server = await startPostgres({ durable: false, passwordFor: 'beckon' })
  onTestFinished(() => server.remove())
  await query(server.url, `create user beckon password '${secret}'`, 'create database locked')
  await query(server.url.replace(/postgres$/, 'locked'), 'revoke all on schema public from public')
  const place = `127.0.0.1:${server.port}`

  await expectRefusal(`postgres://beckon:${secret}x@${place}/locked`, 'password authentication failed')
  await expectRefusal(`postgres://beckon:${secret}@${place}/missing`, 'CREATE DATABASE')
  await expectRefusal(`postgres://beckon:${secret}@${place}/locked`, 'OWNER TO')
  await expectRefusal(`postgres://beckon@${place}/locked`, 'password')
  await expectRefusal(`postgres://beckon:${secret}@127.0.0.1:${await freePort()}/beckon`, 'server is running')
  await expectRefusal(`postgres://beckon:${secret}/#@${place}/locked`, 'URL')
  await expectRefusal(`mysql://beckon:${secret}@${place}/locked`, 'postgres://')
})

test('a database from a newer release is refused', async () => {
  const server = inject('postgresUrl')
  const url = server.replace(/postgres$/, 'newer')
  await query(server, 'create database newer template migrated')
  await query(url, "insert into __drizzle_migrations values ('later', 9999999999999)")
  await expectRefusal(url, 'newer release')
})

test('a database that is opened for format 2 is migrated that far and no further', async ({ onTestFinished }) => {
  const server = await startPostgres({ durable: false })
  onTestFinished(() => server.remove())
  const options = { config: { databaseUrl: server.url }, migrations: 'drizzle', log: createLog({ level: 'silent' }) }
  await (await openDatabase(options, 2)).close()
  await query(server.url, 'select passkey_to_sign_in from users')
  await expect(query(server.url, 'select from machines')).rejects.toThrow('does not exist')
})

test('a certificate of a private authority is refused by naming sslrootcert, which then lets it in', async ({
  onTestFinished,
}) => {
  const directory = mkdtempSync(join(tmpdir(), 'beckon-tls-'))
  onTestFinished(() => rmSync(directory, { recursive: true }))
  const [cert, key] = ['cert.pem', 'key.pem'].map((name) => join(directory, name))
  await run('openssl', [
    ...'req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost'.split(' '),
    '-out',
    cert,
    '-keyout',
    key,
  ])
  chmodSync(directory, 0o755)
  const user = unprivilegedUser()
  if (user) chownSync(key, user.uid, user.gid)
  const server = await startPostgres({
    durable: false,
    settings: { ssl: 'on', ssl_cert_file: cert, ssl_key_file: key },
  })
  onTestFinished(() => server.remove())

  const url = `postgres://postgres@localhost:${server.port}/postgres?sslmode=require`
  const list = (BECKON_DATABASE_URL) =>
    runProgram(relayProgram, ['user', 'list'], { env: { HOME: directory, BECKON_DATABASE_URL }, cwd: directory })
  expect((await list(url)).stderr).toMatch(/^beckon-relay: .*self-signed.* add sslrootcert=/m)
  expect((await list(`${url}&sslrootcert=${cert}.gone`)).stderr).toContain('Check the path in sslrootcert')
  expect((await list(`${url}&sslrootcert=${cert}`)).status).toBe(0)
})
