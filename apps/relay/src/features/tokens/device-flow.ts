// `beckon login`: OAuth's device flow (RFC 8628), which ends in an ordinary token.

import { and, eq, gt, isNull, lte, or, type SQL } from 'drizzle-orm'
import type { Context } from 'hono'
import { checkCount } from '../../common/quotas.ts'
import type { NewRow, Row, Tx } from '../../db/index.ts'
import type { UserCaller } from '../../platform/caller.ts'
import { RelayError } from '../../platform/errors.ts'
import { hashSecret, newId, newSecret } from '../../platform/ids.ts'
import type { Platform } from '../../platform/platform.ts'
import { clientAddress } from '../../platform/request-origin.ts'
import { appUrl, getUser, hashShortCode, listTokens, newShortCode, type SignIn } from '../accounts/index.ts'
import { createToken, tokenTerms } from './tokens.ts'

const lifeSeconds = 15 * 60
const intervalSeconds = 2

const expired = (): RelayError =>
  new RelayError('expired_token', 'This code has expired or was used. Run `beckon login` again.')
const invalidCode = (): RelayError =>
  new RelayError('invalid_code', 'This code is wrong, used or expired. Check it, or run `beckon login` again.')

export function mountDeviceFlow({ router, db, clock, config }: Platform, { signIn }: { signIn: SignIn }): void {
  async function enterCode(context: Context, caller: UserCaller, code: string): Promise<Row<'deviceRequests'>> {
    const guess = { target: `device ${caller.userId}`, address: clientAddress(context, config) }
    const find = () => db.read((tx) => findPending(tx, hashShortCode(code) ?? '', clock.now()))
    const request = await signIn.throttle.guess(guess, find)
    if (!request) throw invalidCode()
    return request
  }

  router.handle('POST /device/code', async ({ body, context }) => {
    const address = clientAddress(context, config)
    await signIn.throttle.admit('device', address)
    const now = clock.now()
    const secret = newSecret()
    const { shortCode, shortHash } = newShortCode()
    const label = body.label?.trim() || 'agent'
    const request = { id: newId(now), secretHash: hashSecret(secret), shortHash, label, address }
    await db.write((tx) =>
      insertRequest(tx, { ...request, state: 'pending', createdAt: now, expiresAt: now + lifeSeconds * 1000 }),
    )
    const page = appUrl(context, config, '/device')
    return {
      device_code: secret,
      user_code: shortCode,
      verification_uri: page,
      verification_uri_complete: `${page}#${shortCode}`,
      expires_in: lifeSeconds,
      interval: intervalSeconds,
    }
  })

  router.handle('POST /device/token', async ({ body, context }) => {
    const now = clock.now()
    const found = await db.read((tx) => findRequest(tx, hashSecret(body.device_code)))
    if (!found || found.request.expiresAt <= now) throw expired()
    const { request, userId, team } = found
    if (request.state === 'denied') throw new RelayError('access_denied', 'The request was denied in the app.')
    if (userId === null) {
      // Half the interval, since the network may bring two punctual polls closer together.
      const punctual = await db.write((tx) => markPolled(tx, request.id, { now, gap: (intervalSeconds * 1000) / 2 }))
      if (!punctual) throw new RelayError('slow_down', `Poll no more often than every ${intervalSeconds} seconds.`)
      throw new RelayError('authorization_pending', 'Nobody has approved this code yet. Poll again.')
    }
    // The token is made only now, so that it is never stored in the clear.
    const token = await db.write((tx) => collectToken(tx, request, { userId, team, now }))
    context.header('Cache-Control', 'no-store')
    return { access_token: token, token_type: 'Bearer' as const }
  })

  router.handle('POST /device/preview', async ({ caller, body, context }) => {
    const { label, address, createdAt } = await enterCode(context, caller, body.code)
    return { label, address, sameAddress: address === clientAddress(context, config), createdAt }
  })

  router.handle('POST /device/approve', async ({ caller, body, context }) => {
    const request = await enterCode(context, caller, body.code)
    await db.write(async (tx) => {
      const now = clock.now()
      checkCount(config, 'tokens', (await listTokens(tx, caller.userId)).length + 1)
      const { label, teamId, expiresAt } = await tokenTerms(
        tx,
        caller.userId,
        { ...body, label: body.label?.trim() || request.label },
        now,
      )
      const approval = {
        state: 'approved',
        sessionId: caller.sessionId,
        label,
        teamId,
        tokenExpiresAt: expiresAt,
      } as const
      if (!(await decide(tx, request.id, approval, now))) throw invalidCode()
    })
  })

  router.handle('POST /device/deny', async ({ caller, body, context }) => {
    const { id } = await enterCode(context, caller, body.code)
    if (!(await db.write((tx) => decide(tx, id, { state: 'denied' }, clock.now())))) throw invalidCode()
  })
}

async function collectToken(
  tx: Tx,
  { id, label, teamId, tokenExpiresAt, address }: Row<'deviceRequests'>,
  { userId, team, now }: { userId: string; team: string | null; now: number },
): Promise<string> {
  if (!(await takeRequest(tx, id))) throw expired()
  const act = { actor: (await getUser(tx, userId)).name, address, now }
  return (await createToken(tx, userId, { label, teamId, team, expiresAt: tokenExpiresAt }, act)).token
}

type DeviceRequest = Row<'deviceRequests'>

async function insertRequest({ orm, tables }: Tx, request: NewRow<'deviceRequests'>): Promise<void> {
  await orm.insert(tables.deviceRequests).values(request)
}

function pending({ tables: { deviceRequests } }: Tx, now: number): SQL | undefined {
  return and(eq(deviceRequests.state, 'pending'), gt(deviceRequests.expiresAt, now))
}

async function findPending(tx: Tx, shortHash: string, now: number): Promise<DeviceRequest | undefined> {
  const { deviceRequests } = tx.tables
  const [row] = await tx.orm
    .select()
    .from(deviceRequests)
    .where(and(eq(deviceRequests.shortHash, shortHash), pending(tx, now)))
  return row
}

/** False if it was decided already, or has expired. */
async function decide(tx: Tx, id: string, decision: Partial<DeviceRequest>, now: number): Promise<boolean> {
  const { deviceRequests } = tx.tables
  const rows = await tx.orm
    .update(deviceRequests)
    .set(decision)
    .where(and(eq(deviceRequests.id, id), pending(tx, now)))
    .returning()
  return rows.length > 0
}

async function findRequest(
  { orm, tables: { deviceRequests, sessions, names } }: Tx,
  secretHash: string,
): Promise<{ request: DeviceRequest; userId: string | null; team: string | null } | undefined> {
  const [row] = await orm
    .select({ request: deviceRequests, userId: sessions.userId, team: names.name })
    .from(deviceRequests)
    .leftJoin(sessions, eq(sessions.id, deviceRequests.sessionId))
    .leftJoin(names, eq(names.id, deviceRequests.teamId))
    .where(eq(deviceRequests.secretHash, secretHash))
  return row
}

/** False if it was polled less than `gap` ago. */
async function markPolled(
  { orm, tables: { deviceRequests } }: Tx,
  id: string,
  { now, gap }: { now: number; gap: number },
): Promise<boolean> {
  const { polledAt } = deviceRequests
  // A poll that lies in the future was made before the clock was set back.
  const rested = or(isNull(polledAt), lte(polledAt, now - gap), gt(polledAt, now + gap))
  return (
    (
      await orm
        .update(deviceRequests)
        .set({ polledAt: now })
        .where(and(eq(deviceRequests.id, id), rested))
        .returning()
    ).length > 0
  )
}

/** True for one caller only. */
async function takeRequest({ orm, tables: { deviceRequests } }: Tx, id: string): Promise<boolean> {
  return (await orm.delete(deviceRequests).where(eq(deviceRequests.id, id)).returning()).length > 0
}
