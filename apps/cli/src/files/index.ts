export { readAnyFiles, readProjectFiles } from './read.ts'
