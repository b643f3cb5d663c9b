// What an agent attaches: reading it from its sources, and uploading it.
import { type Client, describeCause, RequestError, type RequestOptions } from '@beckon/client'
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

class RelayTooOld extends Error {
  override message = 'This relay is too old to take files or a diff, so nothing was sent. Upgrade the relay.'
}

/** Gives the attachment's id. An older relay ignores the name, and takes the bytes for an image. */
export async function upload(client: Client, { bytes, file }: Upload, options: RequestOptions): Promise<string> {
  const { id, name } = await client.upload(bytes, options, file).catch((error: unknown) => {
    const asImage = error instanceof RequestError && ['invalid_image', 'body_too_large'].includes(error.code)
    throw file && asImage ? new RelayTooOld() : error
  })
  if (file && name === undefined) throw new RelayTooOld()
  return id
}

/** Uploads what was read. What fails to arrive joins the warnings, and stops nothing. */
export async function uploadAll(client: Client, read: Read, options: RequestOptions): Promise<Attached> {
  const attached: Attached = { attachments: [], warnings: [...read.warnings] }
  // One by one, so that on a slow link the first ones arrive, and not a part of each.
  for (const item of read.uploads) {
    try {
      attached.attachments.push(await upload(client, item, options))
    } catch (error) {
      if (error instanceof RelayTooOld) throw error
      const reason = `the upload failed: ${describeCause(error)}`
      attached.warnings.push(notAttached(item.source, reason, item.file ? 'file' : 'image'))
    }
  }
  return attached
}
