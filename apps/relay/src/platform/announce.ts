import type { RelayEvent } from '@beckon/contract'
import type { Tx } from '../db/index.ts'

/** The wake-up topics that more than one feature uses. */
export const topics = {
  /** Woken when a delivery may have become due. */
  outbox: 'outbox',
  events: (userOrTeamId: string): string => `events:${userOrTeamId}`,
  access: (userId: string): string => `access:${userId}`,
  remoteMode: (userId: string): string => `remote-mode:${userId}`,
  /** Woken when the question closes. */
  question: (id: string): string => `question:${id}`,
  /** Woken when there is something for the run to hear, such as a note. */
  news: (runId: string): string => `news:${runId}`,
}

/** Stands for all admins, where `announce` takes the id of a team. */
export const adminsId = 'admins'

/** Tells the open apps of a user, or of a team's members, what to read again. */
export function announce(tx: Tx, userOrTeamId: string, event: RelayEvent): void {
  tx.wake(topics.events(userOrTeamId), JSON.stringify(event))
}

/** After a revocation or a change of teams: the user's streams and long-polls check their access again at once. */
export function accessChanged(tx: Tx, userId: string): void {
  tx.wake(topics.access(userId))
}
