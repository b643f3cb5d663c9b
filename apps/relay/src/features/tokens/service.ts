import type { NewToken } from '@beckon/contract'
import type { Tx } from '../../db/index.ts'
import { announce } from '../../platform/announce.ts'
import { type Act, recordAudit } from '../audit/index.ts'
import { day, getUser, insertToken, teamOfUser } from '../users/index.ts'

export type TokenTerms = { label: string; teamId: string | null; team: string | null; expiresAt: number | null }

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
