import { and, desc, eq, gt, inArray, sql } from 'drizzle-orm'
import { visibleTo } from '../../common/visibility.ts'
import { type Row, statement, type Tables, type Tx } from '../../db/index.ts'
import type { UserCaller } from '../../platform/caller.ts'
import type { Position } from '../../platform/page.ts'
import { deleteQuestions } from '../questions/index.ts'

function pick<Key extends keyof Row<'questions'>>(
  questions: Tables['questions'],
  keys: readonly Key[],
): Pick<Tables['questions'], Key> {
  // `fromEntries` forgets the keys' types.
  return Object.fromEntries(keys.map((key) => [key, questions[key]])) as Pick<Tables['questions'], Key>
}

/** The trigger `search_question_changed` names each of these that can change. */
const textColumns = [
  'id',
  'createdAt',
  'label',
  'project',
  'owner',
  'run',
  'answeredBy',
  'title',
  'options',
  'fields',
  'answerValues',
  'answerText',
  'answerComments',
  'ownerId',
  'routed',
  'fingerprint',
  'attachments',
  'answerAttachments',
  'message',
  'masked',
] as const
const statusColumns = ['id', 'createdAt', 'bytes', 'state', 'receivedAt', 'runId'] as const

export type Texts = Pick<Row<'questions'>, (typeof textColumns)[number]>
export type QuestionStatus = Pick<Row<'questions'>, (typeof statusColumns)[number]>

/** What a search reads, which is much less than a whole row. */
export async function loadTexts(tx: Tx, caller: UserCaller, ids: string[]): Promise<Texts[]> {
  const { questions } = tx.tables
  return tx.orm
    .select(pick(questions, textColumns))
    .from(questions)
    .where(and(inArray(questions.id, ids), visibleTo(tx, caller)))
}

/** For the index. Whatever is done for a caller uses `loadTexts`. */
export async function loadAnyTexts({ orm, tables: { questions } }: Tx, ids: string[]): Promise<Texts[]> {
  return orm.select(pick(questions, textColumns)).from(questions).where(inArray(questions.id, ids))
}

const projectAfter = (source: 'questions' | 'recipients') =>
  statement(({ orm, tables }) => {
    const { project } = tables[source]
    const holder = source === 'questions' ? tables.questions.ownerId : tables.recipients.recipientId
    return orm
      .select({ project })
      .from(tables[source])
      .where(and(eq(holder, sql.placeholder('id')), gt(project, sql.placeholder('after'))))
      .orderBy(project)
      .limit(1)
  })

const nextProject = { questions: projectAfter('questions'), recipients: projectAfter('recipients') }

/** Steps through an index from each project to the next, where DISTINCT would read every question. */
export async function projectsOf(
  tx: Tx,
  source: keyof typeof nextProject,
  id: string,
  limit: number,
): Promise<string[]> {
  const projects: string[] = []
  while (projects.length < limit) {
    const [row] = await tx.run(nextProject[source], { id, after: projects.at(-1) ?? '' })
    if (!row?.project) break
    projects.push(row.project)
  }
  return projects
}

export async function ownQuestions(
  { orm, tables: { questions } }: Tx,
  ownerId: string,
  { after, limit }: { after: Position | undefined; limit: number },
): Promise<QuestionStatus[]> {
  const older = after && sql`(${questions.createdAt}, ${questions.id}) < (${after.createdAt}, ${after.id})`
  return orm
    .select(pick(questions, statusColumns))
    .from(questions)
    .where(and(eq(questions.ownerId, ownerId), older))
    .orderBy(desc(questions.createdAt), desc(questions.id))
    .limit(limit)
}

/** Gives the ids of the attachments that they held. */
export async function deleteAndListAttachments(tx: Tx, ids: string[]): Promise<string[]> {
  const uses = tx.tables.attachmentUses
  const held = await tx.orm.selectDistinct({ id: uses.attachmentId }).from(uses).where(inArray(uses.questionId, ids))
  await deleteQuestions(tx, ids)
  return held.map(({ id }) => id)
}
