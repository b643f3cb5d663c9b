export { excerpt } from '@beckon/markdown/plain-text'
export { AnswerSummary, StateBadge } from './answer-summary.tsx'
export { RunLine } from './run-line.tsx'
