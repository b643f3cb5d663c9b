import { createReadStream } from 'node:fs'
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

export async function transcriptBytes(transcript: string | undefined): Promise<number> {
  const found = transcript ? await stat(transcript).catch(() => undefined) : undefined
  return found?.isFile() ? found.size : 0
}
