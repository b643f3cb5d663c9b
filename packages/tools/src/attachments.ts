// What an agent attaches: reading it from its sources, and uploading it.
import { type Client, describeCause, type RequestOptions } from '@beckon/client'
import type { Sources } from '@beckon/contract/content'
import { type Image, type ImageReader, notAttached, readImages } from './images.ts'
import { ArgumentError } from './loose-values.ts'

/** Without `file`, it is shown as an image. */
export type Upload = Image & { file?: { name: string; path?: string } }
/** `warnings` tell both sides what was left out, and why. */
export type Read = { uploads: Upload[]; warnings: string[] }
export type Attached = { attachments: string[]; warnings: string[] }

/** Reads `files` and `diff`. It throws if there is no such diff, since a review without it would ask about nothing. */
export type FileReader = (sources: Omit<Sources, 'images'>, signal?: AbortSignal) => Promise<Read>

export async function readSources(
  { readImage, readFiles }: { readImage: ImageReader; readFiles?: FileReader },
  { images, files, diff }: Sources,
  signal?: AbortSignal,
): Promise<Read> {
  const { images: uploads, warnings } = await readImages(images, readImage, signal)
  if (!files && !diff) return { uploads, warnings }
  if (!readFiles) {
    throw new ArgumentError(
      'This connection cannot reach your files, so it takes neither files nor diff. Put what matters in message.',
    )
  }
  const read = await readFiles({ files, diff }, signal)
  return { uploads: [...uploads, ...read.uploads], warnings: [...warnings, ...read.warnings] }
}

/** Uploads what was read. What fails to arrive joins the warnings, and stops nothing. */
export async function uploadAll(client: Client, read: Read, options: RequestOptions): Promise<Attached> {
  const attached: Attached = { attachments: [], warnings: [...read.warnings] }
  // One by one, so that on a slow link the first ones arrive, and not a part of each.
  for (const item of read.uploads) {
    try {
      attached.attachments.push((await client.upload(item.bytes, options, item.file)).id)
    } catch (error) {
      const reason = `the upload failed: ${describeCause(error)}`
      attached.warnings.push(notAttached(item.source, reason, item.file ? 'file' : 'image'))
    }
  }
  return attached
}
