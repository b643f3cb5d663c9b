import { describeCause, within } from '@beckon/client'
import type { Attachment } from '@beckon/contract'
import { isFile, isText } from '@beckon/contract/files'
import type { Host } from './host.ts'
import type { Download } from './result.ts'

export type DownloadTime = { seconds: number; signal: AbortSignal }

const inlineTextBytes = 20_000

/** Whether a file can go into a result, where it cannot be saved. */
export const fitsInline = (file: Attachment): boolean => isText(file) && file.bytes <= inlineTextBytes

/** Fetches what a person attached, within `seconds`. One that fails says why, and costs nothing else. */
export function downloadAll(
  { client, saveFile }: Pick<Host, 'client' | 'saveFile'>,
  attachments: Attachment[],
  { seconds, signal }: DownloadTime,
): Promise<Download[]> {
  return Promise.all(
    attachments.map((attachment): Download | Promise<Download> => {
      if (isFile(attachment) && !saveFile && !fitsInline(attachment)) return { attachment }
      return within({ clock: client.clock, ms: seconds * 1000, signal }, (deadline) =>
        client.download(attachment.id, { signal: deadline, retrySeconds: seconds }),
      ).then(
        (bytes) => ({ attachment, bytes }),
        (error: unknown) => ({ attachment, problem: describeCause(error) }),
      )
    }),
  )
}
