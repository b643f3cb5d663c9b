import { lazy } from '../../ui/index.ts'

export const NewTask = lazy(async () => (await import('./new-task.tsx')).NewTask)
export { type Continue, ContinueButton, Continuing, LaunchedAgent, useContinue } from './continue.tsx'
export { LaunchPage, LaunchRows, NewTaskLink } from './launch-page.tsx'
export { newTaskId } from './sending.ts'
