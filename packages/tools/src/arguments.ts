import { formMessage, type GivenQuestion, type Sources } from '@beckon/contract/content'
import { limits } from '@beckon/contract/limits'
import { localImages } from '@beckon/markdown/local-images'
import { asksForForm, readForm } from './form-arguments.ts'
import { withLeakedArguments } from './leaked-arguments.ts'
import {
  ArgumentError,
  type Fields,
  firstGiven,
  isSaid,
  readLabel,
  readList,
  readText,
  unlessNull,
} from './loose-values.ts'
import { readMultiple, readOptions } from './option-arguments.ts'

export type UpdateContent = { message: string; title: string | undefined } & Sources

/** At least one of the two is there. */
export type AskArguments = { content: GivenQuestion | undefined; resume: string | undefined }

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
  const options = readOptions(fields, { name: 'predefined_options' })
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
