import type { Passkey } from '@beckon/contract'
import { and, eq, lt, type SQL } from 'drizzle-orm'
import type { NewRow, Row, Tx } from '../../db/index.ts'

export type PasskeyRow = Row<'passkeys'>

export const viewPasskey = ({ id, name, origin, createdAt, lastUsedAt }: PasskeyRow): Passkey => ({
  id,
  name,
  origin,
  createdAt,
  lastUsedAt,
})

/** Undefined if some account has that credential already. */
export async function insertPasskey(
  { orm, tables: { passkeys } }: Tx,
  values: NewRow<'passkeys'>,
): Promise<PasskeyRow | undefined> {
  return (await orm.insert(passkeys).values(values).onConflictDoNothing().returning())[0]
}

export async function listPasskeys({ orm, tables: { passkeys } }: Tx, userId: string): Promise<PasskeyRow[]> {
  return orm.select().from(passkeys).where(eq(passkeys.userId, userId)).orderBy(passkeys.id)
}

export async function findPasskey(
  { orm, tables: { passkeys } }: Tx,
  credentialId: string,
): Promise<PasskeyRow | undefined> {
  return (await orm.select().from(passkeys).where(eq(passkeys.credentialId, credentialId)))[0]
}

/** False if it was removed meanwhile, or has already signed with this count. Synced passkeys always count 0. */
export async function notePasskeyUse(
  { orm, tables: { passkeys } }: Tx,
  { id, counter }: PasskeyRow,
  now: number,
): Promise<boolean> {
  const where = and(eq(passkeys.id, id), lt(passkeys.counter, Math.max(counter, 1)))
  return (await orm.update(passkeys).set({ counter, lastUsedAt: now }).where(where).returning()).length > 0
}

type Which = { userId: string; id?: string }

const owned = ({ tables: { passkeys } }: Tx, { userId, id }: Which): SQL | undefined =>
  and(eq(passkeys.userId, userId), id === undefined ? undefined : eq(passkeys.id, id))

export async function renamePasskey(tx: Tx, which: Required<Which>, name: string): Promise<boolean> {
  return (await tx.orm.update(tx.tables.passkeys).set({ name }).where(owned(tx, which)).returning()).length > 0
}

/** One of the user's, or without `id` all. */
export async function deletePasskeys(tx: Tx, which: Which): Promise<PasskeyRow[]> {
  return tx.orm.delete(tx.tables.passkeys).where(owned(tx, which)).returning()
}
