import { createHash } from 'node:crypto'
import type { Attachment } from '@beckon/contract'
import pLimit from 'p-limit'
import type { Quotas } from '../../common/quotas.ts'
import type { Caller } from '../../platform/caller.ts'
import { newId } from '../../platform/ids.ts'
import type { Platform } from '../../platform/platform.ts'
import type { Chunk, Header } from './chunks.ts'
import { appendChunk, deleteAttachment, insertAttachment } from './store.ts'
import { uploaderOf } from './uploads.ts'

export type Attachments = {
  upload(caller: Caller, chunks: AsyncIterable<Chunk>): Promise<Attachment>
}

export function createAttachments({ db, clock }: Platform, quotas: Quotas): Attachments {
  // Uploads take turns, a chunk each, so that no commit grows with their number and delays everyone else's.
  const inTurn = pLimit(1)

  return {
    async upload(caller, chunks) {
      const release = quotas.hold(caller)
      const createdAt = clock.now()
      const id = newId(createdAt)
      let header: Header | undefined
      let position = 0
      let bytes = 0
      const hash = createHash('sha256')
      try {
        for await (const { data, header: known } of chunks) {
          header = known
          // Kept with each chunk, since a write of its own at the end would cost another flush to disk.
          const digest = hash.update(data).copy().digest('base64url')
          await inTurn(() =>
            db.write(async (tx) => {
              await quotas.store(tx, caller, data.length)
              const row = { id, userId: caller.userId, uploader: uploaderOf(caller), createdAt, bytes: 0, ...known }
              if (position === 0) await insertAttachment(tx, { name: null, path: null, ...row, digest })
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
      if (!header) throw new Error('An upload ended without a chunk.')
      return { id, bytes, ...header }
    },
  }
}
