import { and, asc, eq, inArray, sql } from 'drizzle-orm'
import type { Tx } from '../../db/index.ts'
import { retireRecipients } from '../questions/index.ts'

export type Named = { id: string; name: string }
export type Membership = Named & { owner: boolean }
export type MemberRow = Membership & {
  teamId: string
  away: boolean | null
  disabledAt: number | null
  joinedAt: number
}

export async function allTeams({ orm, tables: { names } }: Tx): Promise<Named[]> {
  return orm
    .select({ id: names.id, name: names.name })
    .from(names)
    .where(eq(names.kind, 'team'))
    .orderBy(asc(names.key))
}

/** Longest-standing first. */
export async function membersOf({ orm, tables }: Tx, teamIds: string[]): Promise<MemberRow[]> {
  const { memberships, names, users, covers } = tables
  return orm
    .select({
      teamId: memberships.teamId,
      id: names.id,
      name: names.name,
      owner: memberships.owner,
      away: covers.away,
      disabledAt: users.disabledAt,
      joinedAt: memberships.createdAt,
    })
    .from(memberships)
    .innerJoin(names, eq(names.id, memberships.userId))
    .innerJoin(users, eq(users.id, memberships.userId))
    .leftJoin(covers, eq(covers.userId, memberships.userId))
    .where(inArray(memberships.teamId, teamIds))
    .orderBy(asc(memberships.createdAt), asc(names.key))
}

export async function findTeam({ orm, tables: { names } }: Tx, id: string): Promise<Named | undefined> {
  const [team] = await orm
    .select({ id: names.id, name: names.name })
    .from(names)
    .where(and(eq(names.id, id), eq(names.kind, 'team')))
  return team
}

/** False if the user was a member already. */
export async function insertMembership(
  { orm, tables: { memberships } }: Tx,
  values: { teamId: string; userId: string; owner: boolean; createdAt: number },
): Promise<boolean> {
  return (await orm.insert(memberships).values(values).onConflictDoNothing().returning()).length > 0
}

export async function updateRole(
  { orm, tables: { memberships } }: Tx,
  { teamId, userId, owner }: { teamId: string; userId: string; owner: boolean },
): Promise<void> {
  await orm
    .update(memberships)
    .set({ owner })
    .where(and(eq(memberships.teamId, teamId), eq(memberships.userId, userId)))
}

export async function deleteMembership(
  { orm, tables: { memberships } }: Tx,
  teamId: string,
  userId: string,
): Promise<void> {
  await orm.delete(memberships).where(and(eq(memberships.teamId, teamId), eq(memberships.userId, userId)))
}

/** Takes the users' questions away from these recipients. */
export function removeRecipients(
  tx: Tx,
  { ownerIds, recipientIds, onlyOpen = false }: { ownerIds: string[]; recipientIds: string[]; onlyOpen?: boolean },
): Promise<void> {
  const { recipients, questions } = tx.tables
  const owner = sql`(select ${questions.ownerId} from ${questions} where ${questions.id} = ${recipients.questionId})`
  const open = onlyOpen ? eq(recipients.open, true) : undefined
  return retireRecipients(tx, and(inArray(recipients.recipientId, recipientIds), open, inArray(owner, ownerIds)))
}
