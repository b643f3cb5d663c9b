import { randomUUID } from 'node:crypto'
import type { Client } from '@beckon/client'
import type { Note } from '@beckon/contract'
import { type FileAttachment, isFile } from '@beckon/contract/files'
import { limits } from '@beckon/contract/limits'
import type { CallToolResult, ImageContent } from '@modelcontextprotocol/server'
import { type Download, downloadAll, fitsInline } from './answer-parts.ts'
import type { Host, Outcome } from './host.ts'
import * as say from './result-text.ts'

/** A paragraph of a result, with what a person attached to what it reports. */
export type Section = { text: string; downloads?: Download[] }

/** The least that any known client passes on whole. */
const safeCharacters = 8_000
const safeLines = 1_900

/** One text block, then the images. No `structuredContent`: it makes several clients drop the rest. */
export async function composeResult(
  sections: Section[],
  saveFile: Host['saveFile'],
  inlineImages: number = limits.inlineAnswerImages,
): Promise<CallToolResult> {
  const images: ImageContent[] = []
  // A file that cannot be saved must not cost the answer, so what it would have held goes inline.
  const save = async (name: string, content: Uint8Array | string): Promise<string | undefined> =>
    saveFile?.(name, content).catch(() => undefined)

  async function saveImage({ attachment: { id, mediaType }, bytes, problem }: Download): Promise<say.SavedImage> {
    if (!bytes) return { problem }
    const path = await save(`${id}.${mediaType === 'image/png' ? 'png' : 'jpg'}`, bytes)
    if (path && images.length >= inlineImages) return { path }
    images.push({ type: 'image', mimeType: mediaType, data: Buffer.from(bytes).toString('base64') })
    return { path, block: images.length }
  }

  async function saveAttachedFile(file: FileAttachment, { bytes, problem }: Download): Promise<say.SavedFile> {
    const path = bytes && (await save(`${file.id}-${file.name}`, bytes))
    return { path, problem, text: bytes && fitsInline(file) ? new TextDecoder().decode(bytes) : undefined }
  }

  const paragraphs: string[] = []
  for (const { text, downloads = [] } of sections) {
    const lines = [text]
    for (const download of downloads) {
      const { attachment } = download
      if (isFile(attachment)) lines.push(say.attachedFile(attachment, await saveAttachedFile(attachment, download)))
      else lines.push(say.attachedImage(await saveImage(download)))
    }
    if (text) paragraphs.push(lines.join('\n'))
  }
  let text = paragraphs.join('\n\n')
  if (text.length > safeCharacters || text.split('\n').length > safeLines) {
    const path = await save(`${randomUUID()}.md`, `${text}\n`)
    text = [say.longResult(path), text, say.endOfLongResult].join('\n\n')
  }
  return { content: [{ type: 'text', text }, ...images] }
}

export function failure(cause: string): Outcome {
  return { result: { isError: true, content: [{ type: 'text', text: say.notDelivered(cause) }] }, settle() {} }
}

/** A note as a hook gives it to a model. A hook has only text, so what is attached is saved and named by its path. */
export async function describeNote(client: Client, note: Note, saveFile: Host['saveFile']): Promise<string> {
  const time = { seconds: 10, signal: new AbortController().signal }
  const downloads = await downloadAll({ client, saveFile }, note.attachments, time)
  const section = { text: say.note(note, `A note from ${note.by}.`), downloads }
  const [first] = (await composeResult([section], saveFile, 0)).content
  return first?.type === 'text' ? first.text : section.text
}
