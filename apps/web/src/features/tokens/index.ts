import { lazy, lazyPage } from '../../ui/index.ts'

export const ConnectPanel = lazy(async () => (await import('./connect-panel.tsx')).ConnectPanel)
export const TokensPage = lazyPage(async () => (await import('./tokens-page.tsx')).TokensPage)
export const DevicePage = lazy(async () => (await import('./approval-pages.tsx')).DevicePage)
export const ConsentPage = lazy(async () => (await import('./approval-pages.tsx')).ConsentPage)
