import { lazy } from '../../ui/index.ts'

export const FirstSteps = lazy(async () => (await import('./first-steps.tsx')).FirstSteps, { optional: true })
