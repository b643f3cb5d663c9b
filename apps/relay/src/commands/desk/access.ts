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
import { findTokenOwner, listAccounts, nameKey } from '../../features/accounts/index.ts'
import { OperatorError } from '../../platform/errors.ts'
import { hashSecret } from '../../platform/ids.ts'
import { type CommandDeps, withDatabase } from '../context.ts'
import { type Desk, openDesk, readOrEmpty, readRecord } from './desk.ts'
import { storedToken } from './login.ts'
import { askForPassword, canAskPerson, confirmingUsers } from './person.ts'
import { loadKept, settingsMark, usualFile } from './settings.ts'

/** Stores that a person has confirmed a change. This migrates the database. */
type Audit = () => Promise<void>

/** It does not migrate the database past an older relay, which must still work if the person gives up. */
export async function confirmUp(
  desk: Desk,
  config: RelayConfig,
  userName: string | undefined,
): Promise<Audit | undefined> {
  const kept = (await keptConfig(desk)) ?? (hasDeskMark(config) ? markedConfig(config) : undefined)
  if (!kept) return undefined
  const changes = riskyChanges(kept, config)
  if (changes.length === 0 && userName !== undefined && (await replacesUser(desk, config, userName))) {
    changes.push('--user')
  }
  return confirmChanges(kept, changes)
}

export async function confirmServing(config: RelayConfig): Promise<void> {
  if (!hasDeskMark(config)) return
  const kept = withStorageOf(config, (await keptConfig(openDesk())) ?? markedConfig(config))
  const audit = await confirmChanges(kept, riskyChanges(kept, config))
  await audit?.()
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
async function confirmChanges(kept: RelayConfig, flags: string[]): Promise<Audit | undefined> {
  if (flags.length === 0) return undefined
  const detail = flags.join(', ')
  const refusal = needsPerson(flags)
  if (!hasDatabase(kept)) {
    if (canAskPerson()) return undefined
    throw refusal
  }
  const audit: Audit = () =>
    withDatabase(kept, ({ db, clock }) =>
      db.write((tx) => recordAudit(tx, { ...commandLine, action: 'relay.changed', detail, now: clock.now() })),
    )
  return withoutUpgrade(kept, async (deps) => {
    const users = await deps.db.read(listAccounts)
    // The first set-up is still under way.
    if (users.length === 0) return undefined
    const able = confirmingUsers(users)
    const prompt = `To change ${detail}, type the password for ${able.map(({ name }) => name).join(' or ')}:`
    if (!canAskPerson() || (able.length > 0 && !(await askForPassword(deps, able, prompt)))) throw refusal
    return audit
  })
}

const hasDatabase = ({ databaseUrl, dataDir }: RelayConfig): boolean => Boolean(databaseUrl) || hasDatabaseFile(dataDir)

/** Every relay that `up` has run can open format 2. The action may use only that format's columns. */
const withoutUpgrade = <Result>(config: RelayConfig, action: (deps: CommandDeps) => Promise<Result>): Promise<Result> =>
  withDatabase(config, action, { format: 2 })

/** Opening a newer release's database fails, and must do so before that release's relay is replaced. */
export async function refuseNewerDatabase(config: RelayConfig): Promise<void> {
  if (hasDatabase(config)) await withoutUpgrade(config, async () => {})
}

/** Whether this machine's stored token is another user's. */
async function replacesUser(desk: Desk, config: RelayConfig, userName: string): Promise<boolean> {
  const token = storedToken(desk)
  if (!token || !hasDatabase(config)) return false
  const owner = await withoutUpgrade(config, ({ db }) => db.read((tx) => findTokenOwner(tx, hashSecret(token))))
  return owner !== undefined && nameKey(owner) !== nameKey(userName)
}
