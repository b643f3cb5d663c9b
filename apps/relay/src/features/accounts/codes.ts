// One-time codes: for set-up, pairing, resets, invitations, sign-on and passkeys.
import { randomInt } from 'node:crypto'
import { and, eq, gt, or, type SQL } from 'drizzle-orm'
import type { NewRow, Row, Tx } from '../../db/index.ts'
import type { LinkCaller, UserCaller } from '../../platform/caller.ts'
import { hashSecret, newId, newSecret } from '../../platform/ids.ts'
import type { UserRow } from './users-store.ts'

type Code = Row<'codes'>
type CodeQuery = { kind: Code['kind']; code: string; now: number }

export async function insertCode(
  { orm, tables: { codes } }: Tx,
  { now, ...values }: Omit<NewRow<'codes'>, 'id' | 'secretHash' | 'createdAt'> & { now: number },
): Promise<{ id: string; code: string }> {
  const made = { id: newId(now), code: newSecret() }
  await orm.insert(codes).values({ ...values, id: made.id, secretHash: hashSecret(made.code), createdAt: now })
  return made
}

function matches({ tables: { codes } }: Tx, { kind, code, now }: CodeQuery): SQL | undefined {
  const short = hashShortCode(code)
  const same = or(eq(codes.secretHash, hashSecret(code.trim())), short ? eq(codes.shortHash, short) : undefined)
  return and(same, eq(codes.kind, kind), gt(codes.expiresAt, now))
}

export async function findCode(tx: Tx, query: CodeQuery): Promise<Code | undefined> {
  return (await tx.orm.select().from(tx.tables.codes).where(matches(tx, query)))[0]
}

/** If several spend a code at once, only one gets it. */
export async function spendCode(tx: Tx, query: CodeQuery): Promise<Code | undefined> {
  return (await tx.orm.delete(tx.tables.codes).where(matches(tx, query)).returning())[0]
}

/** If several delete a code at once, only one gets true. */
export async function deleteCode({ orm, tables: { codes } }: Tx, id: string): Promise<boolean> {
  return (await orm.delete(codes).where(eq(codes.id, id)).returning({ id: codes.id })).length > 0
}

export async function deleteCodes(
  { orm, tables: { codes } }: Tx,
  which: { kind: Code['kind']; userId?: string } | { kind?: undefined; userId: string },
): Promise<void> {
  const { kind, userId } = which
  await orm.delete(codes).where(and(kind && eq(codes.kind, kind), userId ? eq(codes.userId, userId) : undefined))
}

/** RFC 8628's choice: with no vowels or digits, a code spells no word and needs one keyboard of a phone. */
const alphabet = 'BCDFGHJKLMNPQRSTVWXZ'
const length = 8

export function newShortCode(): { shortCode: string; shortHash: string } {
  const letters = Array.from({ length }, () => alphabet[randomInt(alphabet.length)]).join('')
  return { shortCode: `${letters.slice(0, 4)}-${letters.slice(4)}`, shortHash: hashSecret(letters) }
}

/** Forgives case, spaces, any dash and full-width letters. Null if what was typed is too long to be a short code. */
export function hashShortCode(typed: string): string | null {
  const letters = typed
    .normalize('NFKC')
    .toUpperCase()
    .replace(/[\s\p{P}]/gu, '')
  return letters.length > 2 * length ? null : hashSecret(letters)
}

/** With either requirement on, every change that could remove or bypass it needs the passkey too. */
export const requiresPasskey = (user: Pick<UserRow, 'passkeyToSignIn' | 'passkeyToApprove'>): boolean =>
  Boolean(user.passkeyToSignIn || user.passkeyToApprove)

/** Says whether the code confirms this purpose. If not, the caller must throw, so that the code is not spent. */
export async function spendConfirmation(
  tx: Tx,
  caller: UserCaller | LinkCaller,
  { code, purpose, now }: { code: string | undefined; purpose: string; now: number },
): Promise<boolean> {
  if (!code || caller.kind !== 'user') return false
  const spent = await spendCode(tx, { kind: 'confirmation', code, now })
  return spent?.sessionId === caller.sessionId && spent.label === purpose
}
