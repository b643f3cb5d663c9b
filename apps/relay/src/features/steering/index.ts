import { actOf } from '../../common/audit.ts'
import type { Quotas } from '../../common/quotas.ts'
import type { SettingsChanges } from '../../common/settings.ts'
import { topics } from '../../platform/announce.ts'
import type { Platform } from '../../platform/platform.ts'
import type { Questions } from '../questions/index.ts'
import type { Runs } from '../runs/index.ts'
import { createStalls, createSteering } from './controls.ts'
import { allowCommentsAsNotes, createThreads, type Threads } from './notes.ts'
import { createReports, listReports, type Reports, requireReport } from './reports.ts'
import { latestTools } from './steps.ts'
import { createUpdates, type Updates, viewUpdate } from './updates.ts'
import { createWatchRun } from './watching.ts'

export type { Threads } from './notes.ts'
export { countReports, type ReportObserver, type Reports } from './reports.ts'
export { deleteEntries, pruneNotes, pruneUpdates } from './store.ts'
export type { UpdateObserver, Updates } from './updates.ts'

/**
 * Serves every `/runs` route: a run's thread, the notes and controls that its user sends, and what its hooks report.
 * Its stalls wait in the inbox as `/reports`.
 */
export function mountSteering(
  platform: Platform,
  features: { quotas: Quotas; settings: SettingsChanges; runs: Runs; questions: Questions },
): { updates: Updates; reports: Reports; threads: Threads } {
  const { db, router, lifecycle } = platform
  const { quotas, questions, runs, settings } = features
  const steering = createSteering(platform, runs)
  const reports = createReports()
  const threads = createThreads(platform, { quotas, reports })
  const updates = createUpdates(platform, { quotas, runs, reports })
  const stalls = createStalls(platform, { steering, updates, reports, questions })
  const watchRun = createWatchRun(platform, features)
  questions.observe(allowCommentsAsNotes)
  runs.observe({ livenessChanged: reports.review })
  settings.observe(async (tx, userId, { remoteMode, sendsWords }, { kind }) => {
    if (remoteMode === false) await steering.forget(tx, userId, kind !== 'token')
    if (sendsWords === false) await steering.forgetWords(tx, userId)
    if (remoteMode !== undefined || sendsWords !== undefined) tx.wake(topics.remoteMode(userId))
  })
  lifecycle.every('drop old steps', 600_000, steering.dropOldSteps)
  lifecycle.every('tell of lost runs', 5_000, stalls.tellOfLostRuns)

  router.handle('GET /runs', async ({ caller }) => ({ items: await runs.list(caller) }))
  router.handle('GET /runs/:id', ({ caller, params }) => runs.read(caller, params.id))
  router.handle('GET /runs/:id/steps', async ({ caller, params, query }) => {
    const steps = await steering.steps(caller, params.id)
    return { items: query.all === 'true' ? steps : latestTools(steps) }
  })
  router.handle('POST /runs/:id/control', async ({ caller, params, body }) => {
    await steering.control(caller, params.id, body.action)
    return runs.read(caller, params.id)
  })
  router.handle('POST /runs/:id/end', ({ caller, params, query }) => runs.end(caller, params.id, query.sequence))

  router.handle('POST /updates', ({ caller, body, idempotencyKey }) => updates.post(caller, body, idempotencyKey))
  router.handle('GET /runs/:id/thread', ({ caller, params, query }) => threads.page(caller, params.id, query))
  router.handle('POST /runs/:id/notes', ({ caller, params, body, idempotencyKey }) =>
    threads.sendNote(caller, params.id, body, idempotencyKey),
  )
  router.handle('POST /runs/:id/progress', ({ caller, params, body, context }) =>
    stalls.report(caller, { ...body, run: { ...body.run, id: params.id } }, actOf(context, platform, caller)),
  )
  router.handle('POST /runs/:id/watch', ({ caller, params, query, body, context }) =>
    watchRun(caller, params.id, body, { seconds: query.wait, context }),
  )
  router.handle('GET /runs/:id/pending', ({ caller, params }) => threads.pending(caller, params.id))
  router.handle('POST /runs/:id/received', ({ caller, params, body }) =>
    threads.markReceived(caller, params.id, body.notes),
  )

  router.handle('GET /reports', async ({ caller }) => ({
    items: await db.read((tx) => listReports(tx, caller.userId)),
  }))
  router.handle('GET /reports/:id', async ({ caller, params }) => {
    const { report, earlier } = await db.read((tx) => requireReport(tx, caller.userId, params.id))
    return { report: viewUpdate(report), waits: report.inbox === 'waiting', earlier: earlier.map(viewUpdate) }
  })
  router.handle('POST /reports/done', ({ caller, body }) =>
    db.write((tx) => reports.markDone(tx, caller.userId, body.ids)),
  )
  return { updates, reports, threads }
}
