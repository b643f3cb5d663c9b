import { createHash } from 'node:crypto'
import { type Attachment, type ImageHeader, limits, readImageHeader } from '@beckon/contract'
import pLimit from 'p-limit'
import type { Caller } from '../../platform/caller.ts'
import { RelayError } from '../../platform/errors.ts'
import { newId } from '../../platform/ids.ts'
import type { Share } from '../../platform/in-flight.ts'
import type { Platform } from '../../platform/platform.ts'
import { Gathered } from '../../platform/request-input.ts'
import type { Quotas } from '../quotas/index.ts'
import { appendChunk, chunkBytes, deleteAttachment, insertAttachment } from './store.ts'
import { uploaderOf } from './uploads.ts'

export type Attachments = {
  upload(caller: Caller, body: AsyncIterable<Uint8Array>, share: Share): Promise<Attachment>
}

export function createAttachments({ db, clock }: Platform, quotas: Quotas): Attachments {
  // Uploads take turns, a chunk each, so that no commit grows with their number and delays everyone else's.
  const inTurn = pLimit(1)

  return {
    async upload(caller, body, share) {
      const release = quotas.hold(caller)
      const createdAt = clock.now()
      const id = newId(createdAt)
      let header: ImageHeader | null = null
      let position = 0
      let bytes = 0
      const hash = createHash('sha256')
      try {
        for await (const { data, header: known } of inChunks(body, share)) {
          header = known
          if (!known) break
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

/** The first chunk is as long as it takes to hold the header, which only a JPEG's metadata can put far in. */
async function* inChunks(
  body: AsyncIterable<Uint8Array>,
  share: Share,
): AsyncGenerator<{ data: Buffer; header: ImageHeader | null }> {
  let header: ImageHeader | null = null
  let wanted = chunkBytes
  const unstored = new Gathered(share, limits.imageBytes)
  for await (const piece of body) {
    unstored.add(piece)
    if (unstored.bytes.length < wanted) continue
    header ??= readImageHeader(unstored.bytes)
    // Each look reads from the start, so they grow further apart.
    wanted = header || unstored.bytes[0] !== 0xff ? chunkBytes : 4 * wanted
    if (wanted === chunkBytes) yield { data: unstored.take(), header }
  }
  const data = unstored.take()
  if (data.length > 0) yield { data, header: header ?? readImageHeader(data) }
}
