import { answerLines } from '@beckon/contract/content'
import { allows } from '@beckon/contract/permission'
import { excerpt } from '../../platform/excerpt.ts'
import { newId } from '../../platform/ids.ts'
import { findQuestionById, type QuestionObserver, viewAnswer, withoutInput } from '../questions/index.ts'
import { liveRunIds } from '../runs/index.ts'
import { postNote } from './notes.ts'

/** A client takes words only with a denial, so what a person adds to an Allow goes on to the run as a note. */
export const remarksAsNotes: QuestionObserver = {
  async closed(tx, { id, kind, state, runId, ownerId }) {
    if (kind !== 'permission' || state !== 'answered' || !runId) return
    const question = await findQuestionById(tx, id)
    const answer = question && viewAnswer(question)
    if (!question || answer?.kind !== 'reply' || !allows(question, answer)) return
    const { attachments, by, at } = answer
    const text = answerLines(question, { ...answer, choices: [] }).join('\n')
    if (text.trim() === '' && attachments.length === 0) return
    if (!(await liveRunIds(tx, [runId], at)).has(runId)) return

    const unsent = { idempotencyKey: null, byLink: false, receivedAt: null, passedOnAt: null }
    const quoting = { questionId: id, about: excerpt(withoutInput(question).message) }
    await postNote(tx, ownerId, { id: newId(at), runId, createdAt: at, by, text, attachments, ...quoting, ...unsent })
  },
}
