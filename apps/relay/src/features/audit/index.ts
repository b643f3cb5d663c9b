export { type Act, actOf, commandLine } from './act.ts'
export { mountAudit } from './routes.ts'
export { type AccountEvent, findAccountEvent, pruneAudit, recordAudit, type ToldAction } from './store.ts'
