// Overwrites the position in EXIF and XMP where it stands, so that no other byte of a photo moves.
// Both are found by their own signatures. That serves every container, and the previews that a photo has inside it.
import { RelayError } from '../../../platform/errors.ts'

/** Cleans the first `used` of the bytes. The others come again, with more after them, unless the upload has ended. */
export type Cleaner = (bytes: Buffer, ended: boolean) => { cleaned: Buffer; used: number }

/** Counts the work on one upload, and refuses it once that is far more than any camera's metadata takes. */
export type Spend = (steps: number) => void

export function createBudget(): Spend {
  let left = 100_000
  return (steps) => {
    left -= steps
    if (left >= 0) return
    throw new RelayError(
      'invalid_image',
      'The picture has too much metadata to check for a position. Save it again without metadata, or put it in an archive.',
    )
  }
}

/** Takes only the blocks that begin before `end`, since later ones may not have arrived whole. */
export function blankPosition(bytes: Buffer, spend: Spend, end = bytes.length): void {
  function* find(signature: string): Generator<number> {
    for (let at = bytes.indexOf(signature, 0, 'latin1'); at >= 0 && at < end; ) {
      spend(1)
      yield at
      at = bytes.indexOf(signature, at + 1, 'latin1')
    }
  }

  for (const at of [...find('II*\0'), ...find('MM\0*')]) {
    const inJpeg = at >= 10 && bytes.readUInt16BE(at - 10) === 0xffe1
    blankExif(bytes.subarray(at, inJpeg ? at - 8 + bytes.readUInt16BE(at - 8) : undefined), spend)
  }

  // A JPEG cuts long XMP into segments at any byte. Each has its length before this, and 40 more bytes of header after.
  const extension = 'http://ns.adobe.com/xmp/extension/\0'
  const parts: Buffer[] = []
  for (let at = bytes.indexOf(extension, 2); at >= 0; ) {
    spend(1)
    const next = at - 2 + bytes.readUInt16BE(at - 2)
    parts.push(bytes.subarray(at + extension.length + 40, next))
    at = bytes.indexOf(extension, Math.max(next, at + 1))
  }
  const joined = Buffer.concat(parts)
  blankXmp(joined, spend)
  let copied = 0
  for (const part of parts) copied += joined.copy(part, 0, copied)
  blankXmp(bytes, spend)

  for (const { type, holds, blank } of videoBoxes) {
    for (const at of find(type)) {
      const size = at >= 4 ? bytes.readUInt32BE(at - 4) : 0
      const box = bytes.subarray(at, at - 4 + size)
      if (size <= longestProperty && holds.test(box.toString('latin1', 4))) blank(box)
    }
  }
}

const markFree = (box: Buffer): unknown => box.fill(0).write('free')

/** Where a video, or the clip in a motion photo, has its position: as Android, 3GPP and Apple write it. */
const videoBoxes: { type: string; holds: RegExp; blank(box: Buffer): unknown }[] = [
  { type: '\xa9xyz', holds: /^.{4}[+-]\d\d/s, blank: markFree },
  { type: 'loci', holds: /^\0{4}.{18}/s, blank: markFree },
  { type: 'data\0\0\0\x01', holds: /^.{8}[+-]\d\d[\d.]*[+-]\d[\w.+-]*\/$/s, blank: (box) => box.fill(' ', 12) },
]

const gpsTag = 0x8825
const entryBytes = 12
/** The size of one value of each TIFF type. */
const valueBytes = [0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8]

/** Zeroes the GPS directory and its values, and takes its entry out of the first directory. */
function blankExif(tiff: Buffer, spend: Spend): void {
  if (tiff.length < 8) return
  const little = tiff[0] === 0x49
  const short = (at: number): number => (little ? tiff.readUInt16LE(at) : tiff.readUInt16BE(at))
  const long = (at: number): number => (little ? tiff.readUInt32LE(at) : tiff.readUInt32BE(at))
  const zero = (at: number, length: number): unknown => at >= 8 && tiff.subarray(at, at + length).fill(0)
  function entriesOf(directory: number): number[] {
    if (directory < 8 || directory + 2 > tiff.length) return []
    // Pixels can spell the signature too, and then the count is any number.
    const count = Math.min(short(directory), 256, Math.floor((tiff.length - directory - 2) / entryBytes))
    spend(count)
    return Array.from({ length: count }, (_, index) => directory + 2 + index * entryBytes)
  }

  const first = long(4)
  const pointer = entriesOf(first).find(
    (entry) => short(entry) === gpsTag && [4, 13].includes(short(entry + 2)) && long(entry + 4) === 1,
  )
  if (pointer === undefined) return
  const count = short(first)
  const gps = long(pointer + 8)
  const entries = entriesOf(gps)
  for (const entry of entries) {
    const length = (valueBytes[short(entry + 2)] ?? 0) * long(entry + 4)
    if (length > 4 && length <= 1024) zero(long(entry + 8), length)
  }
  if (entries.length > 0) zero(gps, 2 + entries.length * entryBytes)
  // The offset of the next directory follows the entries, and moves up with them.
  const end = first + 2 + count * entryBytes + 4
  tiff.copyWithin(pointer, pointer + entryBytes, end)
  zero(end - entryBytes, entryBytes)
  if (little) tiff.writeUInt16LE(count - 1, first)
  else tiff.writeUInt16BE(count - 1, first)
}

/** EXIF's names, and those that drones use. One maker misspells longitude. */
const positionName = /:(?:GPS\w{0,30}|Gps\w{1,30}|Latitude|Longt?itude|(?:Absolute|Relative)Altitude)(?=[\s=>])/g
const longestProperty = 1024

/** Puts spaces in place of each property, whether it is an attribute or an element. */
function blankXmp(bytes: Buffer, spend: Spend): void {
  const text = bytes.toString('latin1')
  for (const { 0: name, index } of text.matchAll(positionName)) {
    spend(10)
    const [, opening, prefix] = /([\s<])([\w.-]+)$/.exec(text.slice(Math.max(0, index - 40), index)) ?? []
    if (!prefix) continue
    const after = index + name.length
    const rest = text.slice(after, after + longestProperty)
    if (opening === '<') {
      const closing = `</${prefix}${name}>`
      const at = /^[^>]*\/>/.test(rest) ? -1 : rest.indexOf(closing)
      if (at >= 0) bytes.fill(' ', index - prefix.length - 1, after + at + closing.length)
    } else {
      const value = /^\s*=\s*("[^"]*"|'[^']*')/.exec(rest)?.[0]
      if (value) bytes.fill(' ', index - prefix.length, after + value.length)
    }
  }
}
