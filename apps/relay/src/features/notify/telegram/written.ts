// What a person wrote, put together again from what Telegram's apps make of it.
import type { Message, Update } from './bot-api.ts'

type Entity = NonNullable<Message['entities']>[number]

/** The apps take these marks out of the text, also where they belong to a glob or a name such as `__init__`. */
const marks: Record<string, string> = { bold: '**', italic: '__', strikethrough: '~~', spoiler: '||', code: '`' }

function marksAround({ type, url, language = '' }: Entity): [string, string] {
  if (type === 'text_link') return ['', ` (${url})`]
  if (type === 'pre') return [`\`\`\`${language}\n`, '\n```']
  if (type.endsWith('blockquote')) return ['> ', '']
  return [marks[type] ?? '', marks[type] ?? '']
}

function withMarks({ text = '', entities = [] }: Message): string {
  // Offsets count UTF-16 units, as these indexes do.
  const units = text.split('')
  const innermostFirst = entities.toReversed().sort((a, b) => a.length - b.length)
  for (const entity of innermostFirst) {
    const [first, last] = [entity.offset, Math.min(entity.offset + entity.length, text.length) - 1]
    if (first < 0 || first > last) continue
    const [before, after] = marksAround(entity)
    if (entity.type.endsWith('blockquote')) {
      for (let index = first; index < last; index++) if (text[index] === '\n') units[index] += before
    }
    units[first] = before + units[first]
    units[last] += after
  }
  return units.join('')
}

/** An app cuts a longer text at this length, or else drops a line break in the second half and cuts there. */
const fullLength = 4_096
const secondsBetweenParts = 10

/** Nothing marks a part of a longer text, so its length is the only sign. */
const mayBeCut = ({ text = '' }: Message): boolean => text.length >= fullLength / 2 - 1

function continues(part: Message, next: Message): boolean {
  // Some apps make only the first part a reply.
  const target = next.reply_to_message?.message_id
  const sameTarget = target === undefined || target === part.reply_to_message?.message_id
  return mayBeCut(part) && next.text !== undefined && sameTarget && next.date - part.date <= secondsBetweenParts
}

/** One thing that a person did. */
export type Act = {
  /** For a reply, its `text` is all that they wrote. */
  update: Update
  /** The ids of the updates that it came as. */
  ids: number[]
  /** Whether more of it may be on its way. */
  unfinished: boolean
}

export function readActs(updates: Update[]): Act[] {
  const acts: Act[] = []
  const lastInChat = new Map<number, { act: Act; whole: Message; part: Message }>()
  for (const update of updates) {
    const { message, update_id: id } = update
    const last = message && lastInChat.get(message.chat.id)
    if (last && continues(last.part, message)) {
      last.whole.text += (last.part.text?.length === fullLength ? '' : '\n') + withMarks(message)
      last.part = { ...message, reply_to_message: last.whole.reply_to_message }
      last.act.ids.push(id)
      last.act.unfinished = mayBeCut(message)
      continue
    }
    if (last) {
      last.act.unfinished = false
      lastInChat.delete(message.chat.id)
    }
    if (!message?.reply_to_message || message.text === undefined) {
      acts.push({ update, ids: [id], unfinished: false })
      continue
    }
    const quoted = message.quote ? `${message.quote.text.replace(/^/gm, '> ')}\n\n` : ''
    const whole = { ...message, text: quoted + withMarks(message) }
    const act = { update: { ...update, message: whole }, ids: [id], unfinished: mayBeCut(message) }
    acts.push(act)
    lastInChat.set(message.chat.id, { act, whole, part: message })
  }
  return acts
}
