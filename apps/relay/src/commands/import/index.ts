export { applyImport } from './apply.ts'
export { readOldFile } from './old-file.ts'
export { type ImportPlan, planImport } from './plan.ts'
