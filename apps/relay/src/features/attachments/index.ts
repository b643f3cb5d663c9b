import { limits } from '@beckon/contract'
import type { Quotas } from '../../common/quotas.ts'
import { shareOf } from '../../platform/in-flight.ts'
import type { Platform } from '../../platform/platform.ts'
import { readChunks } from '../../platform/request-input.ts'
import { attachmentReply } from './download.ts'
import { withoutPosition } from './position/upload.ts'
import { uploaderOf } from './references.ts'
import { findReadableAttachment } from './store.ts'
import { createAttachments, fileChunks, imageChunks } from './upload.ts'

export { attachmentReply, chunksOf } from './download.ts'
export { findOwnImages, pairUploads, requireAnswerImages, requireOwnUploads } from './references.ts'
export {
  deleteAttachmentIfUnused,
  deleteOwnImages,
  imagesAtOnce,
  measureImages,
  pruneImages,
  pruneUnusedUploads,
  releaseAttachments,
} from './retention.ts'
export { findAttachment, holdAttachments } from './store.ts'

export function mountAttachments(platform: Platform, { quotas }: { quotas: Quotas }): void {
  const { router, db, clock } = platform
  const attachments = createAttachments(platform, quotas)

  router.handle('POST /attachments', ({ caller, query: { name, path }, context }) => {
    const share = shareOf(context)
    const maxBytes = name === undefined ? limits.imageBytes : limits.fileBytes
    const body = withoutPosition(readChunks(context, clock, maxBytes), share)
    return attachments.upload(
      caller,
      name === undefined ? imageChunks(body, share) : fileChunks(body, share, name, path),
    )
  })
  router.handle('GET /attachments/:id', async ({ caller, params, context }) => {
    const attachment = await db.read((tx) => findReadableAttachment(tx, caller, uploaderOf(caller), params.id))
    return attachmentReply(context, db, attachment)
  })
}
