import { commandLine } from '../../common/audit.ts'
import { lockTeams } from '../../common/visibility-store.ts'
import type { Tx } from '../../db/index.ts'
import { findName } from '../accounts/index.ts'
import { addMember, createTeam, isActiveOwner, setRole } from './membership.ts'
import { requireUser } from './service.ts'
import { allTeams, type MemberRow, membersOf, type Named } from './store.ts'

export type Roster = Named & { members: MemberRow[] }

/**
 * Makes the team unless it exists, and adds the users to it. If it then has no owner who can sign in, the first
 * of them becomes one.
 */
export async function provisionTeam(tx: Tx, name: string, memberNames: string[], now: number): Promise<Roster> {
  const change = { ...commandLine, now }
  await lockTeams(tx)
  const existing = await findName(tx, name)
  const team = existing?.kind === 'team' ? existing : await createTeam(tx, name, change)
  for (const memberName of memberNames) {
    const user = await requireUser(tx, memberName)
    await addMember(tx, team, user, change)
    if (!(await membersOf(tx, [team.id])).some(isActiveOwner)) await setRole(tx, team, user, true, change)
  }
  return { ...team, members: await membersOf(tx, [team.id]) }
}

export async function listRosters(tx: Tx): Promise<Roster[]> {
  const rosters: Roster[] = []
  for (const team of await allTeams(tx)) rosters.push({ ...team, members: await membersOf(tx, [team.id]) })
  return rosters
}
