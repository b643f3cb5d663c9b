// Agents can run `up` and `serve`. So a change to who may sign in to a desk, or to whom its agents ask, needs a person.
import { existsSync } from 'node:fs'
import { commandLine, recordAudit } from '../../common/audit.ts'
import { type RelayConfig, type SettingName, settingList } from '../../config/index.ts'
import { hasDatabaseFile, hasDeskMark } from '../../db/data-directory.ts'
import { listUsers } from '../../features/accounts/index.ts'
import { OperatorError } from '../../platform/errors.ts'
import { withDatabase } from '../context.ts'
import { type Desk, openDesk, readRecord } from './desk.ts'
import { readLoginState } from './login.ts'
import { askForPassword, canAskPerson, confirmingUsers } from './person.ts'
import { loadKept, localUrl, usualFile } from './settings.ts'

const signOn: SettingName[] = ['oidcIssuer', 'oidcClientId', 'oidcSignUp']
/** Other data has other users, or prints a set-up link that makes one. */
const storage: SettingName[] = ['dataDir', 'databaseUrl']

export async function confirmUp(desk: Desk, config: RelayConfig, userName: string | undefined): Promise<void> {
  const kept = await keptConfig(desk)
  if (!kept) return
  const changes = differences(kept, config, [...signOn, ...storage])
  if (changes.length === 0 && userName !== undefined) {
    const { replacesUser } = await readLoginState(desk, { config, url: localUrl(config), userName })
    if (replacesUser) changes.push('--user')
  }
  await confirmChanges(kept, changes)
}

export async function confirmServing(config: RelayConfig): Promise<void> {
  if (!config.oidcIssuer || !hasDeskMark(config)) return
  const kept = await keptConfig(openDesk())
  await confirmChanges(config, differences(kept, config, signOn))
}

/** The settings that `up` last stored, also after `down`. */
async function keptConfig(desk: Desk): Promise<RelayConfig | undefined> {
  const record = readRecord(desk)
  const file = [record?.config, usualFile(desk)].find((path) => path && existsSync(path))
  const config = file ? (await loadKept(desk, file)).config : undefined
  return config && (record || hasDeskMark(config)) ? config : undefined
}

function differences(kept: RelayConfig | undefined, config: RelayConfig, names: SettingName[]): string[] {
  return settingList.filter(({ name }) => names.includes(name) && kept?.[name] !== config[name]).map(({ flag }) => flag)
}

/** Where no admin's password can be checked, a terminal is enough, as it is for a reset. */
async function confirmChanges(kept: RelayConfig, flags: string[]): Promise<void> {
  if (flags.length === 0) return
  const detail = flags.join(', ')
  const refusal = new OperatorError(
    `Changing ${detail} needs a person, since agents share this relay's computer. Nothing was changed. ` +
      "Run it yourself in a terminal, and type an admin's password.",
  )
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
