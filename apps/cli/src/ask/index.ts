export { ask } from './ask.ts'
export { notify } from './content.ts'
export { parseApprovals, parseDuration } from './options.ts'
