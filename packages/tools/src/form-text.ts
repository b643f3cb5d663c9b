// What a model reads of a form's answer.
import type { Answer, Field, Question } from '@beckon/contract'
import { type Pair, pairsOf } from '@beckon/contract/form'
import { quoteBlock, quoteInline, quoteStart } from './quoting.ts'

function pairLines({ field, given, chosen, text }: Pair): string[] {
  if (!given) return ['LEFT OPEN: they gave no answer to this one. That is not approval.']
  if (field.kind === 'secret') return ['They entered the secret, which is not shown to you.']
  const none = field.options?.length ? ['They chose none of your options.'] : []
  const choices = chosen.length > 0 ? chosen.map((label) => `They chose: ${quoteInline(label)}`) : none
  return text ? [...choices, `They wrote:\n${quoteBlock(text)}`] : choices
}

/** Each question with its answer. Empty unless it is a form. */
export function formBody({ fields }: Question, { values, text }: Answer): string {
  const parts = pairsOf(fields, values).map((pair, index) =>
    [`\nQuestion ${index + 1}: ${quoteStart(pair.field.label)}`, ...pairLines(pair)].join('\n'),
  )
  return parts.length > 0 && text.trim() ? `${parts.join('\n')}\n` : parts.join('\n')
}

export function secretSaved({ label }: Field, path: string): string {
  const word = `'${path.replaceAll("'", "'\\''")}'`
  return `The secret for ${quoteStart(label)} is saved at ${path}\nDo not read or print that file, which would put the value in this conversation. Let a command read it, as in: NAME="$(cat ${word})" command. It is removed when this session ends, or after a day.`
}

export const secretLost = ({ label }: Field, cause: string): string =>
  `The secret for ${quoteStart(label)} could not be opened: ${cause}. You do not have it. Ask for it again as a new question, with secret: true.`
