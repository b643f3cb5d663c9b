import type { Attachment } from '@beckon/contract'
import { isText } from '@beckon/contract/files'
import type { Context } from 'hono'
import type { Database } from '../../db/index.ts'
import { notFound } from '../../platform/errors.ts'
import { shareOf } from '../../platform/in-flight.ts'
import { chunkBytes, readChunk } from './store.ts'

export async function* chunksOf(db: Database, id: string): AsyncGenerator<Buffer> {
  for (let position = 0; ; position++) {
    const data = await db.read((tx) => readChunk(tx, id, position))
    if (!data) return
    yield data
  }
}

/** RFC 8187 escapes four characters more than `encodeURIComponent` does. */
function savedAs(name: string): string {
  const escaped = encodeURIComponent(name).replace(/['()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`)
  return `attachment; filename*=UTF-8''${escaped}`
}

/** Streams an attachment that the caller has been found to be allowed to read. */
export function attachmentReply(context: Context, db: Database, attachment: Attachment | undefined): Response {
  if (!attachment) throw notFound('attachment')
  const share = shareOf(context)
  // A call on `/mcp` keeps each image whole, where a connection holds one chunk.
  share.reserve(context.env?.share ? share.bytes + attachment.bytes : Math.min(attachment.bytes, chunkBytes))
  let position = 0
  let sent = 0
  const content = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const data = await db.read((tx) => readChunk(tx, attachment.id, position))
      if (!data) throw notFound('attachment')
      controller.enqueue(data)
      position++
      sent += data.length
      if (sent >= attachment.bytes) controller.close()
    },
  })
  return context.body(content, 200, {
    'Content-Type': isText(attachment) ? `${attachment.mediaType}; charset=utf-8` : attachment.mediaType,
    ...(attachment.name !== undefined && { 'Content-Disposition': savedAs(attachment.name) }),
    'Content-Length': String(attachment.bytes),
    // An SVG that is opened by itself is a document. This leaves it no scripts, no origin and nothing to load.
    'Content-Security-Policy': "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:",
    'X-Content-Type-Options': 'nosniff',
    // A browser's cache would outlive a sign-out or a revocation.
    'Cache-Control': 'private, no-store',
  })
}
