import { lazyPage } from '../../ui/index.ts'

export { createReportStore, type ReportStore } from './store.ts'

export const ReportPage = lazyPage(async () => (await import('./report-page.tsx')).ReportPage)
