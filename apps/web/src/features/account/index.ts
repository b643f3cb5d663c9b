import { lazy, lazyPage } from '../../ui/index.ts'

export const AccountPage = lazyPage(async () => (await import('./account-page.tsx')).AccountPage)
export const PairingDialog = lazy(async () => (await import('./browsers.tsx')).PairingDialog)
export const AccountNotices = lazy(async () => (await import('./account-notices.tsx')).AccountNotices, {
  optional: true,
})
