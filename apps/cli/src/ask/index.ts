export { ask } from './ask.ts'
export { parseDuration } from './duration.ts'
export { notify } from './notify.ts'
export { parseApprovals } from './votes.ts'
