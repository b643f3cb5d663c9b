// A form's rules, and its answer in words. It stands apart from content.ts, so that a plain question loads none of it.
import { isGiven, orderedChoices } from './content.ts'
import { boolean } from './field-kinds/boolean.ts'
import { choice } from './field-kinds/choice.ts'
import type { FieldKind, Problem } from './field-kinds/kind.ts'
import { number } from './field-kinds/number.ts'
import { secret } from './field-kinds/secret.ts'
import { text } from './field-kinds/text.ts'
import type { Field, Value } from './fields.ts'
import type { NewAnswer } from './questions.ts'

const kinds: Record<Field['kind'], FieldKind> = { choice, text, number, boolean, secret }

export function problemOf(field: Field, value: Value = {}): Problem | undefined {
  if (!isGiven(value)) return field.required ? 'required' : undefined
  const kind = kinds[field.kind]
  const choices = orderedChoices(value.choices ?? [])
  if (choices.some((index) => !kind.options(field)[index])) return 'no_such_option'
  return kind.problem(field, { choices, text: value.text ?? '' })
}

export function boundsInWords({ min, max }: Field): string {
  return [min !== undefined && `at least ${min}`, max !== undefined && `at most ${max}`].filter(Boolean).join(' and ')
}

// None quotes the value, which may be a secret that was not sealed.
const problemTexts: Record<Problem, (field: Field) => string> = {
  required: () => 'is required',
  no_such_option: () => 'has no such option',
  only_one: () => 'takes only one choice',
  options_only: () => 'takes only its options, and no text',
  choice_count: (field) => `takes ${boundsInWords(field)} of its options`,
  length: (field) => `takes ${boundsInWords(field)} characters`,
  format: ({ format }) => `takes text in the format ${format}`,
  not_a_number: () => 'takes a number as its text, such as 42 or 0.5',
  not_whole: () => 'takes a whole number',
  range: (field) => `takes a number that is ${boundsInWords(field)}`,
  not_sealed: () => "is a secret, and takes only a JWE that is sealed to the field's publicKey",
}

type Fault = { code: 'incomplete_answer' | 'invalid_value'; message: string }

/** Why these fields cannot take the answer's values, if they cannot. Only a reply must fill what is required. */
export function formFault(fields: Field[], { kind, values = [] }: NewAnswer): Fault | undefined {
  if (values.length === 0 && kind !== 'reply') return undefined
  if (values.length < fields.length) {
    const message = `This question is a form, and the answer lacks some of its parts, so nothing was sent. Send ${fields.length} values, one for each field.`
    return { code: 'incomplete_answer', message }
  }
  const invalid = (message: string): Fault => ({ code: 'invalid_value', message })
  if (values.length > fields.length)
    return invalid(`values: there are ${values.length}, and the question has ${fields.length} fields.`)
  if (kind === 'decline' && values.some(isGiven))
    return invalid('values: a decline makes no decision. Leave them out, or send a reply.')
  for (const [index, field] of fields.entries()) {
    const problem = problemOf({ ...field, required: field.required && kind === 'reply' }, values[index])
    if (problem) return invalid(`values.${index}: "${field.label.slice(0, 80)}" ${problemTexts[problem](field)}.`)
  }
  return undefined
}

/** A field with what was chosen and written for it. A secret has no text here, sealed or not. */
export type Pair = { field: Field; given: boolean; chosen: string[]; text: string }

export function pairsOf(fields: Field[] = [], values: Value[] = []): Pair[] {
  return fields.map((field, index) => {
    const { choices = [], text = '' } = values[index] ?? {}
    const options = kinds[field.kind].options(field)
    const chosen = choices.flatMap((choice) => options[choice]?.label ?? [])
    return { field, given: isGiven(values[index]), chosen, text: field.kind === 'secret' || !text.trim() ? '' : text }
  })
}

export const pairInWords = ({ chosen, text }: Pair): string => [...chosen, text.trim()].filter(Boolean).join(', ')

/** A line for each field that was answered, leaving out secrets. */
export function formLines(fields: Field[] | undefined, values: Value[] | undefined): string[] {
  return pairsOf(fields, values)
    .filter(pairInWords)
    .map((pair) => `${pair.field.label} → ${pairInWords(pair)}`)
}
