export { attachmentReply, chunksOf } from './download.ts'
export { mountAttachments } from './routes.ts'
export { findAttachment, holdAttachments } from './store.ts'
export { findOwnImages, pairUploads, requireAnswerImages, requireOwnUploads } from './uploads.ts'
