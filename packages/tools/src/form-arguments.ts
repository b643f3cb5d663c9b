import type { Field } from '@beckon/contract'
import { limits } from '@beckon/contract/limits'
import {
  ArgumentError,
  type Fields,
  firstGiven,
  isSaid,
  readFlag,
  readLabel,
  readList,
  readText,
  unlessNull,
} from './loose-values.ts'
import { readMultiple, readOptions } from './option-arguments.ts'

/** Our name first, then those of Claude Code's `AskUserQuestion`, Codex's `request_user_input` and our own API. */
const names = {
  questions: ['questions', 'fields'],
  label: ['question', 'label', 'title', 'message', 'prompt', 'text', 'header'],
  secret: ['secret', 'isSecret', 'is_secret'],
  kind: ['kind', 'type'],
}

const kindsByName = new Map<unknown, Field['kind']>([
  ['number', 'number'],
  ['integer', 'number'],
  ['boolean', 'boolean'],
  ['yesno', 'boolean'],
  ['secret', 'secret'],
  ['password', 'secret'],
])

/** A secret that is asked for as text ends up in the transcript. */
const isSecret = (fields: Fields): boolean => names.secret.some((name) => isSaid(fields[name]))

const listed = (fields: Fields): unknown[] => readList(firstGiven(fields, names.questions), 'questions')

export const asksForForm = (fields: Fields): boolean => listed(fields).length > 0 || isSecret(fields)

/** The form that a call asks for, if any. `secret` beside a message, with no `questions`, asks for one secret. */
export function readForm(fields: Fields, message: string | undefined): Field[] | undefined {
  const items = listed(fields)
  if (isSecret(fields)) {
    if (items.length > 0) throw new ArgumentError('secret belongs inside the one of questions that asks for it.')
    return message === undefined ? undefined : [readField({ question: message, secret: true }, 'message')]
  }
  if (items.length > limits.fields) {
    throw new ArgumentError(
      `questions has more than the limit of ${limits.fields} questions. Ask the most pressing first.`,
    )
  }
  return items.length > 0 ? items.map((item, index) => readField(item, `questions[${index}]`)) : undefined
}

function readField(item: unknown, name: string): Field {
  // A list that is not quite JSON arrives as one string, which would be shown as a question, its secrets unmasked.
  if (typeof item === 'string' && /^\s*(\[\s*)?\{/.test(item)) {
    const [parsed, ...more] = readList(item, name)
    if (typeof parsed === 'object' && more.length === 0) return readField(parsed, name)
    throw new ArgumentError(`${name} is not valid JSON. Pass questions as a list of objects.`)
  }
  const fields: Fields = typeof item === 'object' ? Object(item) : { question: item }
  const label = readLabel(firstGiven(fields, names.label), `${name}.question`, limits.fieldLabel)?.trim()
  if (!label) throw new ArgumentError(`${name} has no question. Give each as {"question": "…", "options": […]}.`)
  const header = readLabel(unlessNull(fields.header), `${name}.header`, limits.title)?.trim()
  const description = readLabel(fields.description, `${name}.description`, limits.fieldLabel)?.trim()
  const options = readOptions(fields, { name: `${name}.options`, previews: true })
  const kindName = readText(firstGiven(fields, names.kind), `${name}.kind`, limits.title)?.trim().toLowerCase()
  const masked = isSecret(fields) || isSaid(fields.sensitive) || fields.format === 'password'
  const kind = masked ? 'secret' : (kindsByName.get(kindName) ?? 'text')
  const common = {
    label,
    header: header === label ? undefined : header,
    description,
    required: readFlag(fields.required) || undefined,
  }
  if (options.length === 0)
    return { kind, ...common, integer: (kind === 'number' && kindName === 'integer') || undefined }
  if (kind === 'secret') throw new ArgumentError(`${name} is a secret, so it takes no options. Leave them out.`)
  return { kind: 'choice', ...common, options, ...readMultiple(fields, options) }
}
