import { and, eq, gt, isNull, lte, notExists, or } from 'drizzle-orm'
import { type Row, statement, type Tx } from '../../../db/index.ts'

export type Bot = Row<'telegramBots'>
type Pairing = Row<'telegramPairings'>

/** Woken when there may be a new bot to poll. */
export const botsTopic = 'telegram-bots'

const lockBots = (tx: Tx): Promise<void> => tx.lock('telegram bots')

/** A new code also ends the wait of a bot that has been failing. */
export async function savePairing(tx: Tx, pairing: Pairing, address: Bot['address']): Promise<void> {
  const { telegramBots, telegramPairings } = tx.tables
  await lockBots(tx)
  await tx.orm
    .insert(telegramBots)
    .values({ id: pairing.botId, address, heldUntil: 0 })
    .onConflictDoUpdate({ target: telegramBots.id, set: { heldUntil: 0 }, setWhere: isNull(telegramBots.holder) })
  await tx.orm
    .insert(telegramPairings)
    .values(pairing)
    .onConflictDoUpdate({ target: telegramPairings.userId, set: pairing })
  tx.wake(botsTopic)
}

export async function findPairing(
  { orm, tables: { telegramPairings } }: Tx,
  userId: string,
  now: number,
): Promise<Pairing | undefined> {
  const where = and(eq(telegramPairings.userId, userId), gt(telegramPairings.expiresAt, now))
  return (await orm.select().from(telegramPairings).where(where))[0]
}

export async function spendCode(
  { orm, tables: { telegramPairings } }: Tx,
  code: Pick<Pairing, 'botId' | 'codeHash' | 'account'>,
  now: number,
): Promise<Pairing | undefined> {
  const { botId, codeHash, account, expiresAt } = telegramPairings
  const where = and(eq(botId, code.botId), eq(codeHash, code.codeHash), isNull(account), gt(expiresAt, now))
  return (await orm.update(telegramPairings).set({ account: code.account }).where(where).returning())[0]
}

const allBots = statement(({ orm, tables: { telegramBots } }) =>
  orm.select({ id: telegramBots.id, heldUntil: telegramBots.heldUntil }).from(telegramBots),
)

export async function listBots(tx: Tx): Promise<Pick<Bot, 'id' | 'heldUntil'>[]> {
  return tx.run(allBots)
}

/** Deletes expired codes, and the tokens of bots that nothing names any more. */
export async function forgetUnused(tx: Tx, now: number): Promise<void> {
  const { telegramBots, telegramPairings, channels } = tx.tables
  await lockBots(tx)
  await tx.orm.delete(telegramPairings).where(lte(telegramPairings.expiresAt, now))
  const unnamed = [telegramPairings, channels].map((table) =>
    notExists(tx.orm.select({ id: table.botId }).from(table).where(eq(table.botId, telegramBots.id))),
  )
  await tx.orm.delete(telegramBots).where(and(...unnamed))
}

/** Changes a bot and gives it, unless it is gone, or another replica's lease or a wait has not ended. */
export async function holdBot(
  { orm, tables: { telegramBots } }: Tx,
  { id, holder, now }: { id: string; holder: string; now: number },
  changes: Partial<Bot>,
): Promise<Bot | undefined> {
  const where = and(eq(telegramBots.id, id), or(eq(telegramBots.holder, holder), lte(telegramBots.heldUntil, now)))
  return (await orm.update(telegramBots).set(changes).where(where).returning())[0]
}
