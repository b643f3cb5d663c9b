import { describeCause } from '@beckon/client'
import { readImageHeader } from '@beckon/contract/image'
import { limits } from '@beckon/contract/limits'

/** Gives the bytes that a path or URL names, or throws an error whose message completes "It was not attached: …". */
export type ImageReader = (source: string, signal?: AbortSignal) => Promise<Uint8Array>

export type Image = { source: string; bytes: Uint8Array }

/** Reads what an agent attached. Only bytes that are an image get through, and each other source becomes a warning. */
export async function readImages(
  sources: string[],
  read: ImageReader,
  signal?: AbortSignal,
): Promise<{ images: Image[]; warnings: string[] }> {
  const outcomes = await Promise.all(
    sources.map(async (source) => {
      try {
        const bytes = await read(source, signal)
        if (bytes.length > limits.imageBytes) throw tooLarge(limits.imageBytes)
        if (!readImageHeader(bytes)) throw new Error('it is not a PNG, JPEG, GIF, WebP or SVG image')
        return { source, bytes }
      } catch (error) {
        return notAttached(source, describeCause(error))
      }
    }),
  )
  return {
    images: outcomes.filter((outcome) => typeof outcome !== 'string'),
    warnings: outcomes.filter((outcome) => typeof outcome === 'string'),
  }
}

export function notAttached(source: string, reason: string, noun: 'image' | 'file' = 'image'): string {
  return `The ${noun} ${nameOf(source)} was not attached: ${reason.slice(0, 500).replace(/\s+/g, ' ').replace(/\.$/, '')}.`
}

export function nameOf(source: string): string {
  // A URL's user, password and query often hold a secret, and the warning is shown to a whole team.
  const shown = /^https?:/i.test(source) ? source.replace(/\/\/[^/]*@/, '//').replace(/[?#].*/s, '') : source
  const length = /^data:/i.test(source) ? 40 : 300
  return JSON.stringify(shown.length > length ? `${shown.slice(0, length)}…` : shown).slice(0, 1000)
}

export function tooLarge(maxBytes: number): Error {
  const limit = maxBytes % 2 ** 20 === 0 ? `${maxBytes / 2 ** 20} MiB` : `${maxBytes.toLocaleString('en')} bytes`
  return new Error(`it is larger than the limit of ${limit}`)
}

export function readDataUrl(url: string): Uint8Array {
  const comma = url.indexOf(',')
  if (comma < 0) throw new Error('a data: URL needs a comma before its data')
  const base64 = /;\s*base64\s*$/i.test(url.slice(0, comma))
  // Base64 may be broken into lines. An escape is the longest way to write a byte.
  const most = base64 ? 1.5 * limits.imageBytes : limits.imageBytes
  if (url.length - comma - 1 > 3 * most) throw tooLarge(limits.imageBytes)
  const data = unescapeBytes(Buffer.from(url.slice(comma + 1)), most)
  return base64 ? Buffer.from(data.toString('latin1'), 'base64') : data
}

const percent = 0x25
const hexValues = Int8Array.from({ length: 256 }, (_, byte) =>
  '0123456789abcdef'.indexOf(String.fromCharCode(byte).toLowerCase()),
)

/** In place. Not decodeURIComponent: models write SVG with a bare "100%", and the escapes stand for bytes. */
function unescapeBytes(bytes: Buffer, most: number): Buffer {
  let length = bytes.includes(percent) ? 0 : bytes.length
  for (let at = length; at < bytes.length && length <= most; at++) {
    let byte = bytes[at] ?? 0
    if (byte === percent) {
      // Negative unless both are digits.
      const escaped = ((hexValues[bytes[at + 1] ?? 0] ?? -1) << 4) | (hexValues[bytes[at + 2] ?? 0] ?? -1)
      if (escaped >= 0) {
        byte = escaped
        at += 2
      }
    }
    bytes[length++] = byte
  }
  if (length > most) throw tooLarge(limits.imageBytes)
  return bytes.subarray(0, length)
}
