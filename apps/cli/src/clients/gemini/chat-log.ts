// Gemini CLI fires no hook for an API error or for Esc. It does write both to the chat's log, one JSON record to a line.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs'

export type Ending = { kind: 'words' | 'error'; text: string } | { kind: 'cancelled' }

const tailBytes = 256 * 1024

/** How the turn that began at `mark` stands, by its latest message. Gives undefined for a log that it cannot follow. */
export function latestEnding(transcript: string | undefined, mark: number): Ending | undefined {
  for (const line of tailOf(transcript, mark).split('\n').reverse()) {
    const { type, content } = parseRecord(line)
    if (type === 'user') return undefined
    if (typeof content !== 'string') continue
    if (type === 'gemini') return { kind: 'words', text: content }
    if (type === 'error' && content.includes('API Error')) return { kind: 'error', text: content }
    if (type === 'info' && /^(Request|User) cancelled/.test(content)) return { kind: 'cancelled' }
  }
  return undefined
}

function tailOf(transcript: string | undefined, mark: number): string {
  let file: number | undefined
  try {
    file = openSync(transcript ?? '', 'r')
    const { size } = fstatSync(file)
    const start = Math.max(mark <= size ? mark : 0, size - tailBytes)
    const bytes = Buffer.alloc(size - start)
    return bytes.toString('utf8', 0, readSync(file, bytes, { position: start }))
  } catch {
    return ''
  } finally {
    if (file !== undefined) closeSync(file)
  }
}

function parseRecord(line: string): Record<string, unknown> {
  try {
    return Object(JSON.parse(line))
  } catch {
    return {}
  }
}
