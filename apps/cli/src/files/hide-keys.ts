// Hides the keys in a file's bytes. A file without one is sent exactly as it is.
import { isUtf8 } from 'node:buffer'
import { hidden, hideKeys } from '@beckon/mask'

type Encoding = { decode(bytes: Buffer): string; encode(text: string): Buffer }

const utf8: Encoding = { decode: (bytes) => bytes.toString(), encode: (text) => Buffer.from(text) }
const utf16le: Encoding = {
  decode: (bytes) => bytes.toString('utf16le'),
  encode: (text) => Buffer.from(text, 'utf16le'),
}
const utf16be: Encoding = {
  decode: (bytes) => utf16le.decode(Buffer.from(bytes).swap16()),
  encode: (text) => utf16le.encode(text).swap16(),
}
/** Keys are ASCII, so this finds them in GBK or Windows-1252 too, and gives every other byte back. */
const bytewise: Encoding = {
  decode: (bytes) => bytes.toString('latin1'),
  encode: (text) => Buffer.from(text.replaceAll(hidden, '***'), 'latin1'),
}

/** Undefined for a binary file. UTF-16 starts with a byte order mark, or with ASCII in every second byte. */
function encodingOf(bytes: Buffer): Encoding | undefined {
  const start = bytes.length % 2 === 0 ? bytes.toString('hex', 0, 16) : ''
  if (/^fffe(?!0000)|^((?!00)..00){8}/.test(start)) return utf16le
  if (/^feff|^(00(?!00)..){8}/.test(start)) return utf16be
  if (bytes.includes(0)) return undefined
  return isUtf8(bytes) ? utf8 : bytewise
}

/** `bytes` is undefined for a binary file that holds a key, since changing it would break it. */
export async function hideKeysIn(content: Uint8Array): Promise<{ bytes: Uint8Array | undefined; count: number }> {
  const bytes = Buffer.from(content.buffer, content.byteOffset, content.byteLength)
  const encoding = encodingOf(bytes)
  if (!encoding) {
    // A zero byte ends a string, except in UTF-16 and UTF-32, where it stands between the letters.
    const joined = bytewise.decode(bytes).replace(/(?<![^\0])([ -~])\0{1,3}(?=[ -~]\0)/g, '$1')
    const { count } = await hideKeys(joined.match(/[\t -~]{8,}/g)?.join('\n') ?? '')
    return { bytes: count > 0 ? undefined : content, count }
  }
  const { text, count } = await hideKeys(encoding.decode(bytes))
  return { bytes: count > 0 ? encoding.encode(text) : content, count }
}
