import { createHash } from 'node:crypto'
import { type Attachment, type ImageHeader, readImageHeader } from '@beckon/contract'
import pLimit from 'p-limit'
import type { Caller } from '../../platform/caller.ts'
import { RelayError } from '../../platform/errors.ts'
import { newId } from '../../platform/ids.ts'
import type { Platform } from '../../platform/platform.ts'
import type { Quotas } from '../quotas/index.ts'
import { appendChunk, deleteAttachment, insertAttachment } from './store.ts'
import { uploaderOf } from './uploads.ts'

export type Attachments = {
  upload(caller: Caller, body: AsyncIterable<Uint8Array>): Promise<Attachment>
}

const chunkBytes = 256 * 1024

export function createAttachments({ db, clock }: Platform, quotas: Quotas): Attachments {
  // Uploads take turns, a chunk each, so that no commit grows with their number and delays everyone else's.
  const inTurn = pLimit(1)

  return {
    async upload(caller, body) {
      const release = quotas.hold(caller)
      const createdAt = clock.now()
      const id = newId(createdAt)
      let header: ImageHeader | null = null
      let position = 0
      let bytes = 0
      const hash = createHash('sha256')
      try {
        let unstored: Buffer = Buffer.alloc(0)
        for await (const chunk of inChunks(body)) {
          const data = unstored.length > 0 ? Buffer.concat([unstored, chunk]) : chunk
          header ??= readImageHeader(data)
          const known = header
          // Only a JPEG can have so much metadata that its size comes after the first chunk.
          if (!known && data[0] !== 0xff) break
          unstored = known ? Buffer.alloc(0) : data
          if (!known) continue
          // Kept with each chunk, since a write of its own at the end would cost another flush to disk.
          const digest = hash.update(data).copy().digest('base64url')
          await inTurn(() =>
            db.write(async (tx) => {
              await quotas.store(tx, caller, data.length)
              const row = { id, userId: caller.userId, uploader: uploaderOf(caller), createdAt, bytes: 0, ...known }
              if (position === 0) await insertAttachment(tx, { ...row, digest })
              await appendChunk(tx, { attachmentId: id, position, data }, digest)
            }),
          )
          position++
          bytes += data.length
        }
      } catch (error) {
        // If this fails too, retention removes the piece as an unused upload.
        if (position > 0) await db.write((tx) => deleteAttachment(tx, id)).catch(() => {})
        throw error
      } finally {
        release()
      }
      if (header) return { id, bytes, ...header }
      throw new RelayError(
        'invalid_image',
        "The body is not a PNG, JPEG, GIF, WebP or SVG image. Send an image's raw bytes.",
      )
    },
  }
}

async function* inChunks(body: AsyncIterable<Uint8Array>): AsyncGenerator<Buffer> {
  let pieces: Uint8Array[] = []
  let size = 0
  for await (const piece of body) {
    pieces.push(piece)
    size += piece.length
    if (size < chunkBytes) continue
    yield Buffer.concat(pieces)
    pieces = []
    size = 0
  }
  if (size > 0) yield Buffer.concat(pieces)
}
