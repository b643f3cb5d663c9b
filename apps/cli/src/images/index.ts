export { findLookalike, locateFile } from './locate-file.ts'
export { createImageReader, readLocalFile } from './read-image.ts'
export { saveAnswerFile } from './save.ts'
