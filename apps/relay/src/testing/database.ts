import { randomUUID } from 'node:crypto'
import { existsSync, mkdtempSync, rmSync, statfsSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import pg from 'pg'
import { inject, onTestFinished } from 'vitest'

const freeBytes = ({ bavail, bsize }) => bavail * bsize
/** Flushing each commit to a disk is a quarter of these tests' time. A container's /dev/shm is often too small. */
const scratch = existsSync('/dev/shm') && freeBytes(statfsSync('/dev/shm')) > 2 ** 30 ? '/dev/shm' : tmpdir()

/** Settings for an empty database of this test's own: PostgreSQL under `npm run test:postgres`, else SQLite. */
export async function createTestStorage() {
  const dataDir = mkdtempSync(join(scratch, 'beckon-test-'))
  onTestFinished(() => rmSync(dataDir, { recursive: true, force: true }))
  const server = inject('postgresUrl')
  if (!server) return { dataDir, databaseUrl: null }

  const name = `test_${randomUUID().replaceAll('-', '')}`
  await administer(server, `create database ${name} template migrated`)
  onTestFinished(() => administer(server, `drop database ${name} with (force)`))
  return { dataDir, databaseUrl: server.replace(/postgres$/, name) }
}

async function administer(url, command) {
  const client = new pg.Client(url)
  await client.connect()
  await client.query(command).finally(() => client.end())
}
