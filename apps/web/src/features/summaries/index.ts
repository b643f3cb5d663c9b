export { excerpt } from '@beckon/markdown/plain-text'
export { AnswerSummary, FormSummary, StateBadge } from './answer-summary.tsx'
export { clientName, needsHostAmong, Place, RunLine, useBackHref } from './run-line.tsx'
export { StallBadge, stallLooks, stallStrings, useStallHelp } from './stall.tsx'
