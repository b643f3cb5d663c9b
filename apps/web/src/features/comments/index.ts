export {
  CommentBox,
  CommentCount,
  CommentList,
  isPlainTap,
  type Review,
  useDraftReview,
  useReview,
} from './comments.tsx'
export { longestPlan, looksLikePlan, Plan } from './plan.tsx'
export { strings as commentStrings } from './strings.ts'
