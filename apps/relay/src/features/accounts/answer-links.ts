import { apiBase } from '@beckon/contract'
import { and, eq, isNull, sql } from 'drizzle-orm'
import { cors } from 'hono/cors'
import { jwtVerify, SignJWT } from 'jose'
import { visibleTo } from '../../common/visibility.ts'
import { loadKey, statement, type Tx } from '../../db/index.ts'
import type { ChatCaller, LinkCaller } from '../../platform/caller.ts'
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
  /** The same for a chat's message that takes a note, which names no question. */
  holderInChat(grant: ChannelGrant): Promise<ChatCaller | 'turned_off' | 'lapsed'>
}

type ChannelGrant = { userId: string; channelId: string; at: number }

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

  const holderOf: AnswerLinks['holderOf'] = ({ questionId, ...grant }) =>
    db.read(async (tx) => {
      const [question] = await tx.run(grantedQuestion, { userId: grant.userId, questionId })
      if (!question) return 'lapsed'
      const holder = await findHolder(tx, grant)
      if (typeof holder === 'string') return holder
      const lapsed = question.closedAt !== null && clock.now() >= question.closedAt + afterClosingMs
      return lapsed ? 'lapsed' : { ...holder, kind: 'link', questionId }
    })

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
    holderInChat: (grant) => db.read((tx) => findHolder(tx, grant)),
    issue({ userId, channelId, question }) {
      const claims: Claims = { sub: userId, q: question.id, c: channelId, at: clock.now() }
      const expiry = Math.ceil((question.expiresAt + afterClosingMs) / 1000)
      return new SignJWT(claims).setProtectedHeader({ alg: 'HS256' }).setExpirationTime(expiry).sign(key)
    },
  }
}

const grantedQuestion = statement((connection) => {
  const { questions } = connection.tables
  const [userId, questionId] = [sql.placeholder('userId'), sql.placeholder('questionId')]
  return connection.orm
    .select({ closedAt: questions.closedAt })
    .from(questions)
    .where(visibleTo(connection, { kind: 'link', userId, questionId }))
})

const grantState = statement(({ orm, tables: { users, names, channels, signOns } }) =>
  orm
    .select({
      name: names.name,
      linksRevokedAt: users.linksRevokedAt,
      channelLinksRevokedAt: channels.linksRevokedAt,
      answering: channels.answering,
    })
    .from(users)
    .innerJoin(names, eq(names.id, users.id))
    .innerJoin(channels, and(eq(channels.id, sql.placeholder('channelId')), eq(channels.ownerId, users.id)))
    .leftJoin(signOns, eq(signOns.identity, users.identity))
    .where(and(eq(users.id, sql.placeholder('userId')), isNull(users.disabledAt), isNull(signOns.refusedAt))),
)

/** A grant has lapsed once the user is disabled, is refused by the sign-on provider, or has removed the channel. */
async function findHolder(tx: Tx, { userId, channelId, at }: ChannelGrant): ReturnType<AnswerLinks['holderInChat']> {
  const [state] = await tx.run(grantState, { userId, channelId })
  if (!state) return 'lapsed'
  const revokedAt = Math.max(state.linksRevokedAt ?? 0, state.channelLinksRevokedAt ?? 0)
  return state.answering !== 'on' || at <= revokedAt ? 'turned_off' : { kind: 'chat', userId, name: state.name }
}
