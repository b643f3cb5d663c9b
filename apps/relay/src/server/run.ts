import { existsSync } from 'node:fs'
import { type NetworkInterfaceInfo, networkInterfaces } from 'node:os'
import { createApp } from '../app.ts'
import type { LoadedConfig, RelayConfig } from '../config/index.ts'
import { writeStarterFile } from '../config/write-file.ts'
import { openDatabase } from '../db/open.ts'
import { issueSetupPath } from '../features/accounts/index.ts'
import { systemClock as clock } from '../platform/clock.ts'
import { type Log, openLog } from '../platform/log.ts'
import { createOutbound } from '../platform/outbound.ts'
import type { Assets } from '../platform/platform.ts'
import { greeting } from './greeting.ts'
import { listen } from './http-server.ts'

const requestGraceMs = 3_000
/** Inside the ten seconds that Docker allows. A delivery that is cut off here is made again after the restart. */
const stopDeadlineMs = 5_000

export type BuiltFiles = { migrations: string; assets: Assets }

export type Serving = { config: RelayConfig; setupPath: string | null; stop(): Promise<void> }

/** Serves until a signal comes or `meanwhile` says to stop, and resolves once everything is stored. */
export async function runRelay(
  loaded: LoadedConfig,
  files: BuiltFiles,
  meanwhile?: (serving: Serving) => Promise<'stop' | 'serve'>,
): Promise<void> {
  const signal = nextStopSignal()
  const log = await openLog(loaded.config)
  // A start may wait long for another process's migration, and has acknowledged nothing yet.
  const serving = await Promise.race([start(loaded, files, log), signal.then(() => undefined)])
  const handingOver = serving && meanwhile && (await Promise.race([meanwhile(serving), signal])) === 'stop'
  if (!handingOver) log.info({ signal: await signal }, 'stopping')
  await Promise.race([serving?.stop(), new Promise<void>((resolve) => clock.after(stopDeadlineMs, resolve))])
  if (!handingOver) log.info('stopped')
}

async function start(
  { config: wanted, file }: LoadedConfig,
  { migrations, assets }: BuiltFiles,
  log: Log,
): Promise<Serving> {
  // The port comes first: a second relay, perhaps a newer one, must fail before it migrates the first one's data.
  const server = await listen(wanted)
  const config = { ...wanted, port: server.port }
  // Replicas share PostgreSQL by design.
  const sole = config.databaseUrl ? undefined : (await import('../db/sqlite.ts')).becomeSoleRelay(config.dataDir)
  const db = await openDatabase({ config, log, migrations })
  const outbound = createOutbound({ allow: config.outboundAllow, proxy: config.outboundProxy })
  const app = await createApp({ config, db, clock, log, outbound, assets })
  const setupPath = await issueSetupPath({ db, clock, config })
  const configFile = file.exists || tryWritingStarterFile(file.path, log) ? file.path : null
  server.serve(app.listener)
  process.on('unhandledRejection', (err) => log.error({ err }, 'a task failed and nothing waited for it'))
  process.stdout.write(await greeting({ config, configFile, setupPath, interfaces: reachableInterfaces() }))

  async function stop(): Promise<void> {
    await Promise.all([server.close(requestGraceMs), app.stop()])
    await db.close()
    sole?.release()
  }
  return { config, setupPath, stop }
}

/** Later signals are ignored: Ctrl+C under `npm start` sends two, and stopping has a deadline anyway. */
function nextStopSignal(): Promise<NodeJS.Signals> {
  return new Promise((resolve) => {
    for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, resolve)
  })
}

function tryWritingStarterFile(path: string, log: Log): boolean {
  try {
    writeStarterFile(path)
    return true
  } catch (err) {
    log.debug({ err }, 'wrote no starter file of settings')
    return false
  }
}

/** A container's own addresses mean nothing to a phone. */
function reachableInterfaces(): NetworkInterfaceInfo[] {
  if (['/.dockerenv', '/run/.containerenv'].some((marker) => existsSync(marker))) return []
  try {
    return Object.entries(networkInterfaces()).flatMap(([name, all = []]) =>
      /^(docker|br-|veth)/.test(name) ? [] : all,
    )
  } catch {
    // A sandbox may forbid the listing, and it only serves the QR code.
    return []
  }
}
