import type { Attachment, Pending, Question } from '@beckon/contract'
import { limits } from '@beckon/contract/limits'
import type { Carried } from './carried.ts'
import { type DownloadTime, downloadAll } from './downloads.ts'
import type { Host } from './host.ts'
import type { Section } from './result.ts'
import * as say from './result-text.ts'
import { receiveSecrets } from './secrets.ts'

/** A late answer or a note, which rides along with a result that is about something else. */
type Rider = { id: string; kind: 'answer' | 'note'; text: string; attachments: Attachment[]; question?: Question }

/** Short, since a look-up may come after the budget. What is missed rides with the next result. */
export const lookUpSeconds = 4

/** Clients read at most 10 MiB at once, so a result takes about one full answer's worth and leaves the rest. */
const roomPerResult = limits.answerText + limits.images * 20_000
const roomOf = (text: string, images: number): number => text.length + images * 40_000

export const nothingPending: Pending = { notes: [], questions: [] }

export function findPending({ client, run }: Host, signal: AbortSignal): Promise<Pending> {
  return client
    .call('GET /runs/:id/pending', { params: { id: run.id } }, { signal, timeoutSeconds: lookUpSeconds })
    .catch(() => nothingPending)
}

/** The call's own sections, followed by what the run has not yet received. That is held, and added to `carried`. */
export async function withRiders(
  host: Host,
  own: Section[],
  { pending, carried, download }: { pending: Pending; carried: Carried[]; download: DownloadTime },
): Promise<Section[]> {
  const { ledger } = host
  // No await between the check and the hold, or two calls could take the same one.
  const free = listRiders(pending).filter(({ id }) => !ledger.isHeld(id))
  const riders = thoseThatFit(free, own).map(async ({ kind, id, text, attachments, question }) => {
    ledger.hold(id)
    carried.push({ kind, id })
    const secrets = question && (await receiveSecrets(host.vault, question))
    return {
      text: secrets ? `${text}\n${secrets}` : text,
      downloads: await downloadAll(host, attachments, download),
    }
  })
  return [...own, ...(await Promise.all(riders))]
}

/** In the order in which they were written, so that the latest word comes last. */
function listRiders({ questions, notes }: Pending): Rider[] {
  const answers = questions.flatMap((question) => {
    const { id, answer } = question
    return answer ? [{ ...answer, id, question, kind: 'answer' as const, text: say.lateAnswer(question, answer) }] : []
  })
  const written = notes.map((note) => ({ ...note, at: note.createdAt, kind: 'note' as const, text: say.note(note) }))
  return [...answers, ...written].sort((a, b) => a.at - b.at)
}

function thoseThatFit(riders: Rider[], own: Section[]): Rider[] {
  let used = own.reduce((sum, { text, downloads = [] }) => sum + roomOf(text, downloads.length), 0)
  // Beside a short status there is always room for one, however large, or it would never be delivered.
  const least = used < roomPerResult / 10 ? 1 : 0
  return riders.filter(({ text, attachments }, index) => {
    used += roomOf(text, attachments.length)
    return index < least || used <= roomPerResult
  })
}
