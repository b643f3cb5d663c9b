// A form's rules, and its answer in words. The relay and the app check a value with the same code.
import { answerLines, isGiven, orderedChoices, type Written } from './content.ts'
import type { Field, Option, Value } from './fields.ts'
import type { NewAnswer, Question } from './questions.ts'

/** What can be wrong with a value. The relay and the app each have their own words for these. */
export type Problem =
  | 'required'
  | 'no_such_option'
  | 'only_one'
  | 'options_only'
  | 'choice_count'
  | 'length'
  | 'format'
  | 'not_a_number'
  | 'not_whole'
  | 'range'
  | 'not_sealed'

/** The rules of one kind of field.  */
type FieldKind = {
  /** What a value's `choices` point into. */
  options(field: Field): Option[]
  /** Called only for a value that is not empty, and whose choices exist. */
  problem(field: Field, value: Required<Pick<Value, 'choices' | 'text'>>): Problem | undefined
}

const isWithin = ({ min = -Infinity, max = Infinity }: Field, amount: number): boolean => amount >= min && amount <= max

const choiceKind: FieldKind = {
  options: ({ options = [] }) => options,
  problem(field, { choices, text }) {
    if (choices.length > 1 && !field.multiple && !field.severalOnRequest) return 'only_one'
    if (field.optionsOnly && text.trim()) return 'options_only'
    return isWithin(field, choices.length) ? undefined : 'choice_count'
  },
}

/** A choice, and not a switch, since a switch that nobody touched would still say something. */
const booleanKind: FieldKind = { options: () => [{ label: 'Yes' }, { label: 'No' }], problem: choiceKind.problem }

/** Narrower than `Number`, which also reads 0x10 and Infinity. A comma means different things in different places. */
const decimal = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i

const numberKind: FieldKind = {
  options: () => [],
  problem(field, { text }) {
    const amount = Number(text)
    if (!decimal.test(text.trim()) || !Number.isFinite(amount)) return 'not_a_number'
    if (field.integer && !Number.isSafeInteger(amount)) return 'not_whole'
    return isWithin(field, amount) ? undefined : 'range'
  },
}

/** `Date.parse` takes the 30th of February for a day in March. */
const isDate = (text: string): boolean => new Date(`${text}T00:00Z`).toJSON()?.slice(0, 10) === text

const formats: Record<NonNullable<Field['format']>, (text: string) => boolean> = {
  email: (text) => /^[^\s@]+@[^\s@.]+(\.[^\s@.]+)+$/.test(text),
  uri: (text) => !/\s/.test(text) && URL.canParse(text),
  date: isDate,
  'date-time': (text) =>
    isDate(text.slice(0, 10)) && /^T([01]\d|2[0-3])(:[0-5]\d){2}(\.\d+)?(Z|[+-]\d\d:\d\d)$/.test(text.slice(10)),
}

const textKind: FieldKind = {
  options: () => [],
  problem(field, value) {
    if (!isWithin(field, [...value.text].length)) return 'length'
    return field.format && !formats[field.format](value.text) ? 'format' : undefined
  },
}

export const sealing = { alg: 'ECDH-ES', enc: 'A256GCM' } as const

/** Goes in the protected header, so that a sealed value opens as the answer to no other field or question. */
export const bindingOf = (questionId: string, index: number): string => `${questionId}/${index}`

/** A compact JWE as `sealing` makes it: a header, no wrapped key, a nonce, the ciphertext and a tag. */
const sealed = /^eyJ[\w-]+\.\.[\w-]{16}\.[\w-]+\.[\w-]{22}$/

const secretKind: FieldKind = {
  options: () => [],
  problem: (_field, { text }) => (sealed.test(text) ? undefined : 'not_sealed'),
}

const kinds: Record<Field['kind'], FieldKind> = {
  choice: choiceKind,
  text: textKind,
  number: numberKind,
  boolean: booleanKind,
  secret: secretKind,
}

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
  if (kind === 'decline') {
    // Its text is only a remark, so it need not fit its field.
    const decides = values.some(
      (value, index) => value.choices?.length || (fields[index]?.kind === 'secret' && isGiven(value)),
    )
    return decides
      ? invalid(
          'values: a decline makes no decision, so it carries no choice and no secret. Leave them out, or send a reply.',
        )
      : undefined
  }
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

/** A whole answer in words: its form's values, and then the rest. */
export function answerInWords(
  question: Pick<Question, 'options'> & { fields?: Field[] | null },
  answer: Written,
): string[] {
  return [...formLines(question.fields ?? [], answer.values), ...answerLines(question, answer)]
}
