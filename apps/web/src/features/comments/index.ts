// Only what loads on demand may import this, or it joins the first visit.
export { CommentBox, CommentCount, CommentList, isPlainTap, type Review, useReview } from './comments.tsx'
export { Plan } from './plan.tsx'
export { strings as commentStrings } from './strings.ts'
