import type { Token } from '@beckon/contract'
import { and, desc, eq, isNull, lt, or, sql } from 'drizzle-orm'
import { type Row, statement, type Tx } from '../../db/index.ts'
import { hashSecret, newId, newSecret } from '../../platform/ids.ts'
import { lifetimes } from './lifetimes.ts'

/** What an OAuth access token begins with. */
export const accessPrefix = 'bko_'

type TokenValues = {
  userId: string
  label: string
  teamId: string | null
  expiresAt?: number | null
  now: number
}

export async function insertToken(
  { orm, tables: { tokens } }: Tx,
  { now, ...values }: TokenValues,
): Promise<{ id: string; token: string }> {
  const made = { id: newId(now), token: newSecret('bk_') }
  await orm.insert(tokens).values({ ...values, id: made.id, secretHash: hashSecret(made.token), createdAt: now })
  return made
}

const tokenBy = (column: 'id' | 'secretHash') =>
  statement(({ orm, tables: { tokens, users, names, signOns } }) =>
    orm
      .select({
        tokenId: tokens.id,
        tokenLabel: tokens.label,
        teamId: tokens.teamId,
        userId: tokens.userId,
        name: names.name,
        disabledAt: users.disabledAt,
        refusedAt: signOns.refusedAt,
        expiresAt: tokens.expiresAt,
        lastUsedAt: tokens.lastUsedAt,
        agentVersion: tokens.agentVersion,
      })
      .from(tokens)
      .innerJoin(users, eq(users.id, tokens.userId))
      .innerJoin(names, eq(names.id, tokens.userId))
      .leftJoin(signOns, eq(signOns.identity, users.identity))
      .where(eq(tokens[column], sql.placeholder('key'))),
  )
const [byHash, byId] = [tokenBy('secretHash'), tokenBy('id')]

export async function findToken(tx: Tx, by: { id: string } | { secretHash: string }) {
  const [token] = await ('id' in by ? tx.run(byId, { key: by.id }) : tx.run(byHash, { key: by.secretHash }))
  return token
}

/** The name of the token's user. `up` calls this before it migrates, so it reads only the columns of format 2. */
export async function findTokenOwner(
  { orm, tables: { tokens, names } }: Tx,
  secretHash: string,
): Promise<string | undefined> {
  const [owner] = await orm
    .select({ name: names.name })
    .from(tokens)
    .innerJoin(names, eq(names.id, tokens.userId))
    .where(eq(tokens.secretHash, secretHash))
  return owner?.name
}

export async function touchToken({ orm, tables: { tokens } }: Tx, id: string, now: number): Promise<void> {
  const stale = or(isNull(tokens.lastUsedAt), lt(tokens.lastUsedAt, now - lifetimes.lastUse))
  await orm
    .update(tokens)
    .set({ lastUsedAt: now })
    .where(and(eq(tokens.id, id), stale))
}

export async function setAgentVersion(
  { orm, tables: { tokens } }: Tx,
  id: string,
  agentVersion: string,
): Promise<void> {
  await orm.update(tokens).set({ agentVersion }).where(eq(tokens.id, id))
}

export async function listTokens({ orm, tables: { tokens, names } }: Tx, userId: string): Promise<Token[]> {
  const { id, label, createdAt, lastUsedAt, expiresAt, agentVersion } = tokens
  return orm
    .select({ id, label, team: names.name, createdAt, lastUsedAt, expiresAt, agentVersion })
    .from(tokens)
    .leftJoin(names, eq(names.id, tokens.teamId))
    .where(eq(tokens.userId, userId))
    .orderBy(desc(id))
}

export async function hasTokens({ orm, tables: { tokens } }: Tx, userId: string): Promise<boolean> {
  return (await orm.select({ id: tokens.id }).from(tokens).where(eq(tokens.userId, userId)).limit(1)).length > 0
}

export async function deleteToken(
  { orm, tables: { tokens } }: Tx,
  userId: string,
  id: string,
): Promise<Row<'tokens'> | undefined> {
  const [row] = await orm
    .delete(tokens)
    .where(and(eq(tokens.userId, userId), eq(tokens.id, id)))
    .returning()
  return row
}

/** For a user who has left the team that some of their tokens sent questions to. */
export async function clearDefaultTeam({ orm, tables: { tokens } }: Tx, userId: string, teamId: string): Promise<void> {
  await orm
    .update(tokens)
    .set({ teamId: null })
    .where(and(eq(tokens.userId, userId), eq(tokens.teamId, teamId)))
}
