// Gives each answer and note to the agent once: adds those that are pending to a result, and reports what was written.

import { isTaken } from '@beckon/client'
import type { Attachment, Pending, Question } from '@beckon/contract'
import { limits } from '@beckon/contract/limits'
import { type DownloadTime, downloadAll, receiveSecrets } from './answer-parts.ts'
import type { Host } from './host.ts'
import type { Section } from './result.ts'
import * as say from './result-text.ts'

/** A question or note that a call holds until its result is settled. */
export type Held = {
  id: string
  /** Set once the result has the answer or the note in it. */
  delivers?: 'answer' | 'note'
  /** The fields of the answer whose secrets could not be saved. */
  lostSecrets?: number[]
  /** Set for the question that the call waited on. */
  callId?: string
}

/** A late answer or a note. It is added to a result that is about something else. */
type Addition = { id: string; kind: 'answer' | 'note'; text: string; attachments: Attachment[]; question?: Question }

/** Short, since a look-up may come after the budget. What is missed comes with the next result. */
export const lookUpSeconds = 4

/** Clients read at most 10 MiB at once, so a result takes about one full answer's worth and leaves the rest. */
const roomPerResult = limits.answerText + limits.images * 20_000
const roomOf = (text: string, images: number): number => text.length + images * 40_000

export function findPending({ client, run }: Host, signal: AbortSignal): Promise<Pending> {
  return client
    .call('GET /runs/:id/pending', { params: { id: run.id } }, { signal, timeoutSeconds: lookUpSeconds })
    .catch(() => ({ notes: [], questions: [] }))
}

/** The call's own sections, followed by what the run has not yet received. What it adds is recorded in `held`. */
export async function withPending(
  host: Host,
  own: Section[],
  { pending, held, download }: { pending: Pending; held: Held[]; download: DownloadTime },
): Promise<Section[]> {
  const { link } = host
  const state = link.store.read()
  const heldHere = (id: string): Held | undefined => held.find((one) => one.id === id && !one.callId)
  const free = listAdditions(host.isSubagent ? { ...pending, notes: [] } : pending).filter(
    ({ id }) => heldHere(id) || !isTaken(state, id),
  )
  const fitting = thoseThatFit(free, own)
  // A hook may have taken one since the state was read.
  held.push(...link.take(fitting.map(({ id }) => id)).map((id) => ({ id })))

  const added = fitting.map(async ({ kind, id, text, attachments, question }): Promise<Section[]> => {
    const mine = heldHere(id)
    if (!mine) return []
    mine.delivers = kind
    if (isBareDismissal(question)) return []
    const secrets = question && (await receiveSecrets(host.vault, question))
    mine.lostSecrets = secrets?.lost
    const downloads = await downloadAll(host, attachments, download)
    return [{ text: secrets?.text ? `${text}\n${secrets.text}` : text, downloads }]
  })
  const dismissed = fitting.filter(({ id, question }) => heldHere(id) && isBareDismissal(question)).length
  return [
    ...own,
    ...(dismissed > 0 ? [{ text: say.dismissedEarlier(dismissed) }] : []),
    ...(await Promise.all(added)).flat(),
  ]
}

function isBareDismissal(question: Question | undefined): boolean {
  const answer = question?.answer
  return answer?.kind === 'decline' && !answer.text.trim() && answer.comments.length + answer.attachments.length === 0
}

/** In the order in which they were written, so that the latest word comes last. */
function listAdditions({ questions, notes }: Pending): Addition[] {
  const answers = questions.flatMap((question) => {
    const { id, answer } = question
    return answer ? [{ ...answer, id, question, kind: 'answer' as const, text: say.lateAnswer(question, answer) }] : []
  })
  const written = notes.map((note) => ({ ...note, at: note.createdAt, kind: 'note' as const, text: say.note(note) }))
  return [...answers, ...written].sort((a, b) => a.at - b.at)
}

function thoseThatFit(additions: Addition[], own: Section[]): Addition[] {
  let used = own.reduce((sum, { text, downloads = [] }) => sum + roomOf(text, downloads.length), 0)
  // Beside a short status there is always room for one, however large, or it would never be delivered.
  const least = used < roomPerResult / 10 ? 1 : 0
  return additions.filter(({ text, attachments }, index) => {
    used += roomOf(text, attachments.length)
    return index < least || used <= roomPerResult
  })
}

/** Tells the relay what was delivered, and that the call has ended. The rest is released, to come with a later result. */
export function settle({ link, vault }: Host, held: Held[], written: boolean): void {
  for (const { id, delivers, lostSecrets, callId } of held) {
    if (written && delivers) {
      if (delivers === 'answer') vault?.forget(id)
      link.delivered(id, delivers, lostSecrets)
    } else {
      link.release(id)
      if (callId) link.queue({ callEnded: { id, callId, reason: written ? 'check_in' : 'cancelled' } })
    }
  }
}
