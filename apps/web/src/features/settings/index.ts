import { lazy } from '../../ui/index.ts'

export const SettingsPage = lazy(async () => (await import('./settings-page.tsx')).SettingsPage)
