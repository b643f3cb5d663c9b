import { lazy } from '../../ui/index.ts'

export { isOfTool, PromptLine, useSummary } from './summary.tsx'

export const VerdictLabel = lazy(async () => (await import('./verdicts.tsx')).VerdictLabel)

// These come in one file, so that no button is on screen before the request is.
export const PermissionRequest = lazy(async () => (await import('./verdicts.tsx')).Request)
export const FurtherVerdicts = lazy(async () => (await import('./verdicts.tsx')).FurtherVerdicts, { optional: true })
export const VerdictDock = lazy(async () => (await import('./verdicts.tsx')).VerdictDock, { optional: true })
