export { type SweepTime, watchForJumps } from './clock-jumps.ts'
export { type Connection, type Database, type Statement, StorageError, statement, type Tx } from './database.ts'
export {
  type Age,
  createdBefore,
  deleteSome,
  inBatches,
  loadKey,
  type OldRows,
  placeholders,
  probeRoom,
  takeRestoredAt,
  touchDatabase,
} from './queries.ts'
export type { NewRow, Row, Tables } from './schema/index.ts'
export { type SearchIndex, searchIndexOf } from './search-index.ts'
