import { once } from 'node:events'
import { createServer } from 'node:http'
import { pino } from 'pino'
import { onTestFinished } from 'vitest'
import { apiCaller, asCookie, asToken } from '../../../../tests/support/api.ts'
import { type App, createApp } from '../app.ts'
import { defaultConfig } from '../config/index.ts'
import { openDatabase } from '../db/open.ts'
import { createOutbound } from '../platform/outbound.ts'
import { seedTeam, seedToken, seedUser } from './accounts.ts'
import { createTestClock } from './clock.ts'
import { createTestStorage } from './database.ts'

/** A fresh relay in this process, with a real database and real HTTP on loopback. It stops when the test ends. */
export async function startRelay({ config: overrides = {}, clock = createTestClock(), outbound = undefined } = {}) {
  const config = { ...defaultConfig, outboundAllow: ['127.0.0.1'], ...(await createTestStorage()), ...overrides }
  const logs = []
  const log = pino({ level: 'debug' }, { write: (line) => logs.push(JSON.parse(line)) })
  const assets = { web: 'dist/web', agentPackage: 'dist/cli/beckon.tgz' }

  let app: App
  const server = createServer((request, response) => app.listener(request, response)).listen(0, '127.0.0.1')
  await once(server, 'listening')
  config.port = server.address().port
  const url = `http://127.0.0.1:${config.port}`

  async function start() {
    relay.db = await openDatabase({ config, migrations: 'drizzle', log })
    const client = outbound ?? createOutbound({ allow: config.outboundAllow })
    app = await createApp({ config, db: relay.db, clock, log, outbound: client, assets })
  }
  async function stop() {
    await app.stop()
    await relay.db.close()
  }

  const relay = {
    url,
    config,
    clock,
    logs,
    db: undefined,
    routes: () => app.routes,
    anyone: apiCaller(url),
    /** A signed-in user, with `agent`, a token of theirs. */
    async addUser(name, options?) {
      const { id, cookie, password } = await seedUser(relay, name, options)
      return { ...asCookie(url, cookie), id, name, password, agent: await relay.addToken({ id }) }
    },
    addToken: async (user, options?) => asToken(url, await seedToken(relay, user, options)),
    /** The first member owns it. */
    addTeam: (name, members) => seedTeam(relay, name, members),
    /** Stops and starts on the same data and port, forgetting all that was in memory. */
    async restart(meanwhile = undefined) {
      await stop()
      const result = await meanwhile?.()
      await start()
      return result
    },
  }
  await start()
  onTestFinished(async () => {
    server.close()
    await app.stop()
    server.closeAllConnections()
    await relay.db.close()
  })
  return relay
}
