// Cuts an upload into the pieces that are stored, and tells from the first what it is.
import { type Attachment, type ImageHeader, limits, readImageHeader } from '@beckon/contract'
import { fileTypeOf } from '@beckon/contract/files'
import { RelayError } from '../../platform/errors.ts'
import type { Share } from '../../platform/in-flight.ts'
import { Gathered } from '../../platform/request-input.ts'
import { chunkBytes } from './store.ts'

export type Header = Omit<Attachment, 'id' | 'bytes'>
export type Chunk = { data: Buffer; header: Header }
type Body = AsyncIterable<Uint8Array>

/** The first chunk is as long as it takes to hold the header, which only a JPEG's metadata can put far in. */
export async function* imageChunks(body: Body, share: Share): AsyncGenerator<Chunk> {
  let header: ImageHeader | null = null
  let wanted = chunkBytes
  const unstored = new Gathered(share, limits.imageBytes)
  for await (const piece of body) {
    unstored.add(piece)
    if (unstored.bytes.length < wanted) continue
    header ??= readImageHeader(unstored.bytes)
    if (!header && unstored.bytes[0] !== 0xff) throw noImage()
    // Each look reads from the start, so they grow further apart.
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
  const unstored = new Gathered(share, 2 * chunkBytes)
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
