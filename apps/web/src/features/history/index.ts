import { lazyPage } from '../../ui/index.ts'

export const HistoryPage = lazyPage(async () => (await import('./history-page.tsx')).HistoryPage)
