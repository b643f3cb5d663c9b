import { existsSync } from 'node:fs'
import { isIPv6 } from 'node:net'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import {
  defaultConfig,
  type LoadedConfig,
  loadConfig,
  type RelayConfig,
  settingList,
  userDirectories,
} from '../../config/index.ts'
import { editConfigFile } from '../../config/write-file.ts'
import { OperatorError } from '../../platform/errors.ts'
import { hashSecret } from '../../platform/ids.ts'
import { showValue } from '../config.ts'
import { type Change, type Desk, type DeskRecord, readRecord, shortPath } from './desk.ts'

export type DeskSettings = { config: RelayConfig; file: string; url: string; change: Change | undefined }

/** The address at which this machine reaches its own relay. */
export function localUrl({ host, port }: Pick<RelayConfig, 'host' | 'port'>): string {
  const address = host === '0.0.0.0' || host === '::' ? '127.0.0.1' : host
  return new URL(`http://${isIPv6(address) ? `[${address.replace(/%.*/, '')}]` : address}:${port}`).origin
}

/** The kept relay takes its settings from the file alone, so it is the same whoever starts it. */
export function loadKept(desk: Desk, file: string): Promise<LoadedConfig> {
  return loadConfig({ config: file }, { ...desk, variables: {} })
}

/** Agents know the relay by the address that it had when `up` last ran. */
export function refuseMoved(config: RelayConfig, { url }: DeskRecord): void {
  if (localUrl(config) === url) return
  throw new OperatorError(`The relay's settings now name ${localUrl(config)}. Run \`beckon-relay up\` again.`)
}

/** The file of settings that is used when none is named. */
export const usualFile = (desk: Desk): string => join(userDirectories(desk).config, 'config.jsonc')

/** What `up` leaves of its settings in the data directory. Unlike the record, it outlasts `down`. */
export function settingsMark(config: RelayConfig): { file: string; hash: string } {
  return { file: join(config.dataDir, 'settings-of-up'), hash: hashSecret(JSON.stringify(config)) }
}

/** At login there are no flags, variables or clone, so whatever those give now is stored in one lasting file. */
export async function planSettings(desk: Desk, flags: Record<string, unknown>): Promise<DeskSettings> {
  const recorded = readRecord(desk)?.config
  const named = flags.config ?? (desk.variables.BECKON_CONFIG || (recorded && existsSync(recorded) && recorded))
  const given = await loadConfig({ ...flags, config: named || undefined }, desk)
  const path = named ? given.file.path : usualFile(desk)
  const file = { path, exists: existsSync(path) }
  const stored = file.exists ? await loadKept(desk, path) : undefined

  const config = { ...(stored?.config ?? defaultConfig) }
  const changed = settingList.filter(({ name }) => {
    // Its default depends on variables.
    if (name === 'dataDir' && !stored?.sources.has(name)) return true
    return given.sources.has(name) && !isDeepStrictEqual(given.config[name], config[name])
  })
  for (const { name } of changed) Object.assign(config, { [name]: given.config[name] })
  if (config.port === 0) throw new OperatorError('Agents must find the relay again, so give --port a number above 0.')

  const shown = changed.map(({ name, key, secret }) =>
    secret ? key : `${key} = ${shortPath(desk, showValue(config[name]))}`,
  )
  const change = {
    summary: `Set ${shown.join(', ')} in ${shortPath(desk, path)}`,
    make: () => editConfigFile(file, Object.fromEntries(changed.map(({ name, key }) => [key, config[name]]))),
  }
  return { config, file: path, url: localUrl(config), change: changed.length > 0 ? change : undefined }
}
