export { excerpt } from '@beckon/markdown/plain-text'
export { AnswerSummary, FormSummary, StateBadge } from './answer-summary.tsx'
export { clientName, needsHostAmong, RunLine } from './run-line.tsx'
