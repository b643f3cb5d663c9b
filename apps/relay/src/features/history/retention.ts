import { pruneAudit } from '../../common/audit-store.ts'
import { type SweepTime, type Tx, watchForJumps } from '../../db/index.ts'
import type { Platform } from '../../platform/platform.ts'
import { pruneAccounts } from '../accounts/index.ts'
import { pruneDeliveries } from '../notify/index.ts'
import {
  type Batch,
  imagesAtOnce,
  pruneImages,
  pruneNotes,
  pruneQuestions,
  pruneRuns,
  pruneUnusedUploads,
  pruneUpdates,
} from './retention-store.ts'

const hourMs = 3_600_000
const dayMs = 24 * hourMs
/** Each batch is a write of its own, short enough that no answer waits for it. */
const rowsAtOnce = 200

type Rule = { name: string; days: number; limit: number; prune(tx: Tx, batch: Batch): Promise<number> }

export function mountRetention(platform: Platform): void {
  const { config, db, log, lifecycle } = platform
  const sweepTime = watchForJumps(platform)
  const history = { days: config.keepHistoryDays, limit: rowsAtOnce }
  const rules: Rule[] = [
    { name: 'questions', ...history, prune: pruneQuestions },
    { name: 'updates', ...history, prune: pruneUpdates },
    { name: 'notes', ...history, prune: pruneNotes },
    { name: 'runs', ...history, prune: pruneRuns },
    { name: 'images', days: config.keepImagesDays || history.days, limit: imagesAtOnce, prune: pruneImages },
    { name: 'uploads', days: config.keepUnusedUploadsDays, limit: imagesAtOnce, prune: pruneUnusedUploads },
    { name: 'deliveries', days: config.keepDeliveriesDays, limit: rowsAtOnce, prune: pruneDeliveries },
    { name: 'audit', days: config.keepAuditDays, limit: rowsAtOnce, prune: pruneAudit },
  ].filter(({ days }) => days > 0)
  // Expired codes and sign-ins are of no use to anyone, so no setting keeps them.
  rules.push({
    name: 'accounts',
    days: 0,
    limit: rowsAtOnce,
    prune: (tx, { before, limit }) => pruneAccounts(tx, { now: before, limit }),
  })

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
