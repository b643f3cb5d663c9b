import { visibleTo } from '../../common/visibility-store.ts'
import type { Tx } from '../../db/index.ts'
import { teamsOfUser } from '../accounts/index.ts'
import { announceQuestion, claimantsAmong, recountVotes, releaseClaims } from '../questions/index.ts'
import { deleteCovers, hurryEscalations, scheduleReview, takeBack } from './parting-store.ts'
import { membersOf } from './store.ts'

/**
 * Undoes what a membership that has just ended allowed, so that a question only ever waits for its owner's
 * teams and teammates. The team keeps the closed questions that were routed to it.
 */
export async function partFromTeam(tx: Tx, teamId: string, userId: string, now: number): Promise<void> {
  const otherTeams = (await teamsOfUser(tx, userId)).map((team) => team.id)
  const teammates = new Set((await membersOf(tx, otherTeams)).map((member) => member.id))
  const members = (await membersOf(tx, [teamId])).map((member) => member.id)
  const strangers = members.filter((id) => !teammates.has(id))

  await deleteCovers(tx, { userIds: [userId], coverIds: [teamId, ...strangers] })
  await deleteCovers(tx, { userIds: strangers, coverIds: [userId] })

  await takeBack(tx, { ownerIds: [userId], recipientIds: [teamId], onlyOpen: true })
  await takeBack(tx, { ownerIds: [userId], recipientIds: strangers })
  await takeBack(tx, { ownerIds: strangers, recipientIds: [userId] })
  await recountVotes(tx, [userId, ...members], now)
  await scheduleReview(tx, [userId, ...members], now)
  for (const claimant of await claimantsAmong(tx, [userId, ...members])) {
    await dropClaims(tx, claimant, visibleTo(tx, { kind: 'user', userId: claimant }))
  }
}

/** Releases the user's claims, but for those on questions that meet the condition. */
export async function dropClaims(tx: Tx, userId: string, except?: ReturnType<typeof visibleTo>): Promise<void> {
  for (const question of await releaseClaims(tx, userId, except)) {
    await announceQuestion(tx, question)
    await hurryEscalations(tx, question.id)
  }
}
