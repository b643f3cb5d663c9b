// A notification passes through other people's servers and stays on a lock screen, so it carries no key.
import { mask } from '@beckon/mask'
import { type Held, heldMessageLength } from './outbox-store.ts'
import type { QuestionSubject, Subject } from './subject.ts'
import { maxOptionsLength, maxSourceLength } from './subject-store.ts'
import { createWording, type Reader, summaryLines, type Wording } from './wording.ts'

export type MaskedWord = (subject: Subject, reader: Reader) => Promise<Wording>

/** The texts are masked before the wording cuts them, and its body again, since Markdown may have split a key. */
export function createMaskedWording(): MaskedWord {
  const word = createWording()
  return async (subject, reader) => {
    let hidSomething = false
    async function hide(text: string): Promise<string> {
      const masked = await mask(text)
      hidSomething ||= masked !== text
      return masked
    }
    const wording = word(await maskSubject(subject, hide), reader)
    const body = await hide(wording.body)
    // Two options may now read the same, and nobody can agree to what they were not shown.
    return { ...wording, body, answer: hidSomething ? undefined : wording.answer }
  }
}

type Hide = (text: string) => Promise<string>

async function maskSubject(subject: Subject, hide: Hide): Promise<Subject> {
  if ('question' in subject) return maskQuestion(subject, hide)
  if ('update' in subject) {
    const { update, run } = subject
    const { project } = run.context
    const title = update.title && (await hide(update.title))
    return {
      ...subject,
      update: { ...update, title, message: await hideStart(update.message, maxSourceLength, hide) },
      run: { ...run, context: { ...run.context, project: project && (await hide(project)) } },
    }
  }
  if (subject.type !== 'summary') return subject
  const named = subject.held.filter(({ questionId }) => questionId !== null).slice(0, summaryLines)
  const held = subject.held.map((each) => (named.includes(each) ? maskHeld(each, hide) : each))
  return { ...subject, held: await Promise.all(held) }
}

async function maskQuestion(subject: QuestionSubject, hide: Hide): Promise<QuestionSubject> {
  const { question, handOver } = subject
  // An open page is told from the whole row, of which a notification reads far less.
  const fits = (parts: unknown): boolean => JSON.stringify(parts).length <= maxOptionsLength
  const hideIn = <Part extends { label: string; description?: string }>(parts: Part[]): Promise<Part[]> =>
    Promise.all(
      parts.map(async (part) => ({
        ...part,
        label: await hide(part.label),
        description: part.description && (await hide(part.description)),
      })),
    )
  return {
    ...subject,
    handOver: handOver && { ...handOver, comment: handOver.comment && (await hide(handOver.comment)) },
    question: {
      ...question,
      project: question.project && (await hide(question.project)),
      title: question.title && (await hide(question.title)),
      message: await hideStart(question.message, maxSourceLength, hide),
      options: question.options && fits(question.options) ? await hideIn(question.options) : null,
      fields:
        question.fields && (await hideIn(fits(question.fields) ? question.fields : [{ kind: 'text', label: '…' }])),
    },
  }
}

async function maskHeld(held: Held, hide: Hide): Promise<Held> {
  return {
    ...held,
    project: held.project && (await hide(held.project)),
    title: held.title && (await hide(held.title)),
    message: held.message && (await hideStart(held.message, heldMessageLength, hide)),
  }
}

/**
 * For a text of which the database gave only the start. Its last word may be half a key, which no rule would match,
 * so that is left out. It keeps its length, by which the wording knows that there is more.
 */
async function hideStart(text: string, most: number, hide: Hide): Promise<string> {
  if (text.length <= most) return hide(text)
  return (await hide(text.slice(0, most).replace(/(?<![!-~])[!-~]{1,200}$/, ''))).padEnd(most + 1)
}
