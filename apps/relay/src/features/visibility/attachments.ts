// Seeing a question does not give all of its attachments: an agent can attach what is for its owner alone.
import type { Attachment, Comment } from '@beckon/contract'
import { isFile } from '@beckon/contract/files'
import type { Row } from '../../db/index.ts'

type Asked = Pick<Row<'questions'>, 'attachments' | 'fingerprint'>
type Answered = Asked & Pick<Row<'questions'>, 'ownerId' | 'answeredById' | 'answerAttachments'>

/**
 * Only the tools send a fingerprint. If they did not say what may be shared, as earlier releases did not, a model may
 * have named any file. What a script attaches is for everyone it asks.
 */
export function ownerOnly({ attachments, fingerprint }: Asked): Attachment[] {
  return attachments.filter(({ shared }) => !(shared ?? fingerprint === null))
}

/** The attachments of a question and its answer that this viewer of the question may not have. */
export function withheldFrom({ userId }: { userId: string }, question: Answered): Attachment[] {
  if (userId === question.ownerId) return []
  const asked = ownerOnly(question)
  // The owner's images may be those very pictures, marked up.
  const markedUp = question.answeredById === question.ownerId && !asked.every(isFile)
  return [...asked, ...(markedUp ? (question.answerAttachments ?? []).filter((one) => !isFile(one)) : [])]
}

/**
 * A comment's quote would show others a line of a withheld file, also in searches and chats, so it is not stored. The
 * agent's machine looks the line up.
 */
export function withoutPrivateQuotes(question: Asked & { routed: boolean }, comments: Comment[]): Comment[] {
  if (!question.routed || !ownerOnly(question).some(isFile)) return comments
  return comments.map((comment) => (comment.path === undefined ? comment : { ...comment, quote: undefined }))
}
