// Where a person is: what their agents' machines and their open apps report, and where they last acted.
import { presenceSeconds } from '@beckon/contract'
import { awayAt } from '@beckon/contract/away'
import { and, desc, eq, isNotNull, lt } from 'drizzle-orm'
import { readSettings } from '../../common/settings.ts'
import type { Row, Tx } from '../../db/index.ts'
import type { Platform } from '../../platform/platform.ts'
import { findRun } from '../runs/index.ts'
import { lockChannels } from './channels/store.ts'
import { reconsider } from './queue.ts'
import { findPhoneAct, type Person, upsertSettings } from './settings.ts'
import type { Subject } from './subject.ts'

/** A phone's browser, or an app on it that answers from a notification. */
const phoneAgent = /Mobi|Android|iPhone|iPad|iOS|CFNetwork/

export function servePresence(platform: Platform): void {
  const { router, db, clock } = platform

  router.handle('PUT /notifications/presence', ({ caller, body: { active, phone } }) => {
    const until = active ? clock.now() + presenceSeconds[phone ? 'phone' : 'desktop'] * 1000 : null
    return db.write((tx) => upsertSettings(tx, caller.userId, { [phone ? 'atPhoneUntil' : 'atDesktopUntil']: until }))
  })

  router.handle('PUT /agent/presence', ({ caller, body: { runId, idleMs, lagMs, locked } }) => {
    const inputAt = idleMs === null ? null : clock.now() - idleMs
    return db.write(async (tx) => {
      const { presences } = tx.tables
      const { userId } = caller
      await lockChannels(tx, userId)
      if (await findRun(tx, caller, runId)) {
        const set = { inputAt, lagMs, locked }
        await tx.orm
          .insert(presences)
          .values({ runId, ...set })
          .onConflictDoUpdate({ target: presences.runId, set })
      }
      if (inputAt !== null) await forgetPhoneAct(tx, userId, inputAt - lagMs)
      if (locked) await reconsider(tx, userId, 'at_desk')
      const { awaySeconds } = await readSettings(tx, userId)
      const phoneAt = await findPhoneAct(tx, userId)
      const now = clock.now()
      return { awaySeconds, isAway: awayAt(inputAt ?? now, { awaySeconds, inputAt, lagMs, locked, phoneAt }) <= now }
    })
  })

  for (const route of ['POST /questions/:id/answer', 'POST /runs/:id/notes'] as const) {
    router.after(route, ({ caller, context }) =>
      recordAct(platform, caller.userId, { onPhone: phoneAgent.test(context.req.header('user-agent') ?? '') }),
    )
  }
  router.after('POST /runs/:id/progress', async ({ caller, body }) => {
    if (body.typed) await recordAct(platform, caller.userId, { onPhone: false })
  })
}

/** The person has answered, sent a note or typed a prompt. It never throws, since that act is stored already. */
export async function recordAct(
  { db, clock, log }: Platform,
  userId: string,
  { onPhone }: { onPhone: boolean },
): Promise<void> {
  try {
    if (!onPhone && !(await db.read((tx) => findPhoneAct(tx, userId)))) return
    await db.write(async (tx) => {
      await lockChannels(tx, userId)
      await upsertSettings(tx, userId, { phoneActAt: onPhone ? clock.now() : null })
      if (onPhone) await reconsider(tx, userId, 'at_desk')
    })
  } catch (err) {
    log.warn({ err }, 'could not record where a user acted')
  }
}

/** Input on any one machine shows that the person is back, also to the agents on their other machines. */
async function forgetPhoneAct({ orm, tables }: Tx, userId: string, inputAt: number): Promise<void> {
  const settings = tables.notificationSettings
  await orm
    .update(settings)
    .set({ phoneActAt: null })
    .where(and(eq(settings.userId, userId), lt(settings.phoneActAt, inputAt)))
}

/** When the person counts as away from a stall or a client's prompt. Undefined for all that is told at once. */
export async function awayFrom(tx: Tx, subject: Subject, person: Person): Promise<number | undefined> {
  const stall = stallOf(subject)
  if (!stall) return undefined
  const { presences } = tx.tables
  const { runId, createdAt } = stall
  const [own] = runId ? await tx.orm.select().from(presences).where(eq(presences.runId, runId)) : []
  const hasEnded = subject.type === 'stall' && subject.run.aliveUntil === null
  const machine = (hasEnded && (await latestOnMachine(tx, subject.run))) || own
  const { awaySeconds } = await readSettings(tx, person.id)
  const at = awayAt(createdAt, { ...machine, awaySeconds, phoneAt: person.phoneActAt })
  // Another replica may have stamped the stall by a clock that is ahead of this one.
  return at > createdAt ? at : undefined
}

/** Nothing is left to report input for a run that has ended, so the other runs on its machine stand in. */
async function latestOnMachine(
  { orm, tables: { presences, runs } }: Tx,
  { userId, tokenId, context: { host } }: Row<'runs'>,
): Promise<Row<'presences'> | undefined> {
  const latest = await orm
    .select({ presence: presences, context: runs.context })
    .from(presences)
    .innerJoin(runs, eq(runs.id, presences.runId))
    .where(and(eq(runs.userId, userId), eq(runs.tokenId, tokenId), isNotNull(presences.inputAt)))
    .orderBy(desc(presences.inputAt))
    .limit(20)
  return latest.find(({ context }) => host && context.host === host)?.presence
}

function stallOf(subject: Subject): { runId: string | null; createdAt: number } | undefined {
  if (subject.type === 'stall') return { runId: subject.run.id, createdAt: subject.update.createdAt }
  return subject.type === 'question' && subject.question.kind !== 'question' ? subject.question : undefined
}
