export { readEscalation } from './cover.ts'
export { mountRouting } from './routes.ts'
