import { closeSync, createReadStream, fstatSync, openSync, readSync } from 'node:fs'
import { stat } from 'node:fs/promises'
import { buffer } from 'node:stream/consumers'
import { outcomeMarks } from '@beckon/tools/definitions'

/** The latest answer is all that matters, and a long turn's transcript can be huge. */
const tailBytes = 16 * 1024 * 1024

/** The kind of the latest answer after `mark`. Transcripts have no stable format, but each holds our results word for word. */
export async function latestAnswer(transcript: string | undefined, mark: number): Promise<string | undefined> {
  const recent = await transcriptSince(transcript, mark)
  const places = Object.entries(outcomeMarks).map(([kind, words]) => ({ kind, at: recent.lastIndexOf(words) }))
  return places.filter(({ at }) => at >= 0).sort((a, b) => b.at - a.at)[0]?.kind
}

export async function transcriptSince(transcript: string | undefined, mark: number): Promise<Buffer> {
  const size = await transcriptBytes(transcript)
  if (!transcript || size === 0) return Buffer.alloc(0)
  return buffer(createReadStream(transcript, { start: Math.max(mark <= size ? mark : 0, size - tailBytes) }))
}

/** Room for the record of a command with all the output that a client keeps. */
const recentBytes = 2 * 1024 * 1024

export const recentPart = (transcript: string | undefined, mark: number): Buffer =>
  tailOf(transcript, mark, recentBytes)

/** The latest records after `mark` whose lines hold this text, for a transcript with one JSON object to a line. */
export const recordsWith = (transcript: string | undefined, mark: number, text: string): Record<string, unknown>[] =>
  recordsIn(recentPart(transcript, mark), text)

/** It runs at each step, so it decodes only the lines that hold the text. */
export function recordsIn(bytes: Buffer, text: string): Record<string, unknown>[] {
  const records: Record<string, unknown>[] = []
  for (let found = bytes.indexOf(text); found >= 0; ) {
    const end = bytes.indexOf('\n', found)
    if (end < 0) break
    records.push(parseRecord(bytes.toString('utf8', bytes.lastIndexOf('\n', found) + 1, end)))
    found = bytes.indexOf(text, end)
  }
  return records
}

export function tailOf(transcript: string | undefined, mark: number, most: number): Buffer {
  let file: number | undefined
  try {
    file = openSync(transcript ?? '', 'r')
    const { size } = fstatSync(file)
    const start = Math.max(mark <= size ? mark : 0, size - most)
    const bytes = Buffer.allocUnsafe(size - start)
    return bytes.subarray(0, readSync(file, bytes, { position: start }))
  } catch {
    return Buffer.alloc(0)
  } finally {
    if (file !== undefined) closeSync(file)
  }
}

export function parseRecord(line: string): Record<string, unknown> {
  try {
    return Object(JSON.parse(line))
  } catch {
    return {}
  }
}

export async function transcriptBytes(transcript: string | undefined): Promise<number> {
  const found = transcript ? await stat(transcript).catch(() => undefined) : undefined
  return found?.isFile() ? found.size : 0
}
