import { isDeepStrictEqual } from 'node:util'
import { type AgentSettings, defaultSettings, type Settings } from '@beckon/contract'
import { eq, sql } from 'drizzle-orm'
import { statement, type Tx } from '../db/index.ts'
import { announce } from '../platform/announce.ts'
import type { Caller, TokenCaller } from '../platform/caller.ts'
import { RelayError } from '../platform/errors.ts'
import type { Platform } from '../platform/platform.ts'
import { actOf, recordAudit } from './audit.ts'

/** Runs inside the write that made the change. */
type SettingsObserver = (tx: Tx, userId: string, changes: Partial<Settings>, by: Caller) => Promise<void>

export type SettingsChanges = { observe(observer: SettingsObserver): void }

export function mountSettings(platform: Platform): SettingsChanges {
  const { router, db } = platform
  const observers: SettingsObserver[] = []
  const read = (userId: string) => db.read((tx) => readSettings(tx, userId))

  async function change(tx: Tx, caller: Caller, changes: Partial<Settings>): Promise<Settings> {
    const { userId } = caller
    await writeSettings(tx, userId, {
      ...changes,
      ...(changes.remoteMode !== undefined && { remoteModeOffered: true }),
      ...(changes.sendsWords !== undefined && { sendsWordsOffered: true }),
    })
    for (const observer of observers) await observer(tx, userId, changes, caller)
    return readSettings(tx, userId)
  }

  router.handle('GET /settings', ({ caller }) => read(caller.userId))
  router.handle('PATCH /settings', ({ caller, body: { expected, ...changes } }) =>
    db.write(async (tx) => {
      if (expected) {
        await tx.lock(`settings:${caller.userId}`)
        requireUnchanged(await readSettings(tx, caller.userId), expected)
      }
      return change(tx, caller, changes)
    }),
  )
  router.handle('GET /agent', async ({ caller }) => forAgent(caller, await read(caller.userId)))
  router.handle('PUT /agent/remote-mode', ({ caller, body, context }) =>
    db.write(async (tx) => {
      if (!body.on && (await readSettings(tx, caller.userId)).remoteMode) {
        const act = actOf(context, platform, caller)
        await recordAudit(tx, { ...act, action: 'token.remote_off', user: caller.name, detail: caller.tokenLabel })
      }
      return forAgent(caller, await change(tx, caller, { remoteMode: body.on }))
    }),
  )
  return { observe: (observer) => void observers.push(observer) }
}

/** For a setting that is saved whole, so that a save cannot undo one that its sender has not seen. */
export function requireUnchanged<Saved extends object>(saved: Saved, expected: Partial<Saved>): void {
  if (isDeepStrictEqual(saved, { ...saved, ...expected })) return
  throw new RelayError('conflict', 'This setting was changed elsewhere, so nothing was saved. Try again.')
}

function forAgent(
  caller: TokenCaller,
  { checkInSeconds, checkInText, replySuffix, remoteMode, awaySeconds }: Settings,
): AgentSettings {
  return {
    user: caller.name,
    tokenLabel: caller.tokenLabel,
    checkInSeconds,
    checkInText,
    replySuffix,
    remoteMode,
    awaySeconds,
  }
}

const settingsOfUser = statement(({ orm, tables: { settings } }) =>
  orm
    .select()
    .from(settings)
    .where(eq(settings.userId, sql.placeholder('userId'))),
)

export async function readSettings(tx: Tx, userId: string): Promise<Settings> {
  const rows = await tx.run(settingsOfUser, { userId })
  const stored = Object.fromEntries(rows.map(({ key, value }) => [key, JSON.parse(value)]))
  return { ...defaultSettings, ...stored, languageChosen: 'language' in stored }
}

/** Each setting is a row, so two devices that change different ones do not undo each other. */
export async function writeSettings(tx: Tx, userId: string, changes: Partial<Settings>): Promise<void> {
  const { settings } = tx.tables
  const rows = Object.entries(changes)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => ({ userId, key, value: JSON.stringify(value) }))
  if (rows.length === 0) return
  await tx.orm
    .insert(settings)
    .values(rows)
    .onConflictDoUpdate({ target: [settings.userId, settings.key], set: { value: sql`excluded.value` } })
  announce(tx, userId, { type: 'settings' })
}
