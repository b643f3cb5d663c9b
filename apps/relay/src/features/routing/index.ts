export { readEscalation } from './cover.ts'
export { mountRouting, type Reviews } from './routes.ts'
