import { type Act, recordAudit } from '../../common/audit.ts'
import { lockTeams, visibleTo } from '../../common/visibility.ts'
import type { Tx } from '../../db/index.ts'
import { accessChanged, announce } from '../../platform/announce.ts'
import { RelayError } from '../../platform/errors.ts'
import { claimName, clearDefaultTeam, deleteName, teamsOfUser } from '../accounts/index.ts'
import { claimantsAmong, recountVotes } from '../questions/index.ts'
import { dropClaims } from './claims.ts'
import { deleteCovers, scheduleReview } from './escalation-store.ts'
import {
  deleteMembership,
  findTeam,
  insertMembership,
  type MemberRow,
  membersOf,
  type Named,
  removeRecipients,
  updateRole,
} from './store.ts'

export const isActiveOwner = (member: MemberRow): boolean => member.owner && member.disabledAt === null

export async function createTeam(tx: Tx, name: string, change: Act): Promise<Named> {
  const team = { id: await claimName(tx, { name, kind: 'team', now: change.now }), name: name.trim() }
  await recordAudit(tx, { ...change, action: 'team.created', team: team.name })
  return team
}

/** Does nothing if the user is a member already. */
export async function addMember(tx: Tx, team: Named, user: Named, change: Act): Promise<void> {
  const values = { teamId: team.id, userId: user.id, owner: false, createdAt: change.now }
  if (!(await insertMembership(tx, values))) return
  await recordAudit(tx, { ...change, action: 'member.added', team: team.name, user: user.name })
  // A cover who was a stranger to a question's owner may have become their teammate.
  await reviewTeam(tx, team, change.now)
  announceChange(tx, team, user)
}

export async function setRole(tx: Tx, team: Named, user: Named, owner: boolean, change: Act): Promise<void> {
  await updateRole(tx, { teamId: team.id, userId: user.id, owner })
  const action = owner ? 'member.promoted' : 'member.demoted'
  await recordAudit(tx, { ...change, action, team: team.name, user: user.name })
  announce(tx, team.id, { type: 'resync' })
}

export async function removeMember(tx: Tx, team: Named, user: Named, change: Act): Promise<void> {
  await deleteMembership(tx, team.id, user.id)
  await clearDefaultTeam(tx, user.id, team.id)
  await undoSharing(tx, team.id, user.id, change.now)
  await recordAudit(tx, { ...change, action: 'member.removed', team: team.name, user: user.name })
  announceChange(tx, team, user)
}

export async function deleteTeam(tx: Tx, team: Named, change: Act): Promise<void> {
  for (const member of await membersOf(tx, [team.id])) await removeMember(tx, team, member, change)
  await deleteName(tx, team.id)
  await recordAudit(tx, { ...change, action: 'team.deleted', team: team.name })
}

type Person = { userId: string; name: string }
type UserChange = { user: Person; actor: Pick<Person, 'name'> | null; address?: string | null; now: number }

function unpack({ user, actor, address = null, now }: UserChange): { user: Named; change: Act } {
  return { user: { id: user.userId, name: user.name }, change: { actor: actor?.name ?? null, address, now } }
}

/** For someone who has accepted an invitation. */
export async function joinTeam(tx: Tx, { teamId, ...request }: UserChange & { teamId: string }): Promise<void> {
  const { user, change } = unpack(request)
  await lockTeams(tx)
  const team = await findTeam(tx, teamId)
  if (!team) throw new RelayError('not_found', 'The team has been deleted. Ask for a new invitation.')
  await addMember(tx, team, user, change)
}

/** For a user who is about to be deleted, which a team's need for an owner must not prevent. */
export async function leaveAllTeams(tx: Tx, request: UserChange): Promise<void> {
  const { user, change } = unpack(request)
  await lockTeams(tx)
  for (const team of await teamsOfUser(tx, user.id)) {
    await removeMember(tx, team, user, change)
    if ((await membersOf(tx, [team.id])).length === 0) await deleteTeam(tx, team, change)
    else await keepOwner(tx, team, change)
  }
}

/** For a user who was just disabled or enabled, which changes who can answer, cover and manage in their teams. */
export async function memberAbilityChanged(tx: Tx, userId: string, change: Act): Promise<void> {
  await lockTeams(tx)
  await dropClaims(tx, userId)
  for (const team of await teamsOfUser(tx, userId)) {
    await keepOwner(tx, team, change)
    await reviewTeam(tx, team, change.now)
    announce(tx, team.id, { type: 'resync' })
  }
}

/** For a user whom the sign-on provider has just refused, and who therefore can no longer vote. */
export async function reviewTeamsOf(tx: Tx, userId: string, now: number): Promise<void> {
  await lockTeams(tx)
  for (const team of await teamsOfUser(tx, userId)) await reviewTeam(tx, team, now)
}

/** If no owner can sign in, the longest-standing member who can becomes one. */
async function keepOwner(tx: Tx, team: Named, change: Act): Promise<void> {
  const members = await membersOf(tx, [team.id])
  const successor = members.find((member) => member.disabledAt === null)
  if (successor && !members.some(isActiveOwner)) await setRole(tx, team, successor, true, change)
}

async function reviewTeam(tx: Tx, team: Named, now: number): Promise<void> {
  const members = (await membersOf(tx, [team.id])).map(({ id }) => id)
  await recountVotes(tx, members, now)
  await scheduleReview(tx, members, now)
}

function announceChange(tx: Tx, team: Named, user: Named): void {
  accessChanged(tx, user.id)
  for (const { id } of [user, team]) announce(tx, id, { type: 'resync' })
}

/**
 * Undoes what a membership that has just ended allowed, so that a question only ever waits for its owner's
 * teams and teammates. The team keeps the closed questions that were routed to it.
 */
async function undoSharing(tx: Tx, teamId: string, userId: string, now: number): Promise<void> {
  const otherTeams = (await teamsOfUser(tx, userId)).map((team) => team.id)
  const teammates = new Set((await membersOf(tx, otherTeams)).map((member) => member.id))
  const members = (await membersOf(tx, [teamId])).map((member) => member.id)
  const strangers = members.filter((id) => !teammates.has(id))

  await deleteCovers(tx, { userIds: [userId], coverIds: [teamId, ...strangers] })
  await deleteCovers(tx, { userIds: strangers, coverIds: [userId] })

  await removeRecipients(tx, { ownerIds: [userId], recipientIds: [teamId], onlyOpen: true })
  await removeRecipients(tx, { ownerIds: [userId], recipientIds: strangers })
  await removeRecipients(tx, { ownerIds: strangers, recipientIds: [userId] })
  await recountVotes(tx, [userId, ...members], now)
  await scheduleReview(tx, [userId, ...members], now)
  for (const claimant of await claimantsAmong(tx, [userId, ...members])) {
    await dropClaims(tx, claimant, visibleTo(tx, { kind: 'user', userId: claimant }))
  }
}
