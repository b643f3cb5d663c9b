import type { Tx } from '../../db/index.ts'
import { announceQuestion, type QuestionKey, refreshRouted, releaseClaims } from '../questions/index.ts'
import { teamsOfUser } from '../users/index.ts'
import { visibleTo } from '../visibility/index.ts'
import { deleteCovers, deleteRecipients, scheduleReturn } from './parting-store.ts'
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

  const removed = [
    ...(await deleteRecipients(tx, { ownerIds: [userId], recipientIds: [teamId], onlyOpen: true })),
    ...(await deleteRecipients(tx, { ownerIds: [userId], recipientIds: strangers })),
    ...(await deleteRecipients(tx, { ownerIds: strangers, recipientIds: [userId] })),
  ]
  const changed: QuestionKey[] = []
  for (const { questionId, reason } of removed) {
    for (const question of await refreshRouted(tx, questionId)) {
      changed.push(question)
      // An escalation never took it away from its owner.
      if (!question.routed && reason !== 'escalated') await scheduleReturn(tx, question, now)
    }
  }
  for (const claimant of removed.length > 0 ? [userId, ...members] : [userId]) {
    changed.push(...(await releaseClaims(tx, claimant, visibleTo(tx, { kind: 'user', userId: claimant }))))
  }
  for (const question of changed) await announceQuestion(tx, question)
}
