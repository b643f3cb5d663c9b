import type { Me, Session } from '@beckon/contract'
import { newUserSettings } from '@beckon/contract'
import { type Act, recordAudit } from '../../common/audit.ts'
import { writeSettings } from '../../common/settings.ts'
import type { Tx } from '../../db/index.ts'
import { accessChanged, announce } from '../../platform/announce.ts'
import type { UserCaller } from '../../platform/caller.ts'
import { notFound, RelayError } from '../../platform/errors.ts'
import { deleteCodes, insertCode } from './codes.ts'
import { lifetimes } from './lifetimes.ts'
import { deletePasskeys } from './passkeys-store.ts'
import { deleteSessions, listSessions, markChannelsSignedOut } from './sessions-store.ts'
import { hasTokens } from './tokens-store.ts'
import { findUser, insertUser, lockAdmins, nameKey, teamsOfUser, type UserRow, updateUser } from './users-store.ts'

export async function getUser(tx: Tx, id: string): Promise<UserRow> {
  const user = await findUser(tx, id)
  if (!user) throw notFound('user')
  return user
}

export async function readMe(tx: Tx, userId: string, now: number): Promise<Me> {
  const { name, admin, resets, passkeyToApprove, formerIdentity } = await getUser(tx, userId)
  return {
    id: userId,
    name,
    admin,
    teams: await teamsOfUser(tx, userId),
    hasTokens: await hasTokens(tx, userId),
    passkeyToApprove: passkeyToApprove ?? false,
    resets: recentResets(resets, now).map(({ at, by }) => ({ at, by })),
    signOnUnlinked: formerIdentity ? true : undefined,
  }
}

function recentResets(resets: UserRow['resets'], now: number): NonNullable<UserRow['resets']> {
  return resets?.filter(({ at }) => at > now - lifetimes.resetNotice) ?? []
}

export async function createUser(
  tx: Tx,
  user: { name: string; passwordHash: string | null; admin: boolean },
  act: Act & { tell?: string },
): Promise<string> {
  const id = await insertUser(tx, { ...user, now: act.now })
  await writeSettings(tx, id, newUserSettings)
  await recordAudit(tx, { ...act, action: 'user.created', user: user.name, detail: user.admin ? 'admin' : null })
  return id
}

export async function teamOfUser(tx: Tx, userId: string, name: string): Promise<Me['teams'][number]> {
  const teams = await teamsOfUser(tx, userId)
  const team = teams.find((each) => nameKey(each.name) === nameKey(name))
  if (team) return team
  const valid =
    teams.length > 0 ? `Their teams are: ${teams.map((each) => each.name).join(', ')}.` : 'They must join it first.'
  throw new RelayError('unknown_recipient', `The user is in no team called "${name}". ${valid}`)
}

/** Call it before a user is disabled, deleted or made a member. It holds off all other such changes until the commit. */
export async function refuseLastAdmin(tx: Tx, userId: string): Promise<void> {
  const admins = await lockAdmins(tx)
  if (admins.length === 1 && admins[0] === userId) {
    throw new RelayError('last_admin', "This is the relay's last admin. Make another user an admin first.")
  }
}

/**
 * A browser may be signed out because its phone is lost. Any of the user's channels may reach that phone, so none may
 * answer any more.
 */
export async function turnAnsweringOff(tx: Tx, userId: string, now: number): Promise<void> {
  await updateUser(tx, userId, { linksRevokedAt: now })
  await markChannelsSignedOut(tx, userId)
  announce(tx, userId, { type: 'channels' })
}

/** Ends every way into the account but its password, passkeys and tokens: browsers, channels and one-time links. */
export async function signOutEverywhere(
  tx: Tx,
  userId: string,
  { now, except }: { now: number; except?: string },
): Promise<void> {
  await turnAnsweringOff(tx, userId, now)
  await deleteSessions(tx, { userId, except })
  await deleteCodes(tx, { userId, kind: 'pairing' })
  await deleteCodes(tx, { userId, kind: 'reset' })
  accessChanged(tx, userId)
  announce(tx, userId, { type: 'resync' })
}

/** Replaces or voids a password without knowing it. The user is told, since whoever does this can enter the account. */
export async function resetPassword(tx: Tx, user: UserRow, passwordHash: string | null, act: Act): Promise<void> {
  // Only each admin's latest reset is listed, so repeating one cannot push another admin's off the list.
  const others = recentResets(user.resets, act.now).filter(({ by, byId }) => by !== act.actor || byId !== act.actorId)
  // Whoever knew the old password could have linked a sign-on or added a passkey of their own.
  await tx.lock(`passkeys ${user.id}`)
  const removed = await deletePasskeys(tx, { userId: user.id })
  const resets = [{ at: act.now, by: act.actor, byId: act.actorId }, ...others]
  const unlinked = { identity: null, formerIdentity: user.identity ?? user.formerIdentity }
  await updateUser(tx, user.id, { passwordHash, ...unlinked, passkeyToSignIn: null, passkeyToApprove: null, resets })
  await recordAudit(tx, {
    ...act,
    action: 'password.reset',
    user: user.name,
    detail: user.identity && 'sign-on unlinked',
  })
  await signOutEverywhere(tx, user.id, { now: act.now })
  for (const { name } of removed)
    await recordAudit(tx, { ...act, action: 'passkey.removed', user: user.name, detail: name })
}

export async function issueResetPath(tx: Tx, user: UserRow, act: Act): Promise<{ path: string; expiresAt: number }> {
  if (user.disabledAt !== null) throw new RelayError('conflict', `${user.name} is disabled. Enable them first.`)
  await resetPassword(tx, user, null, act)
  const expiresAt = act.now + lifetimes.reset
  const { code } = await insertCode(tx, { kind: 'reset', userId: user.id, expiresAt, now: act.now })
  return { path: `/reset#${code}`, expiresAt }
}

export async function viewSessions(tx: Tx, caller: UserCaller, now: number): Promise<Session[]> {
  const rows = await listSessions(tx, caller.userId, now)
  return rows.map(({ id, label, address, createdAt, lastUsedAt }) => {
    return { id, label, address, current: id === caller.sessionId, createdAt, lastUsedAt }
  })
}
