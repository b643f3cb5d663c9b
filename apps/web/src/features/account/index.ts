import { lazy } from '../../ui/index.ts'

export const AccountPage = lazy(async () => (await import('./account-page.tsx')).AccountPage)
export const PairingDialog = lazy(async () => (await import('./pairing-dialog.tsx')).PairingDialog)
export const AccountNotices = lazy(async () => (await import('./account-notices.tsx')).AccountNotices, {
  optional: true,
})
