import { and, eq, isNull, sql } from 'drizzle-orm'
import { visibleTo } from '../../common/visibility-store.ts'
import { type Row, statement, type Tx } from '../../db/index.ts'

type Grant = { userId: string; questionId: string; channelId: string }
type Standing = Pick<Row<'names'>, 'name'> &
  Pick<Row<'users'>, 'linksRevokedAt'> &
  Pick<Row<'channels'>, 'answering'> &
  Pick<Row<'questions'>, 'closedAt'> & { channelLinksRevokedAt: number | null }

const standing = statement((connection) => {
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

/** Gives undefined once the user is disabled or refused by the sign-on provider, has removed the channel, or may no longer see the question. */
export async function findStanding(tx: Tx, grant: Grant): Promise<Standing | undefined> {
  return (await tx.run(standing, grant))[0]
}
