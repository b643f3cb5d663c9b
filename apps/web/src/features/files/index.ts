import { lazy } from '../../ui/index.ts'

export { Attachments } from './attachments.tsx'

export const CommentList = lazy(async () => (await import('./files.tsx')).CommentList)
export const Patch = lazy(async () => (await import('./files.tsx')).Patch)
