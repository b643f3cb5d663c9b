import type { DeliveryReason } from '@beckon/contract'
import { and, eq, getTableColumns, sql } from 'drizzle-orm'
import { type AccountEvent, findAccountEvent } from '../../common/audit.ts'
import { audienceOf, teamIdsOf } from '../../common/visibility.ts'
import { type Row, statement, type Tx } from '../../db/index.ts'
import { addresseesOf, findRecipients, needsAnswerFrom } from '../questions/index.ts'
import { activeControl, findLiveRuns } from '../runs/index.ts'
import { channelsOf } from './channels/store.ts'
import { changeHeld, findAnswerable, findHeld, type Held } from './outbox-store.ts'
import type { DeliveryRow } from './queue.ts'
import { findPerson } from './settings.ts'

/** `handOver` is there if a person passed the question to this reader. */
export type QuestionSubject = {
  type: 'question' | 'reminder' | 'gate_ended'
  question: QuestionStart
  handOver?: Pick<Row<'recipients'>, 'by' | 'comment'>
}

type UpdateSubject = { type: 'update' | 'stall' } & RunUpdate

/** What has become of a note, or else how its run stands. */
export type NoteFate =
  'received' | 'passed_on' | 'ended' | 'offline' | 'paused' | 'working' | 'idle' | 'stuck' | 'unknown'

/** What a notification is about. */
export type Subject =
  | QuestionSubject
  | UpdateSubject
  | { type: 'summary'; held: Held[] }
  | { type: 'gap'; held: Held[] }
  | { type: 'receipt'; runId: string; fate: NoteFate }
  | { type: 'drop_notice'; labels: string[] }
  | { type: 'account'; event: AccountEvent; ageMs: number }
  | { type: 'test' }

type ChannelOwner = { id: string; isUser: boolean }

/** Reads what a delivery is about as it stands now, or gives the reason why it is no longer to be sent. */
export async function loadSubject(
  tx: Tx,
  { purpose, questionId, updateId, noteId, auditId, channelId, createdAt }: DeliveryRow,
  owner: ChannelOwner,
  now: number,
): Promise<Subject | DeliveryReason> {
  if (questionId && purpose === 'gate_ended') {
    const closed = await closedSubject(tx, questionId, owner.id)
    return closed ? { ...closed, type: purpose } : 'no_access'
  }
  if (questionId) {
    const question = await findQuestionStart(tx, questionId)
    if (question?.state !== 'open' || question.expiresAt <= now) return 'closed'
    if (!needsAnswerFrom(question, owner.id)) return 'not_needed'
    const reached = await howReached(tx, question, owner)
    return reached ? { type: purpose === 'reminder' ? purpose : 'question', question, ...reached } : 'no_access'
  }
  if (updateId) return (await updateSubject(tx, updateId, owner.id)) ?? 'not_needed'
  if (noteId) return (await receiptSubject(tx, noteId, now)) ?? 'not_needed'
  if (purpose === 'gap') {
    const held = await findAnswerable(tx, { id: channelId, ownerId: owner.id }, createdAt)
    return held.length > 0 ? { type: purpose, held } : 'not_needed'
  }
  if (auditId) {
    const event = await findAccountEvent(tx, auditId)
    return event ? { type: 'account', event, ageMs: now - event.at } : 'not_needed'
  }
  if (purpose === 'drop_notice') {
    const labels = (await channelsOf(tx, owner.id)).filter(({ dropped }) => dropped).map(({ label }) => label)
    return labels.length > 0 ? { type: purpose, labels } : 'not_needed'
  }
  const all = await findHeld(tx, channelId, owner.isUser ? owner.id : undefined)
  const hidden = all.filter(({ visible }) => !visible)
  await changeHeld(tx, hidden, { state: 'skipped', reason: 'no_access', settledAt: now })
  // After the relay was down, the summary can be due before expired questions are closed.
  const expired = all.filter(({ questionId, deadline }) => questionId !== null && deadline <= now)
  await changeHeld(tx, expired, { state: 'skipped', reason: 'closed', settledAt: now })
  const gone = new Set([...hidden, ...expired])
  const held = all.filter((each) => !gone.has(each))
  return held.length > 0 ? { type: 'summary', held } : 'not_needed'
}

export async function closedSubject(tx: Tx, id: string, userId: string): Promise<QuestionSubject | undefined> {
  const question = await findQuestionStart(tx, id)
  if (!question || question.state === 'open') return undefined
  const ownIds = [userId, ...(await teamIdsOf(tx, userId))]
  const maySee = (await audienceOf(tx, question)).some((each) => ownIds.includes(each))
  return maySee ? { type: 'question', question } : undefined
}

export async function receiptSubject(tx: Tx, noteId: string, now: number): Promise<Subject | undefined> {
  const { notes, runs } = tx.tables
  const [found] = await tx.orm
    .select({ receivedAt: notes.receivedAt, passedOnAt: notes.passedOnAt, run: runs })
    .from(notes)
    .innerJoin(runs, eq(runs.id, notes.runId))
    .where(eq(notes.id, noteId))
  if (!found) return undefined
  const { receivedAt, passedOnAt, run } = found
  const receipt = (fate: NoteFate): Subject => ({ type: 'receipt', runId: run.id, fate })
  if (receivedAt !== null) return receipt('received')
  if (passedOnAt !== null) return receipt('passed_on')
  const reach = (await findLiveRuns(tx, [run.id], now, run)).get(run.id) ?? 'ended'
  if (reach !== 'online') return receipt(reach)
  return receipt(activeControl(run)?.action === 'pause' ? 'paused' : (run.progress?.state ?? 'unknown'))
}

export async function updateSubject(tx: Tx, id: string, userId: string): Promise<UpdateSubject | undefined> {
  const found = await findUpdate(tx, id, userId)
  return found && { type: found.update.stall ? 'stall' : 'update', ...found }
}

/** Undefined once the question was handed to others, the user has left the team that it went to, or its owner is disabled. */
export async function howReached(
  tx: Tx,
  question: QuestionStart,
  { id, isUser }: ChannelOwner,
): Promise<Pick<QuestionSubject, 'handOver'> | undefined> {
  if (!question.routed) return question.ownerId === id ? {} : undefined
  if ((await findPerson(tx, question.ownerId))?.disabled) return undefined
  const recipients = await findRecipients(tx, [question.id])
  const ownIds = isUser ? [id, ...(await teamIdsOf(tx, id))] : [id]
  if (!addresseesOf(question.ownerId, recipients).some((addressee) => ownIds.includes(addressee))) return undefined
  const handOver = recipients.findLast(({ reason }) => reason === 'handed')
  return handOver && ownIds.includes(handOver.recipientId) ? { handOver } : {}
}

/** More than any notification holds. A message is read once for each channel, so the rest stays in the database. */
export const maxSourceLength = 4_000
export const maxOptionsLength = 16_000

const readLength = sql.raw(String(maxSourceLength + 1))
/** Replaces fields that are too long to read, so that the notification still knows that the question is a form. */
const longForm = sql.raw(`'[{"kind":"text","label":"…"}]'`)

/** `message` is only its start, and `options` is null if they are too long for any notification. */
export type QuestionStart = Omit<Row<'questions'>, 'options'> & { options: Row<'questions'>['options'] | null }

const questionStart = statement(({ orm, tables: { questions } }) =>
  orm
    .select({
      ...getTableColumns(questions),
      answerText: sql<null>`null`,
      answerComments: sql<null>`null`,
      answerValues: sql<null>`null`,
      answerSecrets: sql<null>`null`,
      // Only whether there is one matters, and its input can be a whole file.
      permission: sql`case when ${questions.permission} is not null then '{}' end`.mapWith(questions.permission),
      message: sql<string>`substr(${questions.message}, 1, ${readLength})`,
      fields:
        sql`case when length(${questions.fields}) > ${sql.raw(String(maxOptionsLength))} then ${longForm} else ${questions.fields} end`.mapWith(
          questions.fields,
        ),
      options:
        sql`case when length(${questions.options}) <= ${sql.raw(String(maxOptionsLength))} then ${questions.options} end`.mapWith(
          questions.options,
        ),
    })
    .from(questions)
    .where(eq(questions.id, sql.placeholder('id'))),
)

export async function findQuestionStart(tx: Tx, id: string): Promise<QuestionStart | undefined> {
  return (await tx.run(questionStart, { id }))[0]
}

/** The update's `message` is only its start. */
type RunUpdate = {
  update: Pick<Row<'updates'>, 'id' | 'title' | 'message' | 'stall' | 'inbox' | 'createdAt'>
  run: Row<'runs'>
}

async function findUpdate(
  { orm, tables: { updates, runs } }: Tx,
  id: string,
  userId: string,
): Promise<RunUpdate | undefined> {
  const message = sql<string>`substr(${updates.message}, 1, ${readLength})`
  const { title, stall, inbox, createdAt } = updates
  const [found] = await orm
    .select({ update: { id: updates.id, title, stall, inbox, createdAt, message }, run: runs })
    .from(updates)
    .innerJoin(runs, eq(runs.id, updates.runId))
    .where(and(eq(updates.id, id), eq(runs.userId, userId)))
  return found
}
