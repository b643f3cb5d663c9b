// What an agent attaches: reading it from its sources, and uploading it.
import { randomUUID } from 'node:crypto'
import { type Client, describeCause, type RequestOptions } from '@beckon/client'
import type { RouteInput, RunReport } from '@beckon/contract'
import type { Sources } from '@beckon/contract/content'
import { type Image, type ImageReader, notAttached, readImages } from './images.ts'
import { ArgumentError } from './loose-values.ts'

/** Without `file`, it is shown as an image. `ownerOnly` says why nobody but the token's user may get it. */
export type Upload = Image & { file?: { name: string; path?: string }; ownerOnly?: string }
/** `warnings` tell both sides what was left out, and why. */
export type Read = { uploads: Upload[]; warnings: string[] }
/** `late` are those for which the time ran out. */
type Attached = { attachments: string[]; shared: string[]; warnings: string[]; late: Upload[] }

/**
 * Reads `files` and `diff`, and applies the machine's rules to them and to the images. It throws if there is no such
 * diff, since a review without it would ask about nothing.
 */
export type FileReader = (
  sources: Omit<Sources, 'images'> & { images?: Image[] },
  signal?: AbortSignal,
) => Promise<Read>

export async function readSources(
  { readImage, readFiles }: { readImage: ImageReader; readFiles?: FileReader },
  { images, files, diff }: Sources,
  signal?: AbortSignal,
): Promise<Read> {
  const { images: uploads, warnings } = await readImages(images, readImage, signal)
  if (!files && !diff && (!readFiles || uploads.length === 0)) return { uploads, warnings }
  if (!readFiles) {
    throw new ArgumentError(
      'This connection cannot reach your files, so it takes neither files nor diff. Put what matters in message.',
    )
  }
  const read = await readFiles({ images: uploads, files, diff }, signal)
  return { uploads: read.uploads, warnings: [...warnings, ...read.warnings] }
}

/** Uploads what was read. What fails to arrive joins the warnings, and stops nothing. */
export async function uploadAll(client: Client, read: Read, options: RequestOptions): Promise<Attached> {
  const attached: Attached = { attachments: [], shared: [], warnings: [...read.warnings], late: [] }
  // One by one, so that on a slow link the first ones arrive, and not a part of each.
  for (const item of read.uploads) {
    try {
      const { id } = await client.upload(item.bytes, options, item.file)
      attached.attachments.push(id)
      if (!item.ownerOnly) attached.shared.push(id)
    } catch (error) {
      const isLate = options.signal?.aborted
      if (isLate) attached.late.push(item)
      const reason = isLate
        ? 'the upload failed to finish in time. It is tried again while the agent runs, and follows in an update if that works'
        : `the upload failed: ${describeCause(error)}`
      attached.warnings.push(notAttached(item.source, reason, item.file ? 'file' : 'image'))
    }
  }
  return attached
}

const lateRetrySeconds = 60

export type PendingUpdate = { body: RouteInput<'POST /updates'>['body']; idempotencyKey: string }

/** Has the update posted if this process exits, however it does. The returned function decides sooner: now, or never. */
export type PostAfterExit = (update: PendingUpdate) => (isNeeded: boolean) => void

/**
 * Sends as an update what a call had no time to upload, or says that it did not arrive. It outlives the call, gives up
 * only when the upload stalls, and never throws.
 */
export async function sendLate(
  { client, run, postAfterExit }: { client: Client; run: RunReport; postAfterExit?: PostAfterExit },
  late: Upload[],
  of: string,
): Promise<void> {
  if (late.length === 0) return
  const lost = `What was still being uploaded for ${of} did not arrive. If you need it, ask the agent to send it again.`
  // Both updates have this key, so the relay stores only one.
  const idempotencyKey = randomUUID()
  // By then the run may have ended, and must not look live again.
  const decide = postAfterExit?.({ body: { message: lost, run: { ...run, aliveSeconds: 1 } }, idempotencyKey })
  const options = { retrySeconds: lateRetrySeconds }
  const { attachments, warnings } = await uploadAll(client, { uploads: late, warnings: [] }, options)
  const message = attachments.length > 0 ? `This belongs to ${of}, and took longer to upload.` : lost
  await client.call('POST /updates', { body: { message, attachments, warnings, run }, idempotencyKey }, options).then(
    () => decide?.(false),
    () => decide?.(true),
  )
}
