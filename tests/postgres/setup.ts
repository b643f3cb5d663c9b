import pg from 'pg'
import { openPostgres } from '../../apps/relay/src/db/postgres.ts'
import { createLog } from '../../apps/relay/src/platform/log.ts'
import { startPostgres } from '../support/postgres.ts'

/** One server for the run. Tests make their databases from its migrated template. */
export default async function setup(project) {
  const server = await startPostgres({ durable: false })
  const admin = new pg.Client(server.url)
  await admin.connect()
  await admin.query('create database migrated')
  await admin.end()
  const url = server.url.replace(/postgres$/, 'migrated')
  await (await openPostgres({ url, migrations: 'drizzle', log: createLog({ level: 'silent' }) })).close()
  project.provide('postgresUrl', server.url)
  return () => server.remove()
}
