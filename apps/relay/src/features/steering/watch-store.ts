import { defaultSettings, limits, type Watched } from '@beckon/contract'
import { and, eq, inArray, isNull, type SQL, sql } from 'drizzle-orm'
import { type Connection, type Row, statement, type Tx } from '../../db/index.ts'
import type { TokenCaller } from '../../platform/caller.ts'

const slot = sql.placeholder

// Every waiting agent reads this twice a minute, so it is one statement.
const news = statement(({ orm, tables: { users, settings, runs, notes } }) =>
  orm
    .select({ remoteMode: settings.value, control: runs.control, noteId: notes.id })
    .from(users)
    .leftJoin(settings, and(eq(settings.userId, users.id), eq(settings.key, 'remoteMode')))
    .leftJoin(runs, and(eq(runs.id, slot('id')), eq(runs.tokenId, slot('tokenId'))))
    .leftJoin(notes, and(eq(notes.runId, runs.id), isNull(notes.receivedAt)))
    .where(eq(users.id, slot('userId')))
    .orderBy(notes.createdAt)
    .limit(limits.pendingPerResult),
)

export async function findRunNews(
  tx: Tx,
  { userId, tokenId }: TokenCaller,
  id: string,
): Promise<Pick<Watched, 'remoteMode' | 'control' | 'notes'>> {
  const rows = await tx.run(news, { id, userId, tokenId })
  const { remoteMode, control = null } = rows[0] ?? {}
  return {
    remoteMode: remoteMode ? JSON.parse(remoteMode) : defaultSettings.remoteMode,
    control,
    notes: rows.flatMap(({ noteId }) => noteId ?? []),
  }
}

function selectStates({ orm, tables: { questions } }: Connection, which: SQL) {
  return orm
    .select({ id: questions.id, state: questions.state, callState: questions.callState })
    .from(questions)
    .where(and(which, eq(questions.tokenId, slot('tokenId'))))
}

const oneState = statement((connection) => selectStates(connection, eq(connection.tables.questions.id, slot('id'))))

export async function findQuestionStates(
  tx: Tx,
  tokenId: string,
  ids: string[],
): Promise<Pick<Row<'questions'>, 'id' | 'state' | 'callState'>[]> {
  if (ids.length === 0) return []
  if (ids.length === 1) return tx.run(oneState, { id: ids[0], tokenId })
  return selectStates(tx, inArray(tx.tables.questions.id, ids)).prepare().execute({ tokenId })
}
