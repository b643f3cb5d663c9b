// Stores an upload a chunk at a time, and tells from the first chunk what it is.
import { createHash } from 'node:crypto'
import { type Attachment, type ImageHeader, limits, readImageHeader } from '@beckon/contract'
import { fileTypeOf } from '@beckon/contract/files'
import pLimit from 'p-limit'
import type { Quotas } from '../../common/quotas.ts'
import type { Caller } from '../../platform/caller.ts'
import { RelayError } from '../../platform/errors.ts'
import { newId } from '../../platform/ids.ts'
import type { Share } from '../../platform/in-flight.ts'
import type { Platform } from '../../platform/platform.ts'
import { BodyBuffer } from '../../platform/request-input.ts'
import { uploaderOf } from './references.ts'
import { appendChunk, chunkBytes, deleteAttachment, insertAttachment } from './store.ts'

type Attachments = {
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
          // The digest is stored with each chunk, since one more write at the end would cost another flush to disk.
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

type Header = Omit<Attachment, 'id' | 'bytes'>
type Chunk = { data: Buffer; header: Header }
type Body = AsyncIterable<Uint8Array>

/** The first chunk is as long as it takes to hold the header, which only a JPEG's metadata can put far in. */
export async function* imageChunks(body: Body, share: Share): AsyncGenerator<Chunk> {
  let header: ImageHeader | null = null
  let wanted = chunkBytes
  const unstored = new BodyBuffer(share, limits.imageBytes)
  for await (const piece of body) {
    unstored.add(piece)
    if (unstored.bytes.length < wanted) continue
    header ??= readImageHeader(unstored.bytes)
    if (!header && unstored.bytes[0] !== 0xff) throw noImage()
    // Each attempt reads from the start, so attempts are spaced further and further apart.
    wanted = header ? chunkBytes : 4 * wanted
    if (header) yield { data: unstored.take(), header }
  }
  const data = unstored.take()
  header ??= readImageHeader(data)
  if (!header) throw noImage()
  if (data.length > 0) yield { data, header }
}

const noImage = (): RelayError =>
  new RelayError(
    'invalid_image',
    "The body is not a PNG, JPEG, GIF, WebP or SVG image. Send an image's raw bytes, or add ?name= for a file.",
  )

/** An empty file has one chunk, with nothing in it. */
export async function* fileChunks(body: Body, share: Share, name: string, path?: string): AsyncGenerator<Chunk> {
  let header: Header | undefined
  const unstored = new BodyBuffer(share, 2 * chunkBytes)
  const take = (): Chunk => {
    header ??= { mediaType: fileTypeOf(name, unstored.bytes), width: null, height: null, name, path }
    return { data: unstored.take(), header }
  }
  for await (const piece of body) {
    unstored.add(piece)
    if (unstored.bytes.length >= chunkBytes) yield take()
  }
  if (unstored.bytes.length > 0 || !header) yield take()
}
