import { limits, type NewAnswer } from '@beckon/contract'
import { and, eq, getTableColumns, gt, inArray, ne, or, type SQL } from 'drizzle-orm'
import { readSettings } from '../../common/settings.ts'
import type { Database, Tx } from '../../db/index.ts'
import type { UserCaller } from '../../platform/caller.ts'
import { fromCursor } from '../../platform/page.ts'
import { listPasskeys, listTokens, readMe, viewPasskey, viewSessions } from '../accounts/index.ts'
import { chunksOf } from '../attachments/index.ts'
import { listChannels, readNotificationSettings } from '../notify/index.ts'
import { pageOfQuestions } from '../questions/index.ts'
import { readEscalation } from '../teams/index.ts'

/** One JSON document, written piece by piece. It holds no secret: no hash, token, cookie or channel key. */
export async function* exportUser(db: Database, caller: UserCaller, now: number): AsyncGenerator<string> {
  const { userId } = caller
  const head = await db.read(async (tx) => ({
    exportedAt: now,
    user: await readMe(tx, userId, now),
    settings: await readSettings(tx, userId),
    notifications: await readNotificationSettings(tx, userId),
    escalation: await readEscalation(tx, userId),
    channels: await listChannels(tx, userId),
    tokens: await listTokens(tx, userId),
    passkeys: (await listPasskeys(tx, userId)).map(viewPasskey),
    browsers: await viewSessions(tx, caller, now),
  }))
  const lists = {
    questions: questions(db, caller, now),
    answersToOthers: records(db, userId, answersToOthers),
    runs: records(db, userId, ownRuns),
    updates: records(db, userId, ownThreadEntries('updates')),
    notes: records(db, userId, ownThreadEntries('notes')),
    launches: records(db, userId, ownLaunches),
  }

  yield JSON.stringify(head).slice(0, -1)
  for (const [name, items] of Object.entries(lists)) {
    yield `,\n"${name}":[`
    let separator = '\n'
    for await (const item of items) {
      yield separator + JSON.stringify(item)
      separator = ',\n'
    }
    yield ']'
  }
  yield ',\n"attachments":['
  yield* attachments(db, userId)
  yield ']}\n'
}

async function* questions(db: Database, caller: UserCaller, now: number): AsyncGenerator<object> {
  let cursor: string | undefined
  do {
    const filter = { after: fromCursor(cursor), limit: limits.page }
    const page = await db.read((tx) =>
      pageOfQuestions(tx, caller, { ...filter, where: ownedBy(tx, caller.userId) }, now),
    )
    yield* page.items
    cursor = page.next ?? undefined
  } while (cursor)
}

async function* records(db: Database, userId: string, batch: Batch): AsyncGenerator<object> {
  let afterId: string | undefined = ''
  while (afterId !== undefined) {
    const from: string = afterId
    const rows = await db.read((tx) => batch(tx, userId, from))
    yield* rows
    afterId = rows.at(-1)?.id
  }
}

/** A chunk at a time, so that no file is held whole. */
async function* attachments(db: Database, userId: string): AsyncGenerator<string> {
  for (const [index, attachment] of (await db.read((tx) => attachmentsOf(tx, userId))).entries()) {
    yield `${index > 0 ? ',' : ''}\n${JSON.stringify(attachment).slice(0, -1)},"base64":"`
    let rest: Buffer = Buffer.alloc(0)
    for await (const chunk of chunksOf(db, attachment.id)) {
      const bytes = Buffer.concat([rest, chunk])
      // Pieces of base64 join up only if each stands for a multiple of three bytes.
      const end = bytes.length - (bytes.length % 3)
      rest = bytes.subarray(end)
      yield bytes.toString('base64', 0, end)
    }
    yield `${rest.toString('base64')}"}`
  }
}

/** The next few of a user's records, in the order of their ids. Batches are small, since one record may be megabytes. */
type Batch = (tx: Tx, userId: string, afterId: string) => Promise<{ id: string }[]>

function ownedBy({ tables: { questions } }: Tx, userId: string): SQL {
  return eq(questions.ownerId, userId)
}

/** Without the question's text, which the user may no longer be allowed to see. */
const answersToOthers: Batch = async ({ orm, tables: { questions } }, userId, afterId) =>
  orm
    .select({
      id: questions.id,
      label: questions.label,
      owner: questions.owner,
      at: questions.closedAt,
      kind: questions.answerKind,
      choices: questions.answerChoices,
      text: questions.answerText,
      comments: questions.answerComments,
      values: questions.answerValues,
      attachments: questions.answerAttachments,
    } satisfies Record<keyof NewAnswer, unknown> & Record<string, unknown>)
    .from(questions)
    .where(and(eq(questions.answeredById, userId), ne(questions.ownerId, userId), gt(questions.id, afterId)))
    .orderBy(questions.id)
    .limit(50)

const ownRuns: Batch = async ({ orm, tables: { runs } }, userId, afterId) =>
  orm
    .select({ id: runs.id, startedAt: runs.startedAt, activeAt: runs.activeAt, context: runs.context })
    .from(runs)
    .where(and(eq(runs.userId, userId), gt(runs.id, afterId)))
    .orderBy(runs.id)
    .limit(200)

const ownLaunches: Batch = async ({ orm, tables: { launches } }, userId, afterId) => {
  const { id, kind, state, createdAt, runId, folder, client, error, prompt } = launches
  return orm
    .select({ id, kind, state, createdAt, runId, folder, client, error, prompt })
    .from(launches)
    .where(and(eq(launches.userId, userId), gt(id, afterId)))
    .orderBy(id)
    .limit(50)
}

function ownThreadEntries(name: 'updates' | 'notes'): Batch {
  return async ({ orm, tables }, userId, afterId) => {
    const { runs, [name]: table } = tables
    const { idempotencyKey: _, ...columns } = getTableColumns(table)
    const own = orm.select({ id: runs.id }).from(runs).where(eq(runs.userId, userId))
    return orm
      .select(columns)
      .from(table)
      .where(and(inArray(table.runId, own), gt(table.id, afterId)))
      .orderBy(table.id)
      .limit(20)
  }
}

/** What the user or their agents uploaded, and what others sent in answer to their questions. */
async function attachmentsOf(
  { orm, tables: { attachments, attachmentUses, questions } }: Tx,
  userId: string,
): Promise<{ id: string; mediaType: string; name: string | null }[]> {
  const inQuestions = orm
    .select({ id: attachmentUses.attachmentId })
    .from(attachmentUses)
    .innerJoin(questions, eq(questions.id, attachmentUses.questionId))
    .where(eq(questions.ownerId, userId))
  return orm
    .select({ id: attachments.id, mediaType: attachments.mediaType, name: attachments.name })
    .from(attachments)
    .where(or(eq(attachments.userId, userId), inArray(attachments.id, inQuestions)))
}
