import type { NewToken } from '@beckon/contract'
import { lt } from 'drizzle-orm'
import { type Act, recordAudit } from '../../common/audit.ts'
import { deleteSome, type OldRows, type Tx } from '../../db/index.ts'
import { accessChanged, announce } from '../../platform/announce.ts'
import { day, deleteToken, getUser, insertToken, teamOfUser } from '../accounts/index.ts'
import { callOffUpdates } from '../notify/index.ts'
import { lapseRuns } from '../runs/index.ts'

type TokenTerms = { label: string; teamId: string | null; team: string | null; expiresAt: number | null }

/** Checks what was asked for, and fills in the rest. */
export async function tokenTerms(tx: Tx, userId: string, wanted: NewToken, now: number): Promise<TokenTerms> {
  const team = wanted.team?.trim() ? await teamOfUser(tx, userId, wanted.team) : undefined
  return {
    label: wanted.label?.trim() || 'agent',
    teamId: team?.id ?? null,
    team: team?.name ?? null,
    expiresAt: wanted.expiresInDays ? now + wanted.expiresInDays * day : null,
  }
}

export async function createToken(
  tx: Tx,
  userId: string,
  { team, ...terms }: TokenTerms,
  act: Act,
): Promise<{ id: string; token: string }> {
  const user = await getUser(tx, userId)
  const made = await insertToken(tx, { ...terms, userId, now: act.now })
  await recordAudit(tx, { ...act, action: 'token.created', user: user.name, team, detail: terms.label })
  announce(tx, userId, { type: 'resync' })
  return made
}

/** False if the user has no such token. Its open questions are left for `withdrawOrphans`. */
export async function revokeToken(
  tx: Tx,
  { userId, tokenId, byItself }: { userId: string; tokenId: string; byItself?: boolean },
  act: Act,
): Promise<boolean> {
  const token = await deleteToken(tx, userId, tokenId)
  if (!token) return false
  await lapseRuns(tx, { userId, tokenId, now: act.now })
  await callOffUpdates(tx, { userId, tokenId, now: act.now })
  await recordAudit(tx, {
    ...act,
    action: byItself ? 'token.logged_out' : 'token.revoked',
    user: (await getUser(tx, userId)).name,
    detail: token.label,
  })
  accessChanged(tx, userId)
  announce(tx, userId, { type: 'resync' })
  return true
}

/** Deletes expired logins and OAuth registrations, at most `limit` rows of each table, and says how many. */
export async function pruneLogins(tx: Tx, { now, limit }: OldRows): Promise<number> {
  const { deviceRequests, oauthClients, oauthCodes } = tx.tables
  let count = 0
  for (const table of [deviceRequests, oauthClients, oauthCodes])
    count += await deleteSome(tx, table, limit, lt(table.expiresAt, now))
  return count
}
