import { lazyPage } from '../../ui/index.ts'

export const ChangesPage = lazyPage(async () => (await import('./changes-page.tsx')).ChangesPage)
