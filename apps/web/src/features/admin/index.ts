import { lazy, lazyPage } from '../../ui/index.ts'

export const AdminPage = lazyPage(async () => (await import('./admin-page.tsx')).AdminPage)
export const TeamInvitations = lazy(async () => (await import('./invitations.tsx')).Invitations)
