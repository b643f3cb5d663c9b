export { mountThreads } from './routes.ts'
export type { UpdateObserver, Updates } from './updates.ts'
