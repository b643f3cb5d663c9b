// What the relay, the shim and the app agree on about a file. It loads no schema.
import type { Attachment } from './attachments.ts'
import { limits } from './limits.ts'

export const fileTypes = { text: 'text/plain', diff: 'text/x-diff', other: 'application/octet-stream' } as const

export type FileAttachment = Attachment & { name: string }

export const isFile = (attachment: Attachment): attachment is FileAttachment => attachment.name !== undefined

export const isText = ({ mediaType }: Attachment): boolean => mediaType.startsWith('text/')

export const isPreviewed = (file: Attachment): boolean => isText(file) && file.bytes <= limits.previewBytes

/** Goes by a file's first bytes, which may end inside a character. Text is UTF-8, and no name makes a file a page. */
export function fileTypeOf(name: string, start: Uint8Array): string {
  if (start.includes(0)) return fileTypes.other
  try {
    new TextDecoder('utf-8', { fatal: true }).decode(start, { stream: true })
  } catch {
    return fileTypes.other
  }
  return /\.(diff|patch)$/i.test(name) ? fileTypes.diff : fileTypes.text
}

const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true })

function tryUtf8(bytes: Uint8Array): string | undefined {
  try {
    return utf8.decode(bytes)
  } catch {
    return undefined
  }
}

/**
 * Reads UTF-8. In a line that is not, the bytes outside ASCII are spelt out, as in `⟨0xA3⟩`: a guess at their encoding
 * could be wrong, and U+FFFD would make different lines look the same.
 */
export function decodeText(bytes: Uint8Array): string {
  const whole = tryUtf8(bytes)
  if (whole !== undefined) return whole
  const lines: string[] = []
  for (let start = 0; start < bytes.length; ) {
    const line = bytes.subarray(start, bytes.indexOf(0x0a, start) + 1 || bytes.length)
    lines.push(tryUtf8(line) ?? spellOut(line))
    start += line.length
  }
  return lines.join('')
}

function spellOut(bytes: Uint8Array): string {
  const spell = (byte: number): string =>
    byte < 0x80 ? String.fromCharCode(byte) : `⟨0x${byte.toString(16).toUpperCase()}⟩`
  return Array.from(bytes, spell).join('').replaceAll('⟩⟨0x', '')
}

export const hasSpeltBytes = (text: string): boolean => /⟨0x[\dA-F]+⟩/.test(text)
