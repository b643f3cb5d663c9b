export { type Act, actOf, commandLine } from './act.ts'
export { mountAudit } from './routes.ts'
export { pruneAudit, recordAudit } from './store.ts'
