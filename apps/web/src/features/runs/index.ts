import { lazy } from '../../ui/index.ts'

export const RunsPage = lazy(async () => (await import('./runs-page.tsx')).RunsPage)
export const Thread = lazy(async () => (await import('./thread.tsx')).Thread)
