import { and, lt } from 'drizzle-orm'
import { pruneAudit } from '../../common/audit.ts'
import { createdBefore, type OldRows, type SweepTime, type Tx, watchForJumps } from '../../db/index.ts'
import type { Platform } from '../../platform/platform.ts'
import { pruneAccounts } from '../accounts/index.ts'
import {
  deleteAttachmentIfUnused,
  imagesAtOnce,
  pruneImages,
  pruneUnusedUploads,
  releaseAttachments,
} from '../attachments/index.ts'
import { pruneLaunches } from '../launches/index.ts'
import { pruneDeliveries } from '../notify/index.ts'
import { deleteQuestions, eraseInput } from '../questions/index.ts'
import { pruneRuns } from '../runs/index.ts'
import { pruneNotes, pruneUpdates } from '../steering/index.ts'
import { pruneLogins } from '../tokens/index.ts'

const hourMs = 3_600_000
const dayMs = 24 * hourMs
/** Each batch is a write of its own, short enough that no answer waits for it. */
const rowsAtOnce = 200

type Rule = { name: string; days: number; limit: number; prune(tx: Tx, batch: OldRows): Promise<number> }

export function mountRetention(platform: Platform): void {
  const { config, db, log, lifecycle } = platform
  const sweepTime = watchForJumps(platform)
  const history = { days: config.keepHistoryDays, limit: rowsAtOnce }
  const rules: Rule[] = [
    { name: 'questions', ...history, prune: pruneQuestions },
    { name: 'updates', ...history, prune: pruneUpdates },
    { name: 'notes', ...history, prune: pruneNotes },
    { name: 'runs', ...history, prune: pruneRuns },
    { name: 'launches', ...history, prune: pruneLaunches },
    { name: 'images', days: config.keepImagesDays || history.days, limit: imagesAtOnce, prune: pruneImages },
    { name: 'uploads', days: config.keepUnusedUploadsDays, limit: imagesAtOnce, prune: pruneUnusedUploads },
    { name: 'deliveries', days: config.keepDeliveriesDays, limit: rowsAtOnce, prune: pruneDeliveries },
    { name: 'audit', days: config.keepAuditDays, limit: rowsAtOnce, prune: pruneAudit },
  ].filter(({ days }) => days > 0)
  // Expired codes and sign-ins are of no use to anyone, so no setting keeps them.
  rules.push(
    { name: 'accounts', days: 0, limit: rowsAtOnce, prune: pruneAccounts },
    { name: 'logins', days: 0, limit: rowsAtOnce, prune: pruneLogins },
  )

  async function apply({ days, limit, prune }: Rule, time: SweepTime): Promise<number> {
    const before = days > 0 ? time.ago(days * dayMs) : time.now
    let total = 0
    while (!lifecycle.stopping) {
      const deleted = await db.write(async (tx) => {
        // Replicas take turns, so each row is deleted once, and what a crash leaves falls to the next.
        await tx.lock('retention')
        return prune(tx, { before, now: time.now, limit })
      })
      if (deleted === 0) break
      total += deleted
    }
    return total
  }

  lifecycle.every('retention', hourMs, async () => {
    const deleted: Record<string, number> = {}
    const time = await sweepTime()
    for (const rule of rules) {
      const count = await apply(rule, time)
      if (count > 0) deleted[rule.name] = count
    }
    log[Object.keys(deleted).length > 0 ? 'info' : 'debug']({ deleted }, 'applied retention')
  })
}

function pruneQuestions(tx: Tx, { before, limit }: OldRows): Promise<number> {
  const { questions } = tx.tables
  const old = and(createdBefore(questions, before), lt(questions.closedAt, before))
  return deleteQuestions(tx, tx.orm.select({ id: questions.id }).from(questions).where(old).limit(limit))
}

const everyMs = 10 * 60_000
/** 23 hours, so that the job has run before a whole day has passed. */
const keptMs = 23 * 3_600_000

/** Erases the input of each permission within a day of its closing. No setting keeps it, since it may hold keys. */
export function mountErasing({ db, clock, lifecycle }: Platform): void {
  /** One for each write, since an input can be a whole file. */
  async function eraseOne(tx: Tx): Promise<boolean> {
    await tx.lock('retention')
    const erased = await eraseInput(tx, clock.now() - keptMs)
    if (!erased) return false
    await releaseAttachments(tx, { questionId: erased.id }, erased.attachmentIds)
    for (const id of erased.attachmentIds) await deleteAttachmentIfUnused(tx, id)
    return true
  }

  lifecycle.every('erase the input of closed permissions', everyMs, async () => {
    let count = 0
    while (!lifecycle.stopping && (await db.write(eraseOne))) count++
    if (count > 0) await db.purge?.()
  })
}
