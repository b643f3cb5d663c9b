import type { NotificationSettings, SavedNotificationSettings } from '@beckon/contract'
import { eq, sql } from 'drizzle-orm'
import { type Row, statement, type Tx } from '../../db/index.ts'

const defaultNotificationSettings: NotificationSettings = {
  paused: false,
  hideContent: false,
  muteUpdates: false,
  quietHours: null,
  remindAfterMinutes: 15,
  fallbackChannelId: null,
}

/** A user, as the rules of notifying need them. */
export type Person = {
  id: string
  disabled: boolean
  /** The sign-on provider no longer confirms them. */
  refused: boolean
  atDesktopUntil: number
  atPhoneUntil: number
  phoneActAt: number | null
  settings: NotificationSettings
}

export function settingsOf(row: Row<'notificationSettings'> | null): NotificationSettings {
  if (!row) return defaultNotificationSettings
  const { userId, atDesktopUntil, atPhoneUntil, phoneActAt, lastQuietHours, ...settings } = row
  return settings
}

const person = statement(({ orm, tables: { users, notificationSettings, signOns } }) =>
  orm
    .select({ disabledAt: users.disabledAt, refusedAt: signOns.refusedAt, row: notificationSettings })
    .from(users)
    .leftJoin(notificationSettings, eq(notificationSettings.userId, users.id))
    .leftJoin(signOns, eq(signOns.identity, users.identity))
    .where(eq(users.id, sql.placeholder('id'))),
)

/** Gives undefined for a team. */
export async function findPerson(tx: Tx, id: string): Promise<Person | undefined> {
  const [found] = await tx.run(person, { id })
  if (!found) return undefined
  const { disabledAt, refusedAt, row } = found
  return {
    id,
    disabled: disabledAt !== null,
    refused: refusedAt !== null,
    atDesktopUntil: row?.atDesktopUntil ?? 0,
    atPhoneUntil: row?.atPhoneUntil ?? 0,
    phoneActAt: row?.phoneActAt ?? null,
    settings: settingsOf(row),
  }
}

const phoneAct = statement(({ orm, tables: { notificationSettings } }) =>
  orm
    .select({ at: notificationSettings.phoneActAt })
    .from(notificationSettings)
    .where(eq(notificationSettings.userId, sql.placeholder('userId'))),
)

/** When the user acted on a phone, unless they have acted elsewhere since. */
export async function findPhoneAct(tx: Tx, userId: string): Promise<number | null> {
  return (await tx.run(phoneAct, { userId }))[0]?.at ?? null
}

export async function readNotificationSettings(tx: Tx, userId: string): Promise<SavedNotificationSettings> {
  const row = (await tx.run(person, { id: userId }))[0]?.row ?? null
  return { ...settingsOf(row), lastQuietHours: row?.quietHours ?? row?.lastQuietHours ?? null }
}

export async function upsertSettings(
  { orm, tables: { notificationSettings } }: Tx,
  userId: string,
  changes: Partial<Row<'notificationSettings'>>,
): Promise<void> {
  const set = { userId, ...Object.fromEntries(Object.entries(changes).filter(([, value]) => value !== undefined)) }
  await orm
    .insert(notificationSettings)
    .values({ ...defaultNotificationSettings, ...set })
    .onConflictDoUpdate({ target: notificationSettings.userId, set })
}
