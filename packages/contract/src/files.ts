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
