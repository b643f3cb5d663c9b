import type { NewAnswer } from '@beckon/contract'
import { and, eq, gt, gte, inArray, isNotNull, isNull, lte, type SQL, type SQLWrapper, sql } from 'drizzle-orm'
import { visibleStatement } from '../../common/visibility-store.ts'
import { placeholders, type Row, statement, type Tables, type Tx } from '../../db/index.ts'
import type { Caller } from '../../platform/caller.ts'
import { excerpt } from '../../platform/excerpt.ts'

export type QuestionRow = Row<'questions'>
/** Enough of a question to tell who sees it. */
export type QuestionKey = Pick<QuestionRow, 'id' | 'ownerId' | 'routed'>

const headNames = [
  'id',
  'ownerId',
  'owner',
  'routed',
  'kind',
  'state',
  'label',
  'project',
  'runId',
  'createdAt',
  'expiresAt',
  'claimedById',
  'claimedUntil',
  'conversation',
  'callState',
  'approvals',
  'excludeOwner',
] as const

/** A question without its texts, which may be megabytes. Whatever handles many questions at once reads only this. */
export type QuestionHead = Pick<QuestionRow, (typeof headNames)[number]>
type HeadColumns = Pick<Tables['questions'], keyof QuestionHead>

export function headColumns(questions: Tables['questions']): HeadColumns {
  // `fromEntries` forgets the keys' types.
  return Object.fromEntries(headNames.map((name) => [name, questions[name]])) as HeadColumns
}

const slot = sql.placeholder

/** A literal, or the planners cannot tell that the indexes of open questions apply. */
export const isOpen = (questions: Tables['questions']): SQL => sql`${questions.state} = 'open'`

const visibleById = visibleStatement(({ orm, tables: { questions } }, visible) =>
  orm
    .select()
    .from(questions)
    .where(and(eq(questions.id, slot('id')), visible)),
)

export async function findQuestion(tx: Tx, caller: Caller, id: string): Promise<QuestionRow | undefined> {
  return (await visibleById(tx, caller, { id }))[0]
}

const byId = statement(({ orm, tables: { questions } }) =>
  orm
    .select()
    .from(questions)
    .where(eq(questions.id, slot('id'))),
)

/** For the relay's own background work. Whatever is done for a caller uses `findQuestion`. */
export async function findQuestionById(tx: Tx, id: string): Promise<QuestionRow | undefined> {
  return (await tx.run(byId, { id }))[0]
}

export async function findHeads({ orm, tables: { questions } }: Tx, ids: string[]): Promise<QuestionHead[]> {
  return orm.select(headColumns(questions)).from(questions).where(inArray(questions.id, ids)).orderBy(questions.id)
}

const byKey = statement(({ orm, tables: { questions } }) =>
  orm
    .select()
    .from(questions)
    .where(and(eq(questions.tokenId, slot('tokenId')), eq(questions.idempotencyKey, slot('key')))),
)

export async function findQuestionByKey(tx: Tx, tokenId: string, key: string): Promise<QuestionRow | undefined> {
  return (await tx.run(byKey, { tokenId, key }))[0]
}

// Through a placeholder, SQLite would get false for a null boolean, and the index of inputs to erase wants null.
const insert = statement(({ orm, tables: { questions } }) =>
  orm.insert(questions).values({ ...placeholders(questions), inputErased: sql`null` }),
)

export async function insertQuestion(tx: Tx, question: QuestionRow): Promise<void> {
  await tx.run(insert, question)
}

const answerColumns = [
  'closedAt',
  'answerKind',
  'answeredById',
  'answeredBy',
  'answerKey',
  'answerChoices',
  'answerAttachments',
  'answerText',
  'answerComments',
] as const

const unrestricted = ({ approvals, excludeOwner }: Tables['questions']): SQL =>
  sql`${approvals} is null and not coalesce(${excludeOwner}, false)`

const answerStatement = (balloted: boolean) =>
  visibleStatement(({ orm, tables: { questions } }, visible) =>
    orm
      .update(questions)
      .set({
        state: 'answered',
        bytes: sql`${questions.bytes} + ${slot('bytes')}`,
        ...placeholders(questions, answerColumns),
      })
      .where(
        and(
          eq(questions.id, slot('id')),
          isOpen(questions),
          gt(questions.expiresAt, slot('closedAt')),
          visible,
          balloted ? undefined : unrestricted(questions),
        ),
      )
      .returning(),
  )
const answer = answerStatement(false)
const ballotedAnswer = answerStatement(true)

/**
 * Undefined if the question had closed or is past its time: of any number of racing answers, one gets the row. A
 * restricted question is closed only by an answer that is `balloted`, which `takeBallot` has let through.
 */
export async function storeAnswer(
  tx: Tx,
  caller: Caller,
  values: Pick<
    QuestionRow,
    'id' | 'bytes' | (typeof answerColumns)[number] | `answer${Capitalize<Exclude<keyof NewAnswer, 'values'>>}`
  >,
  { balloted = false } = {},
): Promise<QuestionRow | undefined> {
  return (await (balloted ? ballotedAnswer : answer)(tx, caller, values))[0]
}

/** Follows `storeAnswer` in the same write, which gave the fields that tell a secret from any other value. */
export async function storeValues(
  { orm, tables: { questions } }: Tx,
  id: string,
  values: Pick<QuestionRow, 'answerValues' | 'answerSecrets'>,
): Promise<void> {
  await orm.update(questions).set(values).where(eq(questions.id, id))
}

/** Of questions whose life has ended. Gives how many there were. */
export async function eraseSecrets({ orm, tables: { questions } }: Tx, now: number, limit: number): Promise<number> {
  const due = and(isNotNull(questions.answerSecrets), lte(questions.expiresAt, now))
  const ids = orm.select({ id: questions.id }).from(questions).where(due).limit(limit)
  const erased = orm.update(questions).set({ answerSecrets: null }).where(inArray(questions.id, ids))
  return (await erased.returning({ id: questions.id })).length
}

/** A permission that closed by then and still has its input. */
export async function findInputToErase(
  { orm, tables: { questions } }: Tx,
  closedBy: number,
): Promise<QuestionRow | undefined> {
  // Written as literals, or the planners cannot tell that its index applies.
  const due = and(
    sql`${questions.masked} is not null and ${questions.inputErased} is null`,
    lte(questions.closedAt, closedBy),
  )
  return (await orm.select().from(questions).where(due).limit(1))[0]
}

/** Stores what `withoutInput` left of a question. */
export async function storeErased({ orm, tables: { questions } }: Tx, erased: QuestionRow): Promise<void> {
  const { title, message, options, answerComments, permission, attachments, warnings, placeholder } = erased
  const { fingerprint, inputErased, bytes } = erased
  await orm
    .update(questions)
    .set({
      title,
      message,
      options,
      answerComments,
      permission,
      attachments,
      warnings,
      placeholder,
      fingerprint,
      inputErased,
      bytes,
    })
    .where(eq(questions.id, erased.id))
}

export async function markRouted({ orm, tables: { questions } }: Tx, id: string): Promise<QuestionHead | undefined> {
  const [question] = await orm
    .update(questions)
    .set({ routed: true })
    .where(and(eq(questions.id, id), isOpen(questions)))
    .returning(headColumns(questions))
  return question
}

const seeing = visibleStatement(({ orm, tables: { questions } }, visible) =>
  orm
    .update(questions)
    .set(placeholders(questions, ['seenAt']))
    .where(and(eq(questions.id, slot('id')), isNull(questions.seenAt), visible))
    .returning(headColumns(questions)),
)

/** The question, if the caller sees it and is the first to. */
export async function markSeen(tx: Tx, caller: Caller, id: string, now: number): Promise<QuestionHead | undefined> {
  return (await seeing(tx, caller, { id, seenAt: now }))[0]
}

/** Takes ids, or a query for them, and says how many went. Nobody is told, so choose only closed questions. */
export async function deleteQuestions({ orm, tables }: Tx, ids: string[] | SQLWrapper): Promise<number> {
  const { questions, notes } = tables
  const start = sql<string>`substr(${questions.message}, 1, 2000)`
  const gone = await orm
    .delete(questions)
    .where(inArray(questions.id, ids))
    .returning({ id: questions.id, createdAt: questions.createdAt, start })
  if (gone.length === 0) return 0
  // A note quotes the start of its question. One that was stored before it kept that question's id is known by the quote.
  const byId = inArray(
    notes.questionId,
    gone.map(({ id }) => id),
  )
  const byQuote = and(
    isNull(notes.questionId),
    gte(notes.createdAt, Math.min(...gone.map(({ createdAt }) => createdAt))),
    inArray(
      notes.about,
      gone.map((question) => excerpt(question.start)),
    ),
  )
  for (const quoting of [byId, byQuote])
    await orm
      .update(notes)
      .set({ about: null })
      .where(and(isNotNull(notes.about), quoting))
  return gone.length
}
