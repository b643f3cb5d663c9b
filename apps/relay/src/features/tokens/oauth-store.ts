import { and, eq, gt } from 'drizzle-orm'
import type { NewRow, Row, Tx } from '../../db/index.ts'

export type Grant = Row<'oauthGrants'> & { userId: string; usable: boolean }
export type Code = Row<'oauthCodes'> & { userId: string; team: string | null }

export async function insertClient({ orm, tables }: Tx, client: NewRow<'oauthClients'>): Promise<void> {
  await orm.insert(tables.oauthClients).values(client)
}

export async function findClient(
  { orm, tables: { oauthClients } }: Tx,
  id: string,
  now: number,
): Promise<Row<'oauthClients'> | undefined> {
  const [row] = await orm
    .select()
    .from(oauthClients)
    .where(and(eq(oauthClients.id, id), gt(oauthClients.expiresAt, now)))
  return row
}

export async function keepClient({ orm, tables: { oauthClients } }: Tx, id: string, expiresAt: number): Promise<void> {
  await orm.update(oauthClients).set({ expiresAt }).where(eq(oauthClients.id, id))
}

export async function insertCode({ orm, tables }: Tx, code: NewRow<'oauthCodes'>): Promise<void> {
  await orm.insert(tables.oauthCodes).values(code)
}

export async function findCode(
  { orm, tables: { oauthCodes, sessions, names } }: Tx,
  secretHash: string,
  now: number,
): Promise<Code | undefined> {
  const [row] = await orm
    .select({ code: oauthCodes, userId: sessions.userId, team: names.name })
    .from(oauthCodes)
    .innerJoin(sessions, eq(sessions.id, oauthCodes.sessionId))
    .leftJoin(names, eq(names.id, oauthCodes.teamId))
    .where(and(eq(oauthCodes.secretHash, secretHash), gt(oauthCodes.expiresAt, now)))
  return row && { ...row.code, userId: row.userId, team: row.team }
}

/** True for one caller only. */
export async function takeCode({ orm, tables: { oauthCodes } }: Tx, id: string): Promise<boolean> {
  return (await orm.delete(oauthCodes).where(eq(oauthCodes.id, id)).returning()).length > 0
}

export async function insertGrant({ orm, tables }: Tx, grant: NewRow<'oauthGrants'>): Promise<void> {
  await orm.insert(tables.oauthGrants).values(grant)
}

export async function findGrant(
  { orm, tables: { oauthGrants, tokens, users, signOns } }: Tx,
  { by, hash, now }: { by: 'accessHash' | 'familyHash'; hash: string; now: number },
): Promise<Grant | undefined> {
  const [row] = await orm
    .select({
      grant: oauthGrants,
      userId: users.id,
      disabledAt: users.disabledAt,
      refusedAt: signOns.refusedAt,
      expiresAt: tokens.expiresAt,
    })
    .from(oauthGrants)
    .innerJoin(tokens, eq(tokens.id, oauthGrants.tokenId))
    .innerJoin(users, eq(users.id, tokens.userId))
    .leftJoin(signOns, eq(signOns.identity, users.identity))
    .where(eq(oauthGrants[by], hash))
  if (!row) return undefined
  const usable = row.disabledAt === null && row.refusedAt === null && (row.expiresAt ?? Infinity) > now
  return { ...row.grant, userId: row.userId, usable }
}

/** True for one caller only, of all who hold the same refresh token. */
export async function rotateGrant(
  { orm, tables: { oauthGrants } }: Tx,
  { tokenId, refreshHash }: Grant,
  next: Pick<Grant, 'accessHash' | 'refreshHash' | 'issuedAt'>,
): Promise<boolean> {
  const same = and(eq(oauthGrants.tokenId, tokenId), eq(oauthGrants.refreshHash, refreshHash))
  return (await orm.update(oauthGrants).set(next).where(same).returning()).length > 0
}
