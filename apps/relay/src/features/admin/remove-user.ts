// Disabling a user, and deleting one.

import { and, eq, inArray } from 'drizzle-orm'
import { type Act, recordAudit } from '../../common/audit.ts'
import { type Database, inBatches, type Tx } from '../../db/index.ts'
import type { UserCaller } from '../../platform/caller.ts'
import {
  deleteCodes,
  deletedUsersId,
  deleteName,
  getUser,
  insertDeletedUsers,
  refuseLastAdmin,
  signOutEverywhere,
  updateUser,
} from '../accounts/index.ts'
import { deleteOwnImages } from '../attachments/index.ts'
import {
  announceQuestion,
  changeOwner,
  closedOf,
  deleteQuestions,
  findBatch,
  type QuestionKey,
  type Questions,
  retireRecipients,
} from '../questions/index.ts'
import { lapseRuns } from '../runs/index.ts'
import { leaveAllTeams, memberAbilityChanged, type Reviews } from '../teams/index.ts'

export type QuestionJobs = { questions: Questions; reviews: Reviews }

export async function setDisabled(tx: Tx, userId: string, disabled: boolean, act: Act): Promise<void> {
  await updateUser(tx, userId, { disabledAt: disabled ? act.now : null })
  if (disabled) {
    await signOutEverywhere(tx, userId, { now: act.now })
    await deleteCodes(tx, { kind: 'invitation', userId })
    await lapseRuns(tx, { userId, now: act.now })
  }
  await memberAbilityChanged(tx, userId, act)
}

/** Withdraws and returns the questions that `setDisabled` left. Jobs do the same, so a crash here loses nothing. */
export async function settleQuestions({ questions, reviews }: QuestionJobs): Promise<void> {
  await questions.withdrawOrphans()
  await reviews.reviewDue()
}

/** What is part of someone else's history stays: their answers to other people, and their questions to a team. */
export async function deleteUser(
  { db, ...jobs }: { db: Database } & QuestionJobs,
  userId: string,
  actor: UserCaller,
  act: Act,
): Promise<void> {
  // A long history takes many writes. If the relay stops between them, an admin finds a disabled user to delete again.
  await db.write(async (tx) => {
    await refuseLastAdmin(tx, userId)
    await getUser(tx, userId)
    await setDisabled(tx, userId, true, act)
  })
  await settleQuestions(jobs)
  await inBatches(db, (tx, limit) => leaveToTeams(tx, userId, limit))
  await deleteUnshared(db, userId)
  await inBatches(db, (tx, limit) => deleteOwnImages(tx, userId, limit))
  await db.write(async (tx) => {
    // An admin may have enabled them meanwhile.
    await refuseLastAdmin(tx, userId)
    const { name } = await getUser(tx, userId)
    for (const question of await openSharedQuestions(tx, userId)) await announceQuestion(tx, question)
    await leaveAllTeams(tx, { user: { userId, name }, actor, address: act.address, now: act.now })
    await deleteName(tx, userId)
    await recordAudit(tx, { ...act, action: 'user.deleted', user: name })
  })
  // A team of which they were the last member went with them.
  await deleteUnshared(db, deletedUsersId)
}

async function leaveToTeams(tx: Tx, userId: string, limit: number): Promise<number> {
  const { ids, more } = await findBatch(tx, closedOf(tx, userId, { inTeam: true }), limit)
  if (ids.length === 0) return 0
  await insertDeletedUsers(tx)
  await changeOwner(tx, ids, deletedUsersId)
  await unshareWithPeople(tx, ids)
  return more ? limit : 0
}

/** Deletes an owner's closed questions that are in no team's history. */
export function deleteUnshared(db: Database, ownerId: string): Promise<void> {
  return inBatches(db, async (tx, limit) => {
    const { ids, more } = await findBatch(tx, closedOf(tx, ownerId, { inTeam: false }), limit)
    await deleteQuestions(tx, ids)
    return more ? limit : 0
  })
}

async function openSharedQuestions({ orm, tables: { questions } }: Tx, userId: string): Promise<QuestionKey[]> {
  return orm
    .select({ id: questions.id, ownerId: questions.ownerId, routed: questions.routed })
    .from(questions)
    .where(and(eq(questions.ownerId, userId), eq(questions.state, 'open'), eq(questions.routed, true)))
}

/** Leaves these questions to their teams alone, so that whoever leaves a team loses sight of them. */
function unshareWithPeople(tx: Tx, questionIds: string[]): Promise<void> {
  const { recipients, users } = tx.tables
  const people = tx.orm.select({ id: users.id }).from(users)
  return retireRecipients(tx, and(inArray(recipients.questionId, questionIds), inArray(recipients.recipientId, people)))
}
