// A PNG's chunks have checksums, and its metadata may be compressed or written in hex. So a changed chunk is made anew.
import { crc32, deflateSync, inflateSync } from 'node:zlib'
import { blankPosition, type Cleaner, type Spend } from './metadata.ts'

const typeCode = (type: string): number => Buffer.from(type).readUInt32BE()
const metadataTypes = new Set(['eXIf', 'exIf', 'tEXt', 'zTXt', 'iTXt'].map(typeCode))
/** A chunk's length and type come before its data, and its checksum after. */
const frameBytes = 12
const longestText = 4 * 1024 * 1024

export function createPngCleaner(spend: Spend): Cleaner {
  /** Where the next chunk begins, counted from the first byte that is still held. The signature comes first. */
  let next = 8
  return (bytes, ended) => {
    const parts: Buffer[] = []
    let used = 0
    while (next + 8 <= bytes.length) {
      const end = next + frameBytes + bytes.readUInt32BE(next)
      if (metadataTypes.has(bytes.readUInt32BE(next + 4))) {
        if (end > bytes.length) break
        spend(10)
        parts.push(bytes.subarray(used, next), cleanChunk(bytes.subarray(next, end), spend))
        used = end
      }
      next = end
    }
    if (ended) blankPosition(bytes.subarray(next), spend)
    const upTo = ended ? bytes.length : Math.min(next, bytes.length)
    next -= upTo
    return { cleaned: Buffer.concat([...parts, bytes.subarray(used, upTo)]), used: upTo }
  }
}

function cleanChunk(chunk: Buffer, spend: Spend): Buffer {
  const type = chunk.toString('latin1', 4, 8)
  const data = chunk.subarray(8, -4)
  const isExif = type.toLowerCase() === 'exif'
  const keyword = isExif ? '' : (data.toString('latin1', 0, 80).split('\0')[0] ?? '')
  // ImageMagick copies each EXIF tag into a chunk of its own.
  if (/^exif:GPS/i.test(keyword)) return Buffer.alloc(0)
  const isHex = /^Raw profile type (exif|app1|xmp)$/i.test(keyword)
  if (!isExif && !isHex && keyword !== 'XML:com.adobe.xmp') return chunk

  let start = isExif ? 0 : keyword.length + 1
  const compressed = type === 'zTXt' || (type === 'iTXt' && data[start] === 1)
  if (type === 'zTXt') start += 1
  // Two flags come first, and then a language and a translated keyword.
  if (type === 'iTXt') start = data.indexOf(0, data.indexOf(0, start + 2) + 1) + 1
  const text = compressed ? inflate(data.subarray(start), spend) : data.subarray(start)
  const cleaned = Buffer.from(text)
  if (isHex) blankHex(cleaned, spend)
  else blankPosition(cleaned, spend)
  if (cleaned.equals(text)) return chunk

  const stored = compressed ? deflateSync(cleaned) : cleaned
  const made = Buffer.concat([chunk.subarray(0, 8 + start), stored, Buffer.alloc(4)])
  made.writeUInt32BE(made.length - frameBytes)
  made.writeUInt32BE(crc32(made.subarray(4, -4)), made.length - 4)
  return made
}

function inflate(data: Buffer, spend: Spend): Buffer {
  let text = Buffer.alloc(0)
  try {
    text = inflateSync(data, { maxOutputLength: longestText })
  } catch {
    // What is too long or broken cannot be checked, so the upload is refused.
    spend(Number.POSITIVE_INFINITY)
  }
  spend(text.length / 64)
  return text
}

/** The profile's name and length each have a line, and its bytes follow as lines of hex. */
function blankHex(text: Buffer, spend: Spend): void {
  spend(text.length / 64)
  const written = text.toString('latin1')
  const start = /^\s*\w+\s+\d+\s/.exec(written)?.[0].length ?? 0
  const profile = Buffer.from(written.slice(start).replace(/\s+/g, ''), 'hex')
  blankPosition(profile, spend)
  const digits = Buffer.from(profile.toString('hex'))
  let copied = 0
  for (let at = start; at < text.length && copied < digits.length; at++) {
    if (text.readUInt8(at) > 0x20) text[at] = digits.readUInt8(copied++)
  }
}
