import { lazy, lazyPage } from '../../ui/index.ts'

export const HistoryPage = lazyPage(async () => (await import('./history-page.tsx')).HistoryPage)

export const QuotaNotice = lazy(async () => (await import('./old-attachments.tsx')).QuotaNotice, { optional: true })
