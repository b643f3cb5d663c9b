export { mountRuns } from './routes.ts'
export type { Runs } from './service.ts'
export { findNews, findRun, isLive, lapseRuns, liveRunIds, setLastUpdate } from './store.ts'
