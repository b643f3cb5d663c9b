export type { Claim } from './allowed.ts'
export { readAnyFiles, readProjectFiles } from './read.ts'
