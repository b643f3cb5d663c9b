import { lazy } from '../../ui/index.ts'

export { leaveForProvider } from './provider.ts'

export const SignInPage = lazy(async () => (await import('./sign-in-page.tsx')).SignInPage)
export const CodePage = lazy(async () => (await import('./code-page.tsx')).CodePage)
export const CodeForm = lazy(async () => (await import('./forms.tsx')).CodeForm)
