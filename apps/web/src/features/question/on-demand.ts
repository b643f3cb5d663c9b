import { lazy } from '../../ui/index.ts'

export const Details = lazy(async () => (await import('./details.tsx')).Details)
export const Form = lazy(async () => (await import('./form/form.tsx')).Form)
export const StrandedDraft = lazy(async () => (await import('./stranded.tsx')).StrandedDraft)
export const UndeliveredAnswer = lazy(async () => (await import('./stranded.tsx')).UndeliveredAnswer)
export const Earlier = lazy(async () => (await import('./earlier.tsx')).Earlier, { optional: true })
