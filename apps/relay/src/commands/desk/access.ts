// Agents can run `up` and `serve`. So a change to a desk's settings, or to whom its agents ask, needs a person.
import { existsSync } from 'node:fs'
import { isDeepStrictEqual } from 'node:util'
import { commandLine, recordAudit } from '../../common/audit.ts'
import {
  defaultConfig,
  type NamedSetting,
  type RelayConfig,
  type SettingName,
  settingList,
} from '../../config/index.ts'
import { hasDatabaseFile, hasDeskMark } from '../../db/data-directory.ts'
import { listUsers } from '../../features/accounts/index.ts'
import { OperatorError } from '../../platform/errors.ts'
import { withDatabase } from '../context.ts'
import { type Desk, openDesk, readOrEmpty, readRecord } from './desk.ts'
import { readLoginState } from './login.ts'
import { askForPassword, canAskPerson, confirmingUsers } from './person.ts'
import { loadKept, localUrl, settingsMark, usualFile } from './settings.ts'

type UpOptions = { userName: string | undefined; runsOlder: boolean }

export async function confirmUp(desk: Desk, config: RelayConfig, { userName, runsOlder }: UpOptions): Promise<void> {
  const kept = (await keptConfig(desk)) ?? (hasDeskMark(config) ? markedConfig(config) : undefined)
  if (!kept) return
  const changes = riskyChanges(kept, config)
  // Looking for an admin would migrate the database under an older relay, which could then not start again.
  if (changes.length > 0 && runsOlder && !canAskPerson()) throw needsPerson(changes)
  if (changes.length === 0 && userName !== undefined) {
    const { replacesUser } = await readLoginState(desk, { config, url: localUrl(config), userName })
    if (replacesUser) changes.push('--user')
  }
  await confirmChanges(kept, changes)
}

export async function confirmServing(config: RelayConfig): Promise<void> {
  if (!hasDeskMark(config)) return
  const kept = withStorageOf(config, (await keptConfig(openDesk())) ?? markedConfig(config))
  await confirmChanges(kept, riskyChanges(kept, config))
}

const withStorageOf = ({ dataDir, databaseUrl }: RelayConfig, others: RelayConfig): RelayConfig => ({
  ...others,
  dataDir,
  databaseUrl,
})

/** For a desk's data whose file of settings is not known, such as one that was named with --config before `down`. */
function markedConfig(config: RelayConfig): RelayConfig {
  const { file, hash } = settingsMark(config)
  return readOrEmpty(file).toString() === hash ? config : withStorageOf(config, defaultConfig)
}

/** The settings that `up` last stored, also after `down`. */
async function keptConfig(desk: Desk): Promise<RelayConfig | undefined> {
  const record = readRecord(desk)
  const file = [record?.config, usualFile(desk)].find((path) => path && existsSync(path))
  const config = file ? (await loadKept(desk, file)).config : undefined
  return config && (record || hasDeskMark(config)) ? config : undefined
}

/** The flags of the changes that could let someone in, send something elsewhere, or delete something. */
export function riskyChanges(kept: RelayConfig, config: RelayConfig): string[] {
  return settingList
    .filter(({ name }) => !isDeepStrictEqual(kept[name], config[name]))
    .filter((setting) => !isHarmless(setting, kept, config))
    .map(({ flag }) => flag)
}

const alwaysHarmless: SettingName[] = ['port', 'openBrowser', 'logLevel', 'logFormat']

/** It names the harmless changes, so that a new setting needs a person until it is added here. */
function isHarmless({ name, group }: NamedSetting, kept: RelayConfig, config: RelayConfig): boolean {
  // 0 days is the longest time.
  if (group === 'Retention') return (Number(config[name]) || Infinity) > (Number(kept[name]) || Infinity)
  return name === 'quotas' ? config.quotas : alwaysHarmless.includes(name)
}

const needsPerson = (flags: string[]): OperatorError =>
  new OperatorError(
    `Changing ${flags.join(', ')} needs a person, since agents share this relay's computer. Nothing was changed. ` +
      "Run it yourself in a terminal, and type an admin's password.",
  )

/** Where no admin's password can be checked, a terminal is enough, as it is for a reset. */
async function confirmChanges(kept: RelayConfig, flags: string[]): Promise<void> {
  if (flags.length === 0) return
  const detail = flags.join(', ')
  const refusal = needsPerson(flags)
  if (!kept.databaseUrl && !hasDatabaseFile(kept.dataDir)) {
    if (canAskPerson()) return
    throw refusal
  }
  await withDatabase(kept, async (deps) => {
    const users = await deps.db.read((tx) => listUsers(tx))
    // The first set-up is still under way.
    if (users.length === 0) return
    const able = confirmingUsers(users)
    const prompt = `To change ${detail}, type the password for ${able.map(({ name }) => name).join(' or ')}:`
    if (!canAskPerson() || (able.length > 0 && !(await askForPassword(deps, able, prompt)))) throw refusal
    await deps.db.write((tx) =>
      recordAudit(tx, { ...commandLine, action: 'relay.changed', detail, now: deps.clock.now() }),
    )
  })
}
