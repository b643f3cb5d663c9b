import { and, eq, ne } from 'drizzle-orm'
import type { Row, Tx } from '../../db/index.ts'
import type { DeliveryRow } from './queue-store.ts'

export type DeliveryOnChannel = {
  delivery: DeliveryRow
  channel: Row<'channels'>
  to: string
  settings: Row<'notificationSettings'> | null
}

export async function deliveriesOf({ orm, tables }: Tx, questionId: string): Promise<DeliveryOnChannel[]> {
  const { deliveries, channels, names, notificationSettings } = tables
  return orm
    .select({ delivery: deliveries, channel: channels, to: names.name, settings: notificationSettings })
    .from(deliveries)
    .innerJoin(channels, eq(channels.id, deliveries.channelId))
    .innerJoin(names, eq(names.id, channels.ownerId))
    .leftJoin(notificationSettings, eq(notificationSettings.userId, channels.ownerId))
    .where(and(eq(deliveries.questionId, questionId), ne(deliveries.purpose, 'retraction')))
    .orderBy(deliveries.purpose, names.key, channels.createdAt, channels.id)
}
