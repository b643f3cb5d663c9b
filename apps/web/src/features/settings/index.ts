import { lazyPage } from '../../ui/index.ts'

export const SettingsPage = lazyPage(async () => (await import('./settings-page.tsx')).SettingsPage)
