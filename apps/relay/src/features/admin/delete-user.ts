import { type Database, inBatches } from '../../db/index.ts'
import { accessChanged } from '../../platform/announce.ts'
import type { UserCaller } from '../../platform/caller.ts'
import { type Act, recordAudit } from '../audit/index.ts'
import { announceQuestion } from '../questions/index.ts'
import { leaveAllTeams } from '../teams/index.ts'
import { deleteUserRow, getUser, refuseLastAdmin, updateUser } from '../users/index.ts'
import { deleteClosedQuestions, deleteOwnImages, openSharedQuestions } from './store.ts'

/** Their answers to other people's questions stay, since those are part of someone else's history. */
export async function deleteUser(db: Database, userId: string, actor: UserCaller, act: Act): Promise<void> {
  // A long history takes many writes. If the relay stops between them, an admin finds a disabled user to delete again.
  await db.write(async (tx) => {
    await refuseLastAdmin(tx, userId)
    await updateUser(tx, userId, { disabledAt: act.now })
    accessChanged(tx, userId)
  })
  await inBatches(db, (tx, limit) => deleteClosedQuestions(tx, userId, limit))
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
}
