export {
  type Change,
  type ConfigDocument,
  formatOf,
  isSameValue,
  openDocument,
  peekDocument,
  readDocument,
} from './document.ts'
export { describePath, isTable, type Path, type Table, UnusableConfig, valueAt } from './format.ts'
export { appendBlock, cutBlock, lineEnding, splice } from './lines.ts'
export { readTextFile, type TextFile, writeTextFile } from './text-file.ts'
