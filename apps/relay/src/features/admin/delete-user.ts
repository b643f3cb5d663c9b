import type { Act } from '../../common/audit.ts'
import { recordAudit } from '../../common/audit-store.ts'
import { type Database, inBatches, type Tx } from '../../db/index.ts'
import type { UserCaller } from '../../platform/caller.ts'
import { deletedUsersId, deleteUserRow, getUser, insertDeletedUsers, refuseLastAdmin } from '../accounts/index.ts'
import { announceQuestion, changeOwner, closedOf, deleteQuestions, findBatch } from '../questions/index.ts'
import { leaveAllTeams } from '../teams/index.ts'
import { type Aftermath, setDisabled, settleQuestions } from './disable-user.ts'
import { deleteOwnImages, openSharedQuestions, unshareWithPeople } from './store.ts'

/** What is part of someone else's history stays: their answers to other people, and their questions to a team. */
export async function deleteUser(
  { db, ...aftermath }: { db: Database } & Aftermath,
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
  await settleQuestions(aftermath)
  await inBatches(db, (tx, limit) => leaveToTeams(tx, userId, limit))
  await forgetUnshared(db, userId)
  await inBatches(db, (tx, limit) => deleteOwnImages(tx, userId, limit))
  await db.write(async (tx) => {
    // An admin may have enabled them meanwhile.
    await refuseLastAdmin(tx, userId)
    const { name } = await getUser(tx, userId)
    for (const question of await openSharedQuestions(tx, userId)) await announceQuestion(tx, question)
    await leaveAllTeams(tx, { user: { userId, name }, actor, address: act.address, now: act.now })
    await deleteUserRow(tx, userId)
    await recordAudit(tx, { ...act, action: 'user.deleted', user: name })
  })
  // A team of which they were the last member went with them.
  await forgetUnshared(db, deletedUsersId)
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
export function forgetUnshared(db: Database, ownerId: string): Promise<void> {
  return inBatches(db, async (tx, limit) => {
    const { ids, more } = await findBatch(tx, closedOf(tx, ownerId, { inTeam: false }), limit)
    await deleteQuestions(tx, ids)
    return more ? limit : 0
  })
}
