import { apiBase } from '@beckon/contract'
import { and, eq, isNull, sql } from 'drizzle-orm'
import { cors } from 'hono/cors'
import { jwtVerify, SignJWT } from 'jose'
import { visibleTo } from '../../common/visibility.ts'
import { loadKey, type Row, statement, type Tx } from '../../db/index.ts'
import type { LinkCaller } from '../../platform/caller.ts'
import { RelayError } from '../../platform/errors.ts'
import { newSecret } from '../../platform/ids.ts'
import type { Platform } from '../../platform/platform.ts'

export type AnswerLinks = {
  /** A grant of one question to one user, which lasts only as long as the channel that carries it. */
  issue(grant: { userId: string; channelId: string; question: { id: string; expiresAt: number } }): Promise<string>
  /** Whom a grant that was made `at` that time stands for, or why it stands for nobody. */
  holderOf(grant: {
    userId: string
    channelId: string
    questionId: string
    at: number
  }): Promise<LinkCaller | 'turned_off' | 'lapsed'>
}

/** Short names, since a notification has little room. `at` is when it was issued, in milliseconds. */
type Claims = { sub: string; q: string; c: string; at: number }

const afterClosingMs = 3_600_000

export async function mountAnswerLinks({ router, http, db, clock }: Platform): Promise<AnswerLinks> {
  const key = Buffer.from(await loadKey(db, 'answer-links', newSecret), 'base64url')

  async function callerOf(grant: string): ReturnType<AnswerLinks['holderOf']> {
    const options = { algorithms: ['HS256'], currentDate: new Date(clock.now()) }
    const claims = (await jwtVerify<Claims>(grant, key, options).catch(() => undefined))?.payload
    if (!claims) return 'lapsed'
    return holderOf({ userId: claims.sub, questionId: claims.q, channelId: claims.c, at: claims.at })
  }

  const holderOf: AnswerLinks['holderOf'] = async ({ userId, questionId, channelId, at }) => {
    const state = await db.read((tx) => findGrantState(tx, { userId, questionId, channelId }))
    if (!state) return 'lapsed'

    const { name, answering, closedAt, linksRevokedAt, channelLinksRevokedAt } = state
    const revokedAt = Math.max(linksRevokedAt ?? 0, channelLinksRevokedAt ?? 0)
    if (answering !== 'on' || at <= revokedAt) return 'turned_off'
    const lapsed = closedAt !== null && clock.now() >= closedAt + afterClosingMs
    return lapsed ? 'lapsed' : { kind: 'link', userId, name, questionId }
  }

  router.addAuthenticator('header', async (context) => {
    const grant = context.req.header('authorization')?.match(/^Link\s*(.*)$/i)?.[1]
    if (grant === undefined) return undefined
    // ntfy's web app posts a button's answer from its own origin. No cookie counts beside a grant.
    context.header('Access-Control-Allow-Origin', '*')
    const caller = await callerOf(grant)
    if (typeof caller === 'object') return caller
    if (caller === 'turned_off') {
      throw new RelayError('link_turned_off', 'This answer link was turned off. Sign in to see the question.')
    }
    throw new RelayError('invalid_link', 'This answer link has expired or was revoked. Sign in to see the question.')
  })
  http.options(
    `${apiBase}/questions/:id/answer`,
    cors({ allowMethods: ['POST'], allowHeaders: ['Authorization', 'Content-Type'] }),
  )

  return {
    holderOf,
    issue({ userId, channelId, question }) {
      const claims: Claims = { sub: userId, q: question.id, c: channelId, at: clock.now() }
      const expiry = Math.ceil((question.expiresAt + afterClosingMs) / 1000)
      return new SignJWT(claims).setProtectedHeader({ alg: 'HS256' }).setExpirationTime(expiry).sign(key)
    },
  }
}

type Grant = { userId: string; questionId: string; channelId: string }
type GrantState = Pick<Row<'names'>, 'name'> &
  Pick<Row<'users'>, 'linksRevokedAt'> &
  Pick<Row<'channels'>, 'answering'> &
  Pick<Row<'questions'>, 'closedAt'> & { channelLinksRevokedAt: number | null }

const grantState = statement((connection) => {
  const { users, names, channels, questions, signOns } = connection.tables
  const [userId, questionId] = [sql.placeholder('userId'), sql.placeholder('questionId')]
  return connection.orm
    .select({
      name: names.name,
      linksRevokedAt: users.linksRevokedAt,
      channelLinksRevokedAt: channels.linksRevokedAt,
      answering: channels.answering,
      closedAt: questions.closedAt,
    })
    .from(users)
    .innerJoin(names, eq(names.id, users.id))
    .innerJoin(channels, and(eq(channels.id, sql.placeholder('channelId')), eq(channels.ownerId, users.id)))
    .innerJoin(questions, visibleTo(connection, { kind: 'link', userId, questionId }))
    .leftJoin(signOns, eq(signOns.identity, users.identity))
    .where(and(eq(users.id, userId), isNull(users.disabledAt), isNull(signOns.refusedAt)))
})

/**
 * Undefined once the user is disabled, is refused by the sign-on provider, has removed the channel, or may no longer
 * see the question.
 */
async function findGrantState(tx: Tx, grant: Grant): Promise<GrantState | undefined> {
  return (await tx.run(grantState, grant))[0]
}
