import type { Attachment } from '@beckon/contract'
import { and, eq, exists, inArray, or, sql } from 'drizzle-orm'
import { visibleTo, withheldFrom } from '../../common/visibility.ts'
import { type Row, statement, type Tables, type Tx } from '../../db/index.ts'
import type { Caller } from '../../platform/caller.ts'

export const chunkBytes = 256 * 1024

const publicColumns = ({ id, mediaType, bytes, width, height, name, path }: Tables['attachments']) => ({
  id,
  mediaType,
  bytes,
  width,
  height,
  name,
  path,
})

type PublicRow = Pick<Row<'attachments'>, Exclude<keyof Attachment, 'shared'>>

function viewAttachment({ name, path, ...image }: PublicRow): Attachment {
  return name === null ? image : { ...image, name, path: path ?? undefined }
}

export async function insertAttachment({ orm, tables }: Tx, row: Row<'attachments'>): Promise<void> {
  await orm.insert(tables.attachments).values(row)
}

export async function appendChunk({ orm, tables }: Tx, chunk: Row<'attachmentChunks'>, digest: string): Promise<void> {
  const { attachments, attachmentChunks } = tables
  await orm.insert(attachmentChunks).values(chunk)
  await orm
    .update(attachments)
    .set({ bytes: sql`${attachments.bytes} + ${chunk.data.length}`, digest })
    .where(eq(attachments.id, chunk.attachmentId))
}

export async function deleteAttachment({ orm, tables: { attachments } }: Tx, id: string): Promise<void> {
  await orm.delete(attachments).where(eq(attachments.id, id))
}

const chunkAt = statement(({ orm, tables: { attachmentChunks: chunks } }) =>
  orm
    .select({ data: chunks.data })
    .from(chunks)
    .where(and(eq(chunks.attachmentId, sql.placeholder('id')), eq(chunks.position, sql.placeholder('position')))),
)

export async function readChunk(tx: Tx, id: string, position: number): Promise<Buffer | undefined> {
  return (await tx.run(chunkAt, { id, position }))[0]?.data
}

/** Undefined if the attachment is gone. */
export async function findDigest({ orm, tables: { attachments } }: Tx, id: string): Promise<string | null | undefined> {
  return (await orm.select({ digest: attachments.digest }).from(attachments).where(eq(attachments.id, id)))[0]?.digest
}

export async function findUploads(
  { orm, tables: { attachments } }: Tx,
  uploader: string,
  ids: string[],
): Promise<Attachment[]> {
  const rows = await orm
    .select(publicColumns(attachments))
    .from(attachments)
    .where(and(eq(attachments.uploader, uploader), inArray(attachments.id, ids)))
  return rows.map(viewAttachment)
}

export async function findAttachment(
  { orm, tables: { attachments } }: Tx,
  id: string,
): Promise<Attachment | undefined> {
  const [row] = await orm.select(publicColumns(attachments)).from(attachments).where(eq(attachments.id, id))
  return row && viewAttachment(row)
}

/**
 * An attachment is read by its uploader, by the run that holds it, and by whoever sees a question that holds it and
 * does not withhold it from them.
 */
export async function findReadableAttachment(
  tx: Tx,
  caller: Caller,
  uploader: string,
  id: string,
): Promise<Attachment | undefined> {
  const { attachments, attachmentUses: uses, questions, runs } = tx.tables
  const { ownerId, fingerprint, answeredById, answerAttachments } = questions
  const [question] = await tx.orm
    .select({ ownerId, fingerprint, answeredById, answerAttachments, attachments: questions.attachments })
    .from(uses)
    .innerJoin(questions, eq(questions.id, uses.questionId))
    .where(and(eq(uses.attachmentId, id), visibleTo(tx, caller)))
    .limit(1)
  if (question && !withheldFrom(caller, question).some((one) => one.id === id)) return findAttachment(tx, id)

  const ownRun = caller.kind === 'token' ? eq(runs.tokenId, caller.tokenId) : eq(runs.userId, caller.userId)
  const inRun = tx.orm
    .select({ id: uses.attachmentId })
    .from(uses)
    .innerJoin(runs, eq(runs.id, uses.runId))
    .where(and(eq(uses.attachmentId, id), ownRun))
  const own = or(eq(attachments.uploader, uploader), caller.kind === 'link' ? undefined : exists(inRun))
  const [attachment] = await tx.orm
    .select(publicColumns(attachments))
    .from(attachments)
    .where(and(eq(attachments.id, id), own))
  return attachment && viewAttachment(attachment)
}

/** Lets those who see the holder read the attachments, and keeps them for as long as it is kept. */
export async function holdAttachments(
  tx: Tx,
  holder: { questionId: string } | { runId: string },
  attachments: { id: string }[],
): Promise<void> {
  if (attachments.length === 0) return
  const rows = attachments.map(({ id }) => ({ attachmentId: id, ...holder }))
  await tx.orm.insert(tx.tables.attachmentUses).values(rows).onConflictDoNothing()
}
