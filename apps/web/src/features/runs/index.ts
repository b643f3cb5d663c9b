import { lazy, lazyPage } from '../../ui/index.ts'

export { useStateName } from './state.tsx'

export const RunsPage = lazyPage(async () => (await import('./runs-page.tsx')).RunsPage)
export const Thread = lazy(async () => (await import('./thread.tsx')).Thread)
export const RunNoteBox = lazy(async () => (await import('./runs-page.tsx')).RunNoteBox)
export const RemoteSwitch = lazy(async () => (await import('./remote-switch.tsx')).RemoteSwitch, { optional: true })
