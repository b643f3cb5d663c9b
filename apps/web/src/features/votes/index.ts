import { lazy } from '../../ui/index.ts'

export const Votes = lazy(async () => (await import('./votes.tsx')).Votes)
