// Gemini CLI fires no hook for an API error or for Esc. It does write both to the chat's log, one JSON record to a line.
import { textOf } from '../../hook/event.ts'
import { parseRecord, tailOf } from '../../hook/transcript.ts'

export type Ending = { kind: 'words' | 'error'; text: string } | { kind: 'cancelled' }

const tailBytes = 256 * 1024

const linesOf = (transcript: string | undefined, mark: number): string[] =>
  String(tailOf(transcript, mark, tailBytes)).split('\n')

/** How the turn that began at `mark` stands, by its latest message. Gives undefined for a log that it cannot follow. */
export function latestEnding(transcript: string | undefined, mark: number): Ending | undefined {
  for (const line of linesOf(transcript, mark).reverse()) {
    const { type, content } = parseRecord(line)
    if (type === 'user') return undefined
    if (typeof content !== 'string') continue
    if (type === 'gemini') return { kind: 'words', text: content }
    if (type === 'error' && content.includes('API Error')) return { kind: 'error', text: content }
    if (type === 'info' && /^(Request|User) cancelled/.test(content)) return { kind: 'cancelled' }
  }
  return undefined
}

/** The message whose tools are about to run. A hook for words exists, but would start a process for each piece of them. */
export function latestWords(transcript: string | undefined, mark: number): { text: string; at: number }[] {
  const line = linesOf(transcript, mark).findLast((one) => one.includes('"type":"gemini"'))
  const { content, timestamp } = parseRecord(line ?? '')
  return [{ text: textOf(content) ?? '', at: Date.parse(String(timestamp)) }]
}
