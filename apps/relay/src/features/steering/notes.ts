import { limits, type NewNote, type Note, type Pending, type ThreadEntry } from '@beckon/contract'
import { answerLines, noteIdentity } from '@beckon/contract/content'
import { allows } from '@beckon/contract/permission'
import { type Quotas, rowBytes } from '../../common/quotas.ts'
import type { Row, Tx } from '../../db/index.ts'
import { announce, topics } from '../../platform/announce.ts'
import type { Caller, ChatCaller, LinkCaller, TokenCaller, UserCaller } from '../../platform/caller.ts'
import { keyReused, notFound, RelayError } from '../../platform/errors.ts'
import { excerpt } from '../../platform/excerpt.ts'
import { newId } from '../../platform/ids.ts'
import { cutPage, fromCursor, newestFirst } from '../../platform/page.ts'
import type { Platform } from '../../platform/platform.ts'
import { holdAttachments, pairUploads, requireAnswerImages } from '../attachments/index.ts'
import {
  announceQuestion,
  findQuestionById,
  loadQuestions,
  markAnswerPassedOn,
  type QuestionObserver,
  requireQuestion,
  viewAnswer,
  viewQuestions,
  withoutInput,
} from '../questions/index.ts'
import { findLiveRuns, findRun, isLive, requireRun } from '../runs/index.ts'
import type { Reports } from './reports.ts'
import * as store from './store.ts'
import { viewUpdate } from './updates.ts'

/** Runs inside the write in which these notes were received, or passed on to another run. */
type NoteObserver = (tx: Tx, ids: string[]) => Promise<void>

export type Threads = {
  observe(observer: NoteObserver): void
  page(
    caller: UserCaller,
    runId: string,
    query: { cursor?: string; limit: number },
  ): Promise<{ items: ThreadEntry[]; next: string | null }>
  sendNote(
    caller: UserCaller | LinkCaller,
    runId: string,
    note: NewNote,
    idempotencyKey: string | undefined,
  ): Promise<Note>
  sendFromChat(
    caller: ChatCaller,
    runId: string,
    note: Pick<NewNote, 'text' | 'readUntil'>,
    idempotencyKey: string,
  ): Promise<Note>
  pending(caller: TokenCaller, runId: string): Promise<Pending>
  markReceived(caller: TokenCaller, runId: string, noteIds: string[]): Promise<void>
}

export function createThreads(
  { db, clock }: Platform,
  { quotas, reports }: { quotas: Quotas; reports: Reports },
): Threads {
  const observers: NoteObserver[] = []

  return {
    observe: (observer) => void observers.push(observer),

    page: (caller, runId, { cursor, limit }) =>
      db.read(async (tx) => {
        await requireRun(tx, caller, runId)
        const keys = await store.listThreadKeys(tx, runId, fromCursor(cursor), limit + 1)
        const { entries, next } = cutPage(keys.sort(newestFirst), limit)
        const ids = entries.map((entry) => entry.id)
        const questions = await viewQuestions(tx, caller, await loadQuestions(tx, caller, ids), clock.now())
        const { updates, notes } = await store.loadUpdatesAndNotes(tx, ids)
        const byId = new Map<string, ThreadEntry>()
        for (const question of questions) byId.set(question.id, { type: 'question', question })
        for (const update of updates) byId.set(update.id, { type: 'update', update: viewUpdate(update) })
        for (const note of notes) byId.set(note.id, { type: 'note', note: viewNote(note) })
        return { items: ids.flatMap((id) => byId.get(id) ?? []), next }
      }),

    sendNote: (caller, runId, body, idempotencyKey) =>
      db.write(async (tx) => {
        const now = clock.now()
        const run = await requireRun(tx, caller, runId)
        const questionId = body.questionId ?? (caller.kind === 'link' ? caller.questionId : undefined)
        await tx.lock(`notes:${runId}`)
        const earlier = idempotencyKey ? await store.findNoteByKey(tx, runId, idempotencyKey) : undefined
        // A user's retry does not need the question, which may have been deleted since.
        const looksUp = questionId && (!earlier || caller.kind === 'link')
        const question = looksUp ? await requireQuestion(tx, caller, questionId) : undefined
        if (caller.kind === 'link') requireOwnClosedQuestion(question, runId)
        if (earlier) {
          await requireSameNote(tx, caller, earlier, { ...body, questionId })
          return viewNote(earlier)
        }
        if (body.text.trim() === '' && body.attachments.length === 0) {
          throw new RelayError('empty_answer', 'The note is empty. Write some text or attach something.')
        }
        requireLive(run, now)
        if (body.passOn) {
          await passOn(tx, caller, body.passOn, question, now)
          for (const observer of observers) await observer(tx, [body.passOn])
        }

        const note = {
          id: newId(now),
          runId,
          idempotencyKey: idempotencyKey ?? null,
          createdAt: now,
          receivedAt: null,
          passedOnAt: null,
          by: caller.name,
          byLink: caller.kind === 'link',
          questionId: question?.id ?? '',
          about: question ? excerpt(withoutInput(question).message) : null,
          // An answer that is sent on to another run brings its images, which were checked when it was given.
          attachments: await requireAnswerImages(tx, caller, body.attachments, question?.answerAttachments ?? []),
          text: body.text,
        }
        await quotas.store(tx, caller, rowBytes(note.text))
        await postNote(tx, run.userId, note)
        // What was written for a question or for another run is no reply to this run's report.
        if (!question && !body.passOn) await reports.replied(tx, run, body.readUntil)
        return viewNote(note)
      }),

    sendFromChat: (caller, runId, { text, readUntil }, idempotencyKey) =>
      db.write(async (tx) => {
        const now = clock.now()
        const run = await requireRun(tx, caller, runId)
        await tx.lock(`notes:${runId}`)
        const earlier = await store.findNoteByKey(tx, runId, idempotencyKey)
        if (earlier) return viewNote(earlier)
        requireLive(run, now)
        const plain = {
          questionId: '',
          about: null,
          attachments: [],
          byLink: false,
          receivedAt: null,
          passedOnAt: null,
        }
        const note = { id: newId(now), runId, idempotencyKey, createdAt: now, by: caller.name, text, ...plain }
        await quotas.store(tx, caller, rowBytes(text))
        await postNote(tx, run.userId, note)
        await reports.replied(tx, run, readUntil)
        return viewNote(note)
      }),

    pending: (caller, runId) =>
      db.read(async (tx) => {
        const run = await requireRun(tx, caller, runId)
        const { notes, answers } = await store.findUnreceived(tx, runId, limits.pendingPerResult)
        // Answers to large questions come a page at a time. The rest go with later results.
        const ids = cutPage(answers, limits.pendingPerResult).entries.map(({ id }) => id)
        const questions = await loadQuestions(tx, caller, ids)
        const answered = await viewQuestions(tx, caller, questions, clock.now(), run)
        return { notes: notes.map(viewNote), questions: answered.filter(({ agent }) => agent.state !== 'waiting') }
      }),

    markReceived: (caller, runId, noteIds) =>
      db.write(async (tx) => {
        await requireRun(tx, caller, runId)
        await store.markNotesReceived(tx, runId, noteIds, clock.now())
        for (const observer of observers) await observer(tx, noteIds)
        announce(tx, caller.userId, { type: 'run', id: runId })
      }),
  }
}

function requireLive(run: Row<'runs'>, now: number): void {
  if (!isLive(run, now)) throw new RelayError('run_ended', 'This run has ended. Send the note to a live run.')
}

/** Stores a note, and tells its run and its user's open apps. */
async function postNote(tx: Tx, userId: string, note: Row<'notes'>): Promise<void> {
  const { runId } = note
  await store.insertNote(tx, note)
  await holdAttachments(tx, { runId }, note.attachments)
  tx.wake(topics.news(runId))
  announce(tx, userId, { type: 'run', id: runId })
}

async function requireSameNote(tx: Tx, caller: Caller, earlier: Row<'notes'>, body: NewNote): Promise<void> {
  const { stored, sent } = await pairUploads(tx, caller, earlier.attachments, body.attachments)
  // Null is a note that was stored before its question's id was kept, and '' one that has no question.
  const questionId = (earlier.questionId ?? body.questionId) || undefined
  const first = noteIdentity({ ...earlier, attachments: stored, questionId })
  if (first !== noteIdentity({ ...body, attachments: sent })) throw keyReused('note')
}

/** Records that the question's answer, or else the note with this id, has gone to another run. */
async function passOn(
  tx: Tx,
  caller: UserCaller | LinkCaller,
  id: string,
  question: Row<'questions'> | undefined,
  now: number,
): Promise<void> {
  if (caller.kind === 'link') throw new RelayError('forbidden', 'Sign in to pass something on to another run.')
  if (id === question?.id) {
    const passed = await markAnswerPassedOn(tx, id, now)
    if (passed) return announceQuestion(tx, passed)
  } else {
    const [note] = (await store.loadUpdatesAndNotes(tx, [id])).notes
    if (!note || !(await findRun(tx, caller, note.runId))) throw notFound('note')
    if (await store.markNotePassedOn(tx, id, now)) {
      tx.wake(topics.news(note.runId))
      return announce(tx, caller.userId, { type: 'run', id: note.runId })
    }
  }
  throw new RelayError('conflict', 'An agent has received this, or it was already passed on. Nothing was sent.')
}

/** A link sends a note only to rescue a draft whose question has closed. */
function requireOwnClosedQuestion(question: Row<'questions'> | undefined, runId: string): void {
  if (question?.runId !== runId) throw notFound('run')
  if (question.state === 'open') throw new RelayError('forbidden', 'The question is still open. Answer it instead.')
}

function viewNote(note: Row<'notes'>): Note {
  const { id, runId, text, attachments, about, by, createdAt, receivedAt, passedOnAt } = note
  const byLink = note.byLink ?? false
  return { id, runId, text, attachments, about, by, byLink, createdAt, receivedAt, passedOnAt }
}

/**
 * A client accepts a message only with a denial, so any text or file that comes with an Allow is sent to the run as a
 * note.
 */
export const allowCommentsAsNotes: QuestionObserver = {
  async closed(tx, { id, kind, state, runId, ownerId }) {
    if (kind !== 'permission' || state !== 'answered' || !runId) return
    const question = await findQuestionById(tx, id)
    const answer = question && viewAnswer(question)
    if (!question || answer?.kind !== 'reply' || !allows(question, answer)) return
    const { attachments, by, at } = answer
    const text = answerLines(question, { ...answer, choices: [] }).join('\n')
    if (text.trim() === '' && attachments.length === 0) return
    if (!(await findLiveRuns(tx, [runId], at)).has(runId)) return

    const unsent = { idempotencyKey: null, byLink: false, receivedAt: null, passedOnAt: null }
    const quoting = { questionId: id, about: excerpt(withoutInput(question).message) }
    await postNote(tx, ownerId, { id: newId(at), runId, createdAt: at, by, text, attachments, ...quoting, ...unsent })
  },
}
