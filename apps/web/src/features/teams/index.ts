import type { Me } from '@beckon/contract'
import { lazy, lazyPage } from '../../ui/index.ts'

export const TeamsPage = lazyPage(async () => (await import('./teams-page.tsx')).TeamsPage)
export const TeamActions = lazy(async () => (await import('./team-actions.tsx')).TeamActions, { optional: true })
export const AwayNotice = lazy(async () => (await import('./away-notice.tsx')).AwayNotice, { optional: true })

/** Whether Settings lists the Teams page. */
export function listsTeams(me: Me): boolean {
  return me.teams.length > 0
}
