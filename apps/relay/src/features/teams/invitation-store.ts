import type { Invitation } from '@beckon/contract'
import { and, desc, eq, gt, isNotNull, isNull, or } from 'drizzle-orm'
import type { Tx } from '../../db/index.ts'

export type LiveInvitation = Invitation & { teamId: string | null }

/** The invitations that can be used. One holds only while its maker could make it again. */
export async function liveInvitations(
  { orm, tables: { codes, users, names, memberships } }: Tx,
  { id, userId, now }: { id?: string; userId?: string; now: number },
): Promise<LiveInvitation[]> {
  const teams = orm.select({ id: names.id, name: names.name }).from(names).as('teams')
  const byAdmin = and(eq(users.admin, true), or(isNull(codes.teamId), isNotNull(memberships.teamId)))
  return orm
    .select({
      id: codes.id,
      label: codes.label,
      teamId: codes.teamId,
      team: teams.name,
      by: names.name,
      newAccount: users.admin,
      createdAt: codes.createdAt,
      expiresAt: codes.expiresAt,
    })
    .from(codes)
    .innerJoin(users, eq(users.id, codes.userId))
    .innerJoin(names, eq(names.id, codes.userId))
    .leftJoin(teams, eq(teams.id, codes.teamId))
    .leftJoin(memberships, and(eq(memberships.teamId, codes.teamId), eq(memberships.userId, codes.userId)))
    .where(
      and(
        eq(codes.kind, 'invitation'),
        id === undefined ? undefined : eq(codes.id, id),
        userId === undefined ? undefined : eq(codes.userId, userId),
        gt(codes.expiresAt, now),
        or(byAdmin, eq(memberships.owner, true)),
      ),
    )
    .orderBy(desc(codes.id))
}

/** Of any number who use or revoke an invitation at once, one gets true. */
export async function deleteInvitation({ orm, tables: { codes } }: Tx, id: string): Promise<boolean> {
  return (await orm.delete(codes).where(eq(codes.id, id)).returning({ id: codes.id })).length > 0
}
