import { maxTeamsPerUser, type Team } from '@beckon/contract'
import { type Act, commandLine, recordAudit } from '../../common/audit.ts'
import { lockTeams } from '../../common/visibility.ts'
import type { Tx } from '../../db/index.ts'
import { announce } from '../../platform/announce.ts'
import type { UserCaller } from '../../platform/caller.ts'
import { notFound, RelayError } from '../../platform/errors.ts'
import { findName, teamsOfUser, updateName } from '../accounts/index.ts'
import { deleteSettledDeliveries } from '../notify/index.ts'
import { unshareClosed } from '../questions/index.ts'
import { addMember, createTeam, deleteTeam, isActiveOwner, removeMember, setRole } from './membership.ts'
import { allTeams, type MemberRow, type Membership, membersOf, type Named } from './store.ts'

/** A signed-in user's change to a team, made while the teams are locked. */
export type Edit = { tx: Tx; caller: UserCaller; change: Act }

export async function listTeams(tx: Tx, userId: string): Promise<Team[]> {
  const teams = await teamsOfUser(tx, userId)
  const members = await membersOf(
    tx,
    teams.map((team) => team.id),
  )
  return teams.map((team) => ({
    ...team,
    members: members
      .filter((member) => member.teamId === team.id)
      .map(({ id, name, owner, away, disabledAt, joinedAt }) => ({
        id,
        name,
        owner,
        away: away ?? false,
        disabled: disabledAt !== null,
        joinedAt,
      })),
  }))
}

export async function startTeam(edit: Edit, name: string): Promise<Team> {
  const { tx, caller, change } = edit
  if ((await teamsOfUser(tx, caller.userId)).length >= maxTeamsPerUser) {
    throw new RelayError(
      'limit_exceeded',
      `You are in ${maxTeamsPerUser} teams, which is the limit. Leave or delete one.`,
    )
  }
  const team = await createTeam(tx, name, change)
  const user = { id: caller.userId, name: caller.name }
  await addMember(tx, team, user, change)
  await setRole(tx, team, user, true, change)
  return viewTeam(edit, team.id)
}

export async function renameTeam(edit: Edit, teamId: string, name: string): Promise<Team> {
  const { tx, change } = edit
  const team = await requireOwnTeam(edit, teamId)
  const holder = await findName(tx, name)
  if (holder && holder.id !== teamId) {
    throw new RelayError('name_taken', `A user or team is already called "${name}". Choose another name.`)
  }
  if (name !== team.name) {
    await updateName(tx, teamId, name)
    await recordAudit(tx, { ...change, action: 'team.renamed', team: name, detail: team.name })
    announce(tx, teamId, { type: 'resync' })
  }
  return viewTeam(edit, teamId)
}

const historyBatch = 500

/** One step of deleting a team, whose history may be too long for one write. Gives whether the team is gone. */
export async function deleteTeamInSteps(edit: Edit, teamId: string): Promise<boolean> {
  const team = await requireOwnTeam(edit, teamId)
  if ((await unshareClosed(edit.tx, teamId, historyBatch)) === historyBatch) return false
  if ((await deleteSettledDeliveries(edit.tx, teamId, historyBatch)) === historyBatch) return false
  await deleteTeam(edit.tx, team, edit.change)
  return true
}

/** Only admins may do this. Anyone else could use it to learn which users exist, and add them without consent. */
export async function addUserToTeam(edit: Edit, teamId: string, name: string): Promise<Team> {
  const team = await requireOwnTeam(edit, teamId)
  await addMember(edit.tx, team, await requireUser(edit.tx, name), edit.change)
  return viewTeam(edit, teamId)
}

export async function changeRole(edit: Edit, teamId: string, userId: string, owner: boolean): Promise<Team> {
  const team = await requireOwnTeam(edit, teamId)
  const { member, others } = await requireMember(edit.tx, teamId, userId)
  if (member.owner !== owner) {
    if (!owner) requireAnotherOwner(team, others)
    await setRole(edit.tx, team, member, owner, edit.change)
  }
  return viewTeam(edit, teamId)
}

export async function endMembership(edit: Edit, teamId: string, userId: string): Promise<void> {
  const team = await (userId === edit.caller.userId ? requireTeam : requireOwnTeam)(edit, teamId)
  const { member, others } = await requireMember(edit.tx, teamId, userId)
  if (member.owner) requireAnotherOwner(team, others)
  await removeMember(edit.tx, team, member, edit.change)
}

async function requireUser(tx: Tx, name: string): Promise<Named> {
  const found = await findName(tx, name)
  if (found?.kind === 'user') return found
  throw new RelayError('invalid_request', `There is no user called "${name}". Check the name, or add that user first.`)
}

async function viewTeam({ tx, caller }: Edit, teamId: string): Promise<Team> {
  const team = (await listTeams(tx, caller.userId)).find(({ id }) => id === teamId)
  if (!team) throw notFound('team')
  return team
}

async function requireTeam({ tx, caller }: Edit, teamId: string): Promise<Membership> {
  const team = (await teamsOfUser(tx, caller.userId)).find(({ id }) => id === teamId)
  if (!team) throw notFound('team')
  return team
}

async function requireOwnTeam(edit: Edit, teamId: string): Promise<Membership> {
  const team = await requireTeam(edit, teamId)
  if (!team.owner) throw new RelayError('forbidden', `Only an owner of ${team.name} can do this. Ask one of them.`)
  return team
}

async function requireMember(
  tx: Tx,
  teamId: string,
  userId: string,
): Promise<{ member: Membership; others: MemberRow[] }> {
  const members = await membersOf(tx, [teamId])
  const member = members.find(({ id }) => id === userId)
  if (!member) throw notFound('member')
  return { member, others: members.filter((other) => other !== member) }
}

function requireAnotherOwner(team: Named, others: MemberRow[]): void {
  if (others.some(isActiveOwner)) return
  throw new RelayError(
    'last_owner',
    `${team.name} would be left without an owner. Make another member an owner first, or delete the team.`,
  )
}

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
