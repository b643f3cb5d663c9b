import type { Answer, Field } from '@beckon/contract'
import { answerLines, formMessage, writtenOf } from '@beckon/contract/content'
import { pairInWords, pairsOf } from '@beckon/contract/form'
import { askOwner, type Prompt } from './ask-owner.ts'
import { type Hook, textOf } from './event.ts'

export const onlyAttachment = 'This tool cannot take an answer that is only an attachment.'
const leftOpen = '(The user left this one open. That is not approval.)'

/** Asks a client's own multiple-choice questions. `wrap` gets each answer under its question, and gives the output. */
export async function answerChoices(
  hook: Hook,
  questions: unknown[],
  wrap: (answers: Record<string, string>) => object,
): Promise<void> {
  if (questions.length === 0) return
  const fields = questions.map(readField)

  function decide(said: string[]): object {
    if (!said.some(Boolean)) throw new Error(onlyAttachment)
    return wrap(Object.fromEntries(fields.map(({ label }, index) => [label, said[index] || leftOpen])))
  }
  const [first] = fields
  if (first && fields.length === 1) {
    const prompt = { ...promptOf(first), fromClient: true }
    return askOwner(hook, prompt, (reply) => decide([inWords(prompt, reply)]))
  }
  const form = { message: formMessage(fields), options: [], fields, fromClient: true }
  await askOwner(hook, form, (reply) => {
    const said = pairsOf(fields, reply.values).map(pairInWords)
    const rest = inWords(form, reply)
    // The tool has no place for words about the whole form.
    if (rest) said.push(`${said.pop() || leftOpen}\n\nAbout all the questions, the user adds: ${rest}`)
    return decide(said)
  })
}

export function readField(given: unknown): Field {
  const { question, header, options: listed, multiSelect }: Record<string, unknown> = Object(given)
  const common = { label: textOf(question) ?? '', header: textOf(header) }
  const options = (Array.isArray(listed) ? listed : []).map((option) => ({
    label: textOf(option?.label) ?? '',
    description: textOf(option?.description),
    preview: textOf(option?.preview),
  }))
  if (options.length === 0) return { kind: 'text', ...common }
  return { kind: 'choice', ...common, options, multiple: multiSelect === true }
}

/** One question needs no form. */
export function promptOf({ label, header, options = [], multiple }: Field): Prompt {
  return { message: label, title: header || undefined, options, multiple }
}

export function linesOf(prompt: Prompt, reply: Answer): string[] {
  const written = writtenOf(reply)
  return answerLines(prompt, { ...written, text: written.text.trim() })
}

const inWords = (prompt: Prompt, reply: Answer): string => linesOf(prompt, reply).join(', ')
