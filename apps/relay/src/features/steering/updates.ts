import type { ChangeCounts, NewUpdate, StallKind, Update } from '@beckon/contract'
import { updateIdentity } from '@beckon/contract/content'
import { type Quotas, rowBytes } from '../../common/quotas.ts'
import type { Row, Tx } from '../../db/index.ts'
import { announce } from '../../platform/announce.ts'
import type { TokenCaller } from '../../platform/caller.ts'
import { keyReused } from '../../platform/errors.ts'
import { excerpt } from '../../platform/excerpt.ts'
import { newId } from '../../platform/ids.ts'
import type { Platform } from '../../platform/platform.ts'
import { holdAttachments, pairUploads, requireOwnUploads } from '../attachments/index.ts'
import { type Runs, setLastUpdate } from '../runs/index.ts'
import type { Reports } from './reports.ts'
import { findUpdateByKey, insertUpdate, latestUpdateTime, setChanges } from './store.ts'

/** Runs inside the write that stored the update. */
export type UpdateObserver = (tx: Tx, update: Row<'updates'>, run: Row<'runs'>) => Promise<void>

export type Updates = {
  observe(observer: UpdateObserver): void
  post(caller: TokenCaller, update: NewUpdate, idempotencyKey: string | undefined): Promise<Update>
  /** For an id that the run has used, it only adds a late count. `caller` is whose quota it counts against. */
  addStall(tx: Tx, run: Row<'runs'>, stall: Stall, caller?: TokenCaller): Promise<void>
}

type Stall = { id: string; kind: StallKind; message: string; changes?: ChangeCounts }

export function createUpdates(
  { db, clock }: Platform,
  { quotas, runs, reports }: { quotas: Quotas; runs: Runs; reports: Reports },
): Updates {
  const observers: UpdateObserver[] = []

  async function add(
    tx: Tx,
    run: Row<'runs'>,
    content: Omit<Row<'updates'>, 'id' | 'runId' | 'createdAt'>,
  ): Promise<Row<'updates'>> {
    // The inbox lists a run's latest report, so no two of them share a millisecond.
    const createdAt = Math.max(clock.now(), content.stall ? (await latestUpdateTime(tx, run.id)) + 1 : 0)
    const update = { id: newId(createdAt), runId: run.id, createdAt, ...content }
    await insertUpdate(tx, update)
    // An outage passes, and whatever the run said before it then holds again.
    if (update.stall === 'offline') announce(tx, run.userId, { type: 'reports' })
    else {
      if (update.stall) await reports.added(tx, run, update)
      await setLastUpdate(tx, run.id, excerpt(update.title ?? update.message))
    }
    await holdAttachments(tx, { runId: run.id }, update.attachments)
    announce(tx, run.userId, { type: 'update', id: update.id, runId: run.id })
    for (const observer of observers) await observer(tx, update, run)
    return update
  }

  return {
    observe: (observer) => void observers.push(observer),

    post: (caller, body, idempotencyKey) =>
      db.write(async (tx) => {
        const run = await runs.report(tx, caller, body.run)
        const earlier = idempotencyKey && (await findUpdateByKey(tx, run.id, idempotencyKey))
        if (earlier) {
          const { stored, sent } = await pairUploads(tx, caller, earlier.attachments, body.attachments)
          const first = updateIdentity({ ...earlier, attachments: stored })
          if (first !== updateIdentity({ ...body, attachments: sent })) throw keyReused('update')
          return viewUpdate(earlier)
        }

        const { message, title, warnings } = body
        const bytes = rowBytes(message, title, ...warnings)
        await quotas.store(tx, caller, bytes)
        const attachments = await requireOwnUploads(tx, caller, body.attachments)
        const content = {
          title: title?.trim() || null,
          message,
          attachments,
          warnings,
          stall: null,
          inbox: null,
          changes: null,
        }
        return viewUpdate(await add(tx, run, { ...content, bytes, idempotencyKey: idempotencyKey ?? null }))
      }),

    async addStall(tx, run, { id, kind, message, changes = null }, caller) {
      const idempotencyKey = `stall ${id}`
      const known = await findUpdateByKey(tx, run.id, idempotencyKey)
      if (known && changes && !known.changes) {
        await setChanges(tx, known.id, changes)
        announce(tx, run.userId, { type: 'reports' })
      }
      if (known) return
      const bytes = rowBytes(message)
      if (caller) await quotas.store(tx, caller, bytes)
      const content = { title: null, message, attachments: [], warnings: [], changes }
      await add(tx, run, { ...content, stall: kind, inbox: 'waiting', bytes, idempotencyKey })
    },
  }
}

export function viewUpdate({
  id,
  runId,
  title,
  message,
  attachments,
  warnings,
  stall,
  changes,
  createdAt,
}: Row<'updates'>): Update {
  return { id, runId, title, message, attachments, warnings, stall, changes: changes ?? undefined, createdAt }
}
