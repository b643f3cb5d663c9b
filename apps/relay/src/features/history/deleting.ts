import type { OldAttachments } from '@beckon/contract'
import { teamIdsOf } from '../../common/visibility.ts'
import type { Tx } from '../../db/index.ts'
import { announce } from '../../platform/announce.ts'
import type { UserCaller } from '../../platform/caller.ts'
import { RelayError } from '../../platform/errors.ts'
import { cutPage, fromCursor } from '../../platform/page.ts'
import type { Platform } from '../../platform/platform.ts'
import { day } from '../accounts/index.ts'
import { deleteAttachmentIfUnused, imagesAtOnce, measureImages, pruneImages } from '../attachments/index.ts'
import { announceQuestion, requireQuestion } from '../questions/index.ts'
import { clearLastUpdates, deleteEmptyRuns, findLiveRuns } from '../runs/index.ts'
import { deleteEntries } from '../steering/index.ts'
import { idsOf } from './reading.ts'
import { deleteReport, loadReports } from './reports.ts'
import { deleteAndListAttachments, ownQuestions, type QuestionStatus } from './store.ts'

const batchSize = 100
const offeredDays = [365, 90, 30, 7, 1]

/** A question belongs to the user whose agent asked it. Those it was routed to only read it. */
export type Deleting = {
  one(caller: UserCaller, id: string): Promise<void>
  all(caller: UserCaller): Promise<{ deleted: number; kept: number }>
  /** What `attachments` would delete, for each age that the app offers. */
  oldAttachments(caller: UserCaller): Promise<OldAttachments[]>
  /** Deletes what the user and their agents attached. The questions, answers and notes stay. */
  attachments(caller: UserCaller, olderThanDays: number): Promise<{ deleted: number }>
}

export function createDeleting({ db, clock, lifecycle }: Platform): Deleting {
  /** Leaves out open questions, and answers that a live run can still receive. */
  async function settled(tx: Tx, questions: QuestionStatus[]): Promise<QuestionStatus[]> {
    const undelivered = questions.filter(({ state, receivedAt }) => state === 'answered' && receivedAt === null)
    const live = await findLiveRuns(tx, [...new Set(undelivered.flatMap(({ runId }) => runId ?? []))], clock.now())
    const awaited = new Set(undelivered.filter(({ runId }) => runId !== null && live.has(runId)))
    return questions.filter((question) => question.state !== 'open' && !awaited.has(question))
  }

  /** One write for each, since an image can be large. */
  async function dropAttachments(ids: string[]): Promise<void> {
    for (const id of ids) await db.write((tx) => deleteAttachmentIfUnused(tx, id))
  }

  function refuseWhenStopping(): void {
    if (lifecycle.stopping)
      throw new RelayError('unavailable', 'The relay is restarting. Try again to delete the rest.')
  }

  /** Updates and runs count towards the user's stored bytes, and this is the only way to get that room back. */
  async function deleteThreads(userId: string): Promise<void> {
    for (const sweep of [deleteEntries('updates'), deleteEntries('notes'), deleteEmptyRuns]) {
      for (let more = true; more; ) {
        refuseWhenStopping()
        const { count, attachmentIds } = await db.write((tx) =>
          sweep(tx, { userId, now: clock.now(), limit: batchSize }),
        )
        await dropAttachments(attachmentIds)
        more = count === batchSize
      }
    }
  }

  const ageOf = (days: number) => ({ before: clock.now() - days * day, now: clock.now() })

  return {
    async one(caller, id) {
      const attachmentIds = await db.write(async (tx) => {
        const [report] = await loadReports(tx, caller.userId, [id])
        if (report?.inbox) throw new RelayError('conflict', 'This report is still in your inbox. Mark it done first.')
        if (report) {
          await deleteReport(tx, id)
          // The run may quote it.
          await clearLastUpdates(tx, [report.run.id])
          announce(tx, caller.userId, { type: 'resync' })
          return []
        }
        const question = await requireQuestion(tx, caller, id)
        if (question.ownerId !== caller.userId) {
          throw new RelayError('forbidden', `Only ${question.owner}, whose agent asked this question, can delete it.`)
        }
        if ((await settled(tx, [question])).length === 0) {
          const open = 'This question is still open. Answer or dismiss it first.'
          const awaited = 'The agent has not received the answer yet. Try again once it has, or its run has ended.'
          throw new RelayError('conflict', question.state === 'open' ? open : awaited)
        }
        await announceQuestion(tx, question)
        return deleteAndListAttachments(tx, [id])
      })
      await dropAttachments(attachmentIds)
    },

    async all({ userId }) {
      const total = { deleted: 0, kept: 0 }
      let cursor: string | null = null
      do {
        refuseWhenStopping()
        const after = fromCursor(cursor ?? undefined)
        const { entries, next, ids, attachmentIds } = await db.write(async (tx) => {
          const page = cutPage(await ownQuestions(tx, userId, { after, limit: batchSize + 1 }), batchSize)
          const ids = idsOf(await settled(tx, page.entries))
          return { ...page, ids, attachmentIds: await deleteAndListAttachments(tx, ids) }
        })
        total.deleted += ids.length
        total.kept += entries.length - ids.length
        cursor = next
        await dropAttachments(attachmentIds)
      } while (cursor)
      await deleteThreads(userId)
      await db.write(async (tx) => {
        for (const id of [userId, ...(await teamIdsOf(tx, userId))]) announce(tx, id, { type: 'resync' })
      })
      return total
    },

    async oldAttachments({ userId }) {
      const found: OldAttachments[] = []
      for (const days of offeredDays) {
        found.push({ olderThanDays: days, ...(await db.read((tx) => measureImages(tx, ageOf(days), userId))) })
      }
      return found
    },

    async attachments({ userId }, olderThanDays) {
      const batch = { ...ageOf(olderThanDays), limit: imagesAtOnce }
      let deleted = 0
      for (let more = true; more; ) {
        refuseWhenStopping()
        const count = await db.write((tx) => pruneImages(tx, batch, userId))
        deleted += count
        more = count > 0
      }
      await db.write(async (tx) => announce(tx, userId, { type: 'resync' }))
      return { deleted }
    },
  }
}
