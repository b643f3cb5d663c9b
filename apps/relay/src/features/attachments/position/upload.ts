// Takes the position out of a photo or a video as it is uploaded. Every image and file comes in this way, whoever sends it.
import { limits } from '@beckon/contract'
import type { Share } from '../../../platform/in-flight.ts'
import { BodyBuffer } from '../../../platform/request-input.ts'
import { blankPosition, type Cleaner, createBudget } from './metadata.ts'
import { createPngCleaner } from './png.ts'

const pieceBytes = 64 * 1024
const stepBytes = 256 * 1024
/** Twice what a JPEG's block of EXIF can take. */
const lookAheadBytes = 128 * 1024
/** A block's length stands before its signature, so a signature just past the cut is dealt with before the cut. */
const lookBehindBytes = 16

/** JPEG, GIF, WebP, and MP4 with its relatives: QuickTime, HEIC, AVIF, Canon's raw files and JPEG XL. */
const cameraStart = /^(\xff\xd8\xff|GIF8[79]a|RIFF.{4}WEBP|.{4}ftyp|.{4}JXL )/s

/** A file's name and declared type prove nothing, so its first bytes decide. */
function cleanerFor(bytes: Buffer): Cleaner {
  const start = bytes.toString('latin1', 0, 12)
  const spend = createBudget()
  if (start.startsWith('\x89PNG\r\n')) return createPngCleaner(spend)
  // A TIFF, which most raw files are, may have its directories anywhere. So it alone is held whole.
  const isTiff = start.startsWith('II*\0') || start.startsWith('MM\0*')
  if (!isTiff && !cameraStart.test(start)) return (held) => ({ cleaned: held, used: held.length })
  return (held, ended) => {
    const used = ended ? held.length : isTiff ? 0 : Math.max(0, held.length - lookAheadBytes)
    if (used > 0) blankPosition(held, spend, used + lookBehindBytes)
    return { cleaned: held.subarray(0, used), used }
  }
}

export async function* withoutPosition(body: AsyncIterable<Uint8Array>, share: Share): AsyncGenerator<Uint8Array> {
  const held = new BodyBuffer(share, limits.fileBytes)
  let clean: Cleaner | undefined
  let wanted = stepBytes
  for await (const piece of body) {
    held.add(piece)
    if (held.bytes.length < wanted) continue
    clean ??= cleanerFor(held.bytes)
    const { cleaned, used } = clean(held.bytes, false)
    if (used > 0) held.add(held.take().subarray(used))
    wanted = held.bytes.length + stepBytes
    yield* inPieces(cleaned)
  }
  clean ??= cleanerFor(held.bytes)
  yield* inPieces(clean(held.take(), true).cleaned)
}

/** Of the size that a socket gives, since a stored chunk is made of whole pieces. */
function* inPieces(bytes: Buffer): Generator<Buffer> {
  for (let at = 0; at < bytes.length; at += pieceBytes) yield bytes.subarray(at, at + pieceBytes)
}
