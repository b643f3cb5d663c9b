import { hostname } from 'node:os'
import { waitUntil } from '@beckon/client/processes'
import { limits } from '@beckon/contract'
import * as z from 'zod'
import { commandLine } from '../../common/audit.ts'
import type { RelayConfig } from '../../config/index.ts'
import { hasDatabaseFile, hasDeskMark } from '../../db/data-directory.ts'
import type { Tx } from '../../db/index.ts'
import { findToken, issueSetupPath, listUsers, type UserRow } from '../../features/accounts/index.ts'
import { createToken, tokenTerms } from '../../features/tokens/index.ts'
import { OperatorError } from '../../platform/errors.ts'
import { hashSecret } from '../../platform/ids.ts'
import { namedUser, withDatabase } from '../context.ts'
import { type Change, type Desk, readJson, readOrEmpty, shortPath, writeWhole } from './desk.ts'
import { atTerminal, openInBrowser } from './person.ts'

type Target = { config: RelayConfig; url: string; userName: string | undefined }

/** The file that `beckon login` writes. */
const StoredLogin = z.object({ url: z.string(), token: z.string() })

/** Whom this machine's agents will ask, and the stored token if it is already theirs. No user if there is none yet. */
type LoginState = { user?: UserRow; token?: string }

export const storedToken = (desk: Desk): string | undefined => readJson(desk.paths.login, StoredLogin)?.token

export async function readLoginState(desk: Desk, { config, userName }: Target): Promise<LoginState> {
  if (!config.databaseUrl && !hasDatabaseFile(config.dataDir)) return {}
  const token = storedToken(desk)
  return withDatabase(config, ({ db, clock }) =>
    db.read(async (tx) => {
      const found = token ? await findToken(tx, { secretHash: hashSecret(token) }) : undefined
      const user = await chooseUser(tx, userName, found?.userId)
      const good = user && found?.userId === user.id && (found.expiresAt ?? Infinity) > clock.now()
      return { user, token: good ? token : undefined }
    }),
  )
}

async function chooseUser(tx: Tx, name?: string, loggedInId?: string): Promise<UserRow | undefined> {
  const users = (await listUsers(tx)).filter(({ disabledAt }) => disabledAt === null)
  if (users.length === 0) return undefined
  if (name !== undefined) {
    const user = await namedUser(tx, name)
    if (user.disabledAt !== null) throw new OperatorError(`${user.name} is disabled. Enable them in the app first.`)
    return user
  }
  const user = users.length === 1 ? users[0] : users.find(({ id }) => id === loggedInId)
  if (user) return user
  throw new OperatorError('This relay has several users. Say with --user NAME whom the agents here should ask.')
}

/** With no `state`, which is before the database can be read, it tells only what the stored login shows. */
export function planLogin(desk: Desk, target: Target, state: LoginState | undefined): Change | undefined {
  const stored = readJson(desk.paths.login, StoredLogin)
  if (stored?.url === target.url && (!state || state.token)) return undefined
  const as = state?.user ? ` as ${state.user.name}` : ''
  const kept = shortPath(desk, earlierLoginFile(desk))
  const replaces = stored && stored.url !== target.url && !state?.token
  return {
    summary: `Log this machine in${as}${replaces ? `. Its login to ${stored.url} moves to ${kept}` : ''}`,
    make: () => logIn(desk, target),
  }
}

function earlierLoginFile({ paths }: Desk): string {
  return paths.login.replace(/json$/, 'earlier.json')
}

async function logIn(desk: Desk, target: Target): Promise<void> {
  const { config, url } = target
  let state = await readLoginState(desk, target)
  if (!state.user) {
    await waitForFirstUser(desk, target)
    state = await readLoginState(desk, target)
  }
  const { user } = state
  if (!user) throw new OperatorError('This relay has no user. Add one with `beckon-relay user add`.')
  const stored = readJson(desk.paths.login, StoredLogin)
  if (stored && stored.url !== url && !state.token) writeWhole(earlierLoginFile(desk), readOrEmpty(desk.paths.login))
  const { token } = state.token
    ? state
    : await withDatabase(config, ({ db, clock }) =>
        db.write(async (tx) => {
          const now = clock.now()
          const terms = await tokenTerms(tx, user.id, { label: hostname().slice(0, limits.label) }, now)
          return createToken(tx, user.id, terms, { ...commandLine, now })
        }),
      )
  writeWhole(desk.paths.login, `${JSON.stringify({ url, token }, null, 2)}\n`)
}

async function waitForFirstUser(desk: Desk, { config, url }: Target): Promise<void> {
  const path = await withDatabase(config, issueSetupPath)
  // Someone has just made the first user in another way.
  if (!path) return
  const link = url + path
  console.log(`\nChoose your name and password at this link. It works once.\n\n  ${link}\n`)
  if (!atTerminal())
    throw new OperatorError('The relay has no user yet. Open that link, and run `beckon-relay up` again.')
  await openInBrowser(desk, link)
  await untilSetUp(config)
}

export async function untilSetUp(config: RelayConfig): Promise<void> {
  const anyUser = hasDeskMark(config)
  await withDatabase(config, ({ db }) =>
    waitUntil(async () => (await db.read((tx) => listUsers(tx))).some(({ admin }) => admin || anyUser), Infinity, 250),
  )
}
