import type { Field, Option } from '@beckon/contract'
import { formMessage, type GivenQuestion, type Sources } from '@beckon/contract/content'
import { limits } from '@beckon/contract/limits'
import { localImages } from '@beckon/markdown/local-images'
import {
  ArgumentError,
  type Fields,
  firstGiven,
  isBlank,
  isSaid,
  readFlag,
  readLabel,
  readList,
  readText,
  unlessNull,
  withLeakedArguments,
} from './loose-values.ts'

type UpdateContent = { message: string; title: string | undefined } & Sources

/** At least one of the two is there. */
type AskArguments = { content: GivenQuestion | undefined; resume: string | undefined }

/** Our name first, then those of the tools that Beckon replaces. Other keys, such as `timeout`, are ignored. */
const names = {
  message: ['message', 'summary', 'prompt', 'question', 'text'],
  images: ['message_images', 'images'],
  files: ['files', 'file', 'attachments'],
  title: ['title', 'header_label', 'header'],
  placeholder: ['feedback_placeholder', 'placeholder'],
  rule: ['approvals', 'excludeOwner', 'exclude_owner', 'not_me'],
  imageSource: ['path', 'url', 'uri', 'src'],
}
const prose = [...names.message, ...names.title]

export function readAskArguments(sent: Fields): AskArguments {
  const fields = withLeakedArguments(sent, prose)
  if (names.rule.some((name) => isSaid(fields[name]))) {
    throw new ArgumentError(
      'This tool takes the first answer, and cannot count approvals or exclude its user. For those, run `beckon ask` with --approvals N or --not-me.',
    )
  }
  const resume = readText(unlessNull(fields.resume), 'resume', limits.url)
  const options = readOptions(fields, 'predefined_options')
  const title = readTitle(fields)
  const given = readMessage(fields)
  const form = readForm(fields, given)
  const message =
    given ?? (form && formMessage(form)) ?? (options.length > 0 ? (title ?? 'Choose an option.') : undefined)
  if (message === undefined) {
    if (resume) return { content: undefined, resume }
    throw new ArgumentError('message is missing or blank. Put the question in it, or pass resume to keep waiting.')
  }
  const yesOrNo = options.length === 0 && fields.question_type === 'yesno'
  const content = {
    message,
    title,
    ...readSourceArguments(fields, message),
    options: yesOrNo ? [{ label: 'Yes' }, { label: 'No' }] : options,
    ...readMultiple(fields, options),
    fields: form,
    to: readText(unlessNull(fields.to), 'to', limits.label)?.trim(),
    placeholder: readLabel(firstGiven(fields, names.placeholder), 'placeholder', limits.title),
  } satisfies Record<keyof GivenQuestion, unknown>
  return { content, resume }
}

export function readNotifyArguments(sent: Fields): UpdateContent {
  const fields = withLeakedArguments(sent, prose)
  if (asksForForm(fields)) throw new ArgumentError('notify_user asks nothing. Pass questions to interactive_feedback.')
  const message = readMessage(fields)
  if (message === undefined) throw new ArgumentError('message is missing or blank. Put the news in it.')
  return { message, title: readTitle(fields), ...readSourceArguments(fields, message) }
}

function readMessage(fields: Fields): string | undefined {
  return readText(firstGiven(fields, names.message), 'message', limits.message)
}

function readTitle(fields: Fields): string | undefined {
  return readLabel(unlessNull(firstGiven(fields, names.title)), 'title', limits.title)?.trim()
}

function readSourceArguments(fields: Fields, message: string): { [Name in keyof Required<Sources>]: Sources[Name] } {
  const images = readImageSources(fields)
  const files = [...new Set(readList(firstGiven(fields, names.files), 'files').map(readPath))]
  const diff = readRevision(fields.diff)
  const room = limits.images - images.length - files.length - (diff ? 1 : 0)
  if (room < 0) {
    throw new ArgumentError(`files, message_images and diff are more than the limit of ${limits.images}. Send fewer.`)
  }
  const bare = (source: string): string => source.replace(/^\.\//, '')
  const named = [...images, ...files].map(bare)
  const shown = localImages(message, limits.images).filter((source) => !named.includes(bare(source)))
  return { images: [...images, ...shown.slice(0, room)], files: files.length > 0 ? files : undefined, diff }
}

function readPath(item: unknown): string {
  const given = typeof item === 'object' ? firstGiven(Object(item), names.imageSource) : item
  const path = readText(given, 'A path in files', limits.path)?.trim()
  if (!path) throw new ArgumentError('An item in files has no path. Pass each as the path of a file.')
  return path
}

function readRevision(value: unknown): string | undefined {
  if (value === true || value === 'true') return 'working'
  if (typeof value === 'string' && value.trim().includes('\n')) {
    throw new ArgumentError(
      'diff takes "working", a git revision or a range, and not the text of a diff. Beckon runs git.',
    )
  }
  return value === 'false' ? undefined : readText(unlessNull(value), 'diff', limits.title)?.trim()
}

function readImageSources(fields: Fields): string[] {
  const sources = new Set(readList(firstGiven(fields, names.images), 'message_images').map(readImageSource))
  if (sources.size > limits.images) {
    throw new ArgumentError(`message_images has more than the limit of ${limits.images} images. Send fewer.`)
  }
  return [...sources]
}

/** What names no image is passed on all the same: it ends as a warning, and does not stop the question. */
function readImageSource(item: unknown): string {
  if (typeof item !== 'object') return String(item).trim()
  const fields: Fields = Object(item)
  // MCP's own image block.
  if (typeof fields.data === 'string')
    return fields.data.startsWith('data:') ? fields.data : `data:;base64,${fields.data}`
  const source = firstGiven(fields, names.imageSource)
  return typeof source === 'string' ? source.trim() : '(an object with no path or url)'
}

const optionNames = {
  options: ['predefined_options', 'options', 'choices'],
  multiple: ['multiple', 'multi_select', 'multiSelect'],
  label: ['label', 'text', 'value', 'title', 'name'],
  recommended: ['recommended', 'default', 'selected', 'checked'],
  preview: ['preview', 'markdown'],
}

/** The options of a call, or of one of its questions. `list` is what an error calls them. */
function readOptions(fields: Fields, list: string): Option[] {
  const defaults = readList(fields.predefined_options_defaults, 'predefined_options_defaults')
  const options = new Map<string, Option>()
  for (const [index, item] of readList(firstGiven(fields, optionNames.options), list).entries()) {
    const option = readOption(item, readFlag(defaults[index]), list)
    if (option && !options.has(option.label)) options.set(option.label, option)
    if (options.size > limits.options) {
      throw new ArgumentError(`${list} has more than the limit of ${limits.options} options. Offer 2 to 4.`)
    }
  }
  return [...options.values()]
}

function readOption(item: unknown, isDefault: boolean, list: string): Option | undefined {
  const fields: Fields = typeof item === 'object' ? Object(item) : { label: item }
  const name = `An option in ${list}`
  const description = readLabel(fields.description, name, limits.option)?.trim()
  const label = readLabel(firstGiven(fields, optionNames.label), name, limits.option)?.trim() ?? description
  if (label === undefined) {
    if (optionNames.label.some((key) => key in fields)) return undefined
    throw new ArgumentError(`${name} has no label. Pass each option as a string.`)
  }
  const recommended = isDefault || optionNames.recommended.some((key) => readFlag(fields[key]))
  const preview = readText(firstGiven(fields, optionNames.preview), name, limits.option)
  return {
    label,
    ...(description && description !== label && { description }),
    ...(preview && { preview }),
    ...(recommended && { recommended }),
  }
}

/** Where the call does not say, one option is the rule, and the person may ask to choose several. */
function readMultiple(fields: Fields, options: Option[]): { multiple: boolean; severalOnRequest: true | undefined } {
  const said = firstGiven(fields, optionNames.multiple)
  return { multiple: readFlag(said), severalOnRequest: (said === undefined && options.length > 1) || undefined }
}

/** Our name first, then those of Claude Code's `AskUserQuestion`, Codex's `request_user_input` and our own API. */
const formNames = {
  questions: ['questions', 'fields'],
  label: ['question', 'label', 'title', 'message', 'prompt', 'text', 'header'],
  secret: ['secret', 'isSecret', 'is_secret'],
  kind: ['kind', 'type'],
  min: ['min', 'minimum', 'minLength', 'min_length', 'minItems', 'min_items'],
  max: ['max', 'maximum', 'maxLength', 'max_length', 'maxItems', 'max_items'],
}

const kindsByName = new Map<unknown, Field['kind']>([
  ['number', 'number'],
  ['float', 'number'],
  ['integer', 'number'],
  ['int', 'number'],
  ['bool', 'boolean'],
  ['boolean', 'boolean'],
  ['yesno', 'boolean'],
  ['secret', 'secret'],
  ['password', 'secret'],
])

/** A secret that is asked for as text ends up in the transcript. */
const isSecret = (fields: Fields): boolean => formNames.secret.some((name) => isSaid(fields[name]))

const listed = (fields: Fields): unknown[] => readList(firstGiven(fields, formNames.questions), 'questions')

const asksForForm = (fields: Fields): boolean => listed(fields).length > 0 || isSecret(fields)

/** The form that a call asks for, if any. `secret` beside a message, with no `questions`, asks for one secret. */
function readForm(fields: Fields, message: string | undefined): Field[] | undefined {
  const items = listed(fields)
  if (Object.values(readBounds(fields, 'The call')).some((bound) => bound !== undefined)) {
    throw new ArgumentError('min and max belong inside the one of questions that they limit.')
  }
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
  const label = readLabel(firstGiven(fields, formNames.label), `${name}.question`, limits.fieldLabel)?.trim()
  if (!label) throw new ArgumentError(`${name} has no question. Give each as {"question": "…", "options": […]}.`)
  const header = readLabel(unlessNull(fields.header), `${name}.header`, limits.title)?.trim()
  const description = readLabel(fields.description, `${name}.description`, limits.fieldLabel)?.trim()
  const options = readOptions(fields, `${name}.options`)
  const kindName = readText(firstGiven(fields, formNames.kind), `${name}.kind`, limits.title)?.trim().toLowerCase()
  const masked = isSecret(fields) || isSaid(fields.sensitive) || fields.format === 'password'
  const bounds = readBounds(fields, name)
  // "How many?" with a `max` and no kind is no limit on the length of a text.
  const isAmount = !kindName && ['min', 'max', 'minimum', 'maximum'].some((key) => isGiven(fields[key]))
  const kind = masked ? 'secret' : (kindsByName.get(kindName) ?? (isAmount && options.length === 0 ? 'number' : 'text'))
  const common = {
    label,
    header: header === label ? undefined : header,
    description,
    required: readFlag(fields.required) || undefined,
  }
  if (options.length > 0 && kind === 'secret')
    throw new ArgumentError(`${name} is a secret, so it takes no options. Leave them out.`)
  const isWhole = kindName === 'integer' || kindName === 'int' || readFlag(fields.integer)
  // Whoever must choose two may choose several.
  const several = (bounds.min ?? 0) > 1 ? { multiple: firstGiven(fields, optionNames.multiple) ?? true } : fields
  const field: Field =
    options.length === 0
      ? { kind, ...common, ...bounds, integer: (kind === 'number' && isWhole) || undefined }
      : { kind: 'choice', ...common, options, ...readMultiple(several, options), ...bounds }
  const fault = boundsFault(field, kind)
  if (fault) throw new ArgumentError(`${name} cannot have that min and max: ${fault}.`)
  return field
}

const isGiven = (value: unknown): boolean => !isBlank(unlessNull(value))

function readBounds(fields: Fields, name: string): Pick<Field, 'min' | 'max'> {
  if (isGiven(fields.exclusiveMinimum) || isGiven(fields.exclusiveMaximum)) {
    throw new ArgumentError(`${name} has an exclusive bound. Give min and max, which include their own values.`)
  }
  const [min, max] = [formNames.min, formNames.max].map((keys) => {
    const key = keys.find((one) => isGiven(fields[one]))
    if (!key) return undefined
    const given = fields[key]
    const bound = typeof given === 'string' || typeof given === 'number' ? Number(given) : Number.NaN
    if (!Number.isFinite(bound)) throw new ArgumentError(`${name} has a ${key} that is not a number.`)
    return bound
  })
  return { min, max }
}

/** Why the bounds would mean nothing, or leave no answer. `named` is the kind that the call gave, options aside. */
function boundsFault(field: Field, named: Field['kind']): string | undefined {
  const { kind, options, min = -Infinity, max = Infinity } = field
  if (field.min === undefined && field.max === undefined) return undefined
  if (named === 'boolean' || named === 'secret') return `a ${named} takes neither`
  if (options && named === 'number') return 'beside options they count the choices. For a number, leave the options out'
  if (min > max) return 'min is more than max'
  const isCount = kind !== 'number'
  if ((isCount || field.integer) && Math.ceil(min) > max) return 'no whole number lies between them'
  if (isCount && max < 1) return `max counts ${options ? 'choices' : 'characters'}, so it must be at least 1`
  const most = options ? (field.multiple ? options.length : 1) : limits.valueText
  return isCount && min > most
    ? `min counts ${options ? 'choices' : 'characters'}, and there can be only ${most}`
    : undefined
}
