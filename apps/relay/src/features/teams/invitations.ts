import type { Invitation } from '@beckon/contract'
import { and, desc, eq, gt, isNotNull, isNull, or } from 'drizzle-orm'
import { type Act, actOf, recordAudit } from '../../common/audit.ts'
import { checkCount } from '../../common/quotas.ts'
import type { Tx } from '../../db/index.ts'
import type { UserCaller } from '../../platform/caller.ts'
import { notFound, RelayError } from '../../platform/errors.ts'
import type { Platform } from '../../platform/platform.ts'
import {
  appUrl,
  createUser,
  day,
  deleteCode,
  findCode,
  insertCode,
  linkNewAccount,
  readMe,
  type SignIn,
  teamOfUser,
  teamsOfUser,
} from '../accounts/index.ts'
import { joinTeam } from './membership.ts'

export function mountInvitations(platform: Platform, { signIn }: { signIn: SignIn }): void {
  const { router, db, clock, config } = platform

  router.handle('GET /invitations', async ({ caller }) => ({
    items: await db.read((tx) => managedBy(tx, caller, clock.now())),
  }))

  router.handle('POST /invitations', ({ caller, body, context }) => {
    const act = actOf(context, platform, caller)
    return db.write(async (tx) => {
      // Even an admin must be in the team, or they could invite themselves in to read its questions.
      const team = body.team?.trim() ? await teamOfUser(tx, caller.userId, body.team) : undefined
      if (!caller.admin && !team?.owner)
        throw new RelayError('forbidden', "Only an admin can invite, or a team's owner into that team.")
      const made = await liveInvitations(tx, { userId: caller.userId, now: act.now })
      checkCount(config, 'invitations', made.length + 1)
      const terms = { label: body.label?.trim() || null, expiresAt: act.now + body.expiresInDays * day }
      const { id, code } = await insertCode(tx, {
        ...terms,
        kind: 'invitation',
        userId: caller.userId,
        teamId: team?.id,
        now: act.now,
      })
      await recordAudit(tx, { ...act, action: 'invitation.created', team: team?.name, detail: terms.label })
      const url = appUrl(context, config, `/invite#${code}`)
      return {
        ...terms,
        id,
        url,
        team: team?.name ?? null,
        by: caller.name,
        newAccount: caller.admin,
        createdAt: act.now,
      }
    })
  })

  router.handle('DELETE /invitations/:id', ({ caller, params, context }) => {
    const act = actOf(context, platform, caller)
    return db.write(async (tx) => {
      const invitation = (await managedBy(tx, caller, act.now)).find(({ id }) => id === params.id)
      if (!invitation || !(await deleteCode(tx, invitation.id))) throw notFound('invitation')
      await recordAudit(tx, { ...act, action: 'invitation.revoked', team: invitation.team, detail: invitation.label })
    })
  })

  router.handle('POST /invitations/preview', async ({ body }) => {
    const { by, team, newAccount } = await db.read((tx) => open(tx, body.code, clock.now()))
    return { by, team, newAccount }
  })

  router.handle('POST /invitations/redeem', async ({ body: { code, username, password }, context }) => {
    requireNewAccount(await db.read((tx) => open(tx, code, clock.now())))
    const passwordHash = await signIn.hashPassword(password)
    return signIn.startSession(context, 'invitation', (tx, act) =>
      admit(tx, { code, signUp: false }, { name: username, passwordHash }, act),
    )
  })

  router.handle('POST /invitations/redeem-oidc', ({ body: { code, identity, username }, context }) =>
    signIn.startSession(context, 'invitation', async (tx, act) => {
      const user = await admit(tx, { code, signUp: config.oidcSignUp }, { name: username, passwordHash: null }, act)
      await linkNewAccount(tx, user.id, identity, act)
      return { ...user, signedOnAt: act.now }
    }),
  )

  router.handle('POST /invitations/join', ({ caller, body, context }) =>
    db.write(async (tx) => {
      const { now, address } = actOf(context, platform)
      const { teamId, team } = await spend(tx, body.code, now)
      if (!teamId)
        throw new RelayError('conflict', 'This invitation is for a new account, and you have one. It is still unused.')
      if ((await teamsOfUser(tx, caller.userId)).some(({ id }) => id === teamId)) {
        throw new RelayError('conflict', `You are in ${team} already. The invitation is still unused.`)
      }
      await joinTeam(tx, { teamId, user: caller, actor: caller, address, now })
      return readMe(tx, caller.userId, now)
    }),
  )
}

async function managedBy(tx: Tx, caller: UserCaller, now: number): Promise<Invitation[]> {
  const owned = (await teamsOfUser(tx, caller.userId)).filter(({ owner }) => owner)
  return (await liveInvitations(tx, { now }))
    .filter(({ teamId }) => caller.admin || owned.some(({ id }) => id === teamId))
    .map(({ teamId: _, ...invitation }) => invitation)
}

function invalidInvitation(): RelayError {
  return new RelayError('invalid_code', 'This invitation is incomplete, used, revoked or expired. Ask for a new one.')
}

async function open(tx: Tx, code: string, now: number): Promise<LiveInvitation> {
  const found = await findCode(tx, { kind: 'invitation', code, now })
  const [invitation] = found ? await liveInvitations(tx, { id: found.id, now }) : []
  if (!invitation) throw invalidInvitation()
  return invitation
}

async function spend(tx: Tx, code: string, now: number): Promise<LiveInvitation> {
  const invitation = await open(tx, code, now)
  if (!(await deleteCode(tx, invitation.id))) throw invalidInvitation()
  return invitation
}

function requireNewAccount(invitation: LiveInvitation): LiveInvitation {
  if (invitation.newAccount) return invitation
  throw new RelayError(
    'forbidden',
    'This invitation is for people who have an account. Sign in, or ask an admin for one.',
  )
}

/** With `signUp` the person may have an account anyway, so any invitation will do. */
async function admit(
  tx: Tx,
  { code, signUp }: { code: string; signUp: boolean },
  account: { name: string; passwordHash: string | null },
  act: Act,
): Promise<{ id: string }> {
  const invitation = await spend(tx, code, act.now)
  const { by, teamId, newAccount } = signUp ? invitation : requireNewAccount(invitation)
  const id = await createUser(tx, { ...account, admin: false }, { ...act, actor: newAccount ? by : account.name })
  const user = { userId: id, name: account.name }
  if (teamId) await joinTeam(tx, { teamId, user, actor: user, address: act.address, now: act.now })
  return { id }
}

type LiveInvitation = Invitation & { teamId: string | null }

/** The invitations that can be used. One holds only while its maker could make it again. */
async function liveInvitations(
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
