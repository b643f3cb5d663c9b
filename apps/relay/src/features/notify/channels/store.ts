import { and, count, eq, isNotNull, ne, not, notExists, or, type SQL, sql } from 'drizzle-orm'
import { type NewRow, placeholders, type Row, statement, type Tables, type Tx } from '../../../db/index.ts'

export type ChannelRow = Row<'channels'>

const slot = sql.placeholder

const byId = statement(({ orm, tables: { channels } }) =>
  orm
    .select()
    .from(channels)
    .where(eq(channels.id, slot('id'))),
)

export async function findChannel(tx: Tx, id: string): Promise<ChannelRow | undefined> {
  return (await tx.run(byId, { id }))[0]
}

/** The subscription of a browser that was signed out, kept only until it has been told why. It is sent nothing else. */
export const isSignedOut = ({ dropped, sessionId }: ChannelRow): boolean => dropped && sessionId === null

const signedOut = ({ dropped, sessionId }: Tables['channels']): SQL => sql`(${dropped} and ${sessionId} is null)`

export async function deleteSignedOut({ orm, tables: { channels, deliveries } }: Tx, id: string): Promise<void> {
  const untold = orm
    .select({ id: deliveries.id })
    .from(deliveries)
    .where(and(eq(deliveries.channelId, id), eq(deliveries.purpose, 'account'), eq(deliveries.state, 'queued')))
  await orm.delete(channels).where(and(eq(channels.id, id), signedOut(channels), notExists(untold)))
}

export async function channelsOf({ orm, tables: { channels } }: Tx, ownerId: string): Promise<ChannelRow[]> {
  const where = and(eq(channels.ownerId, ownerId), not(signedOut(channels)))
  return orm.select().from(channels).where(where).orderBy(channels.createdAt, channels.id)
}

/** In the order of their owners, so that two writes that lock them all cannot deadlock. */
export async function channelsOfBot({ orm, tables: { channels } }: Tx, botId: string): Promise<ChannelRow[]> {
  return orm.select().from(channels).where(eq(channels.botId, botId)).orderBy(channels.ownerId)
}

/** Held by whatever changes an owner's channels, or decides what is sent to them. */
export function lockChannels(tx: Tx, ownerId: string): Promise<void> {
  return tx.lock(`channels:${ownerId}`)
}

export async function findByAddress(
  { orm, tables: { channels } }: Tx,
  ownerId: string,
  address: string,
): Promise<ChannelRow | undefined> {
  const where = and(eq(channels.ownerId, ownerId), eq(channels.address, address))
  return (await orm.select().from(channels).where(where))[0]
}

export async function countChannels({ orm, tables: { channels } }: Tx, ownerId: string): Promise<number> {
  return (await orm.select({ n: count() }).from(channels).where(eq(channels.ownerId, ownerId)))[0]?.n ?? 0
}

export async function insertChannel({ orm, tables: { channels } }: Tx, row: NewRow<'channels'>): Promise<ChannelRow> {
  const [stored] = await orm.insert(channels).values(row).returning()
  if (!stored) throw new Error('The channel was not stored.')
  return stored
}

export async function updateChannel(
  { orm, tables: { channels } }: Tx,
  id: string,
  changes: Partial<ChannelRow>,
): Promise<ChannelRow | undefined> {
  return (await orm.update(channels).set(changes).where(eq(channels.id, id)).returning())[0]
}

const outcome = statement(({ orm, tables: { channels } }) =>
  orm
    .update(channels)
    .set(placeholders(channels, ['state', 'dropped', 'failure', 'lastAttemptAt']))
    .where(and(eq(channels.id, slot('id')), eq(channels.address, slot('address')), sql`not ${channels.dropped}`))
    .returning(),
)

/** Changes nothing if the channel has been dropped or given another subscription since the attempt began. */
export async function storeOutcome(
  tx: Tx,
  values: Pick<ChannelRow, 'id' | 'address' | 'state' | 'dropped' | 'failure' | 'lastAttemptAt'>,
): Promise<ChannelRow | undefined> {
  return (await tx.run(outcome, values))[0]
}

export async function deleteChannel({ orm, tables: { channels } }: Tx, id: string): Promise<void> {
  await orm.delete(channels).where(eq(channels.id, id))
}

export async function deleteDuplicates({ orm, tables: { channels } }: Tx, channel: ChannelRow): Promise<void> {
  const sameDestination = and(eq(channels.ownerId, channel.ownerId), eq(channels.address, channel.address))
  await orm.delete(channels).where(and(sameDestination, ne(channels.id, channel.id)))
}

export async function countFailingChannels({ orm, tables: { channels } }: Tx): Promise<number> {
  const failing = or(eq(channels.state, 'failing'), isNotNull(channels.pollFailure))
  return (await orm.select({ n: count() }).from(channels).where(failing))[0]?.n ?? 0
}

export async function findMembership(
  { orm, tables: { memberships } }: Tx,
  teamId: string,
  userId: string,
): Promise<Row<'memberships'> | undefined> {
  const where = and(eq(memberships.teamId, teamId), eq(memberships.userId, userId))
  return (await orm.select().from(memberships).where(where))[0]
}
