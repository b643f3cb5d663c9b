export { attachmentReply } from './download.ts'
export { mountAttachments } from './routes.ts'
export { findAttachment, holdAttachments } from './store.ts'
export { findOwnUploads, pairUploads, requireAnswerImages, requireOwnUploads } from './uploads.ts'
