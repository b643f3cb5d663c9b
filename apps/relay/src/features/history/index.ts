export { mountRetention } from './retention.ts'
export { mountHistory } from './routes.ts'
