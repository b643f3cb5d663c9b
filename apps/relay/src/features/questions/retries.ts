import type { NewAnswer } from '@beckon/contract'
import { answerIdentity, questionIdentity } from '@beckon/contract/content'
import { recipientsFor, withoutPrivateQuotes } from '../../common/visibility-store.ts'
import type { Tx } from '../../db/index.ts'
import type { Caller } from '../../platform/caller.ts'
import { keyReused } from '../../platform/errors.ts'
import { nameKey } from '../accounts/index.ts'
import { pairUploads } from '../attachments/index.ts'
import { namedIn } from './addressing.ts'
import type { Asked } from './kind.ts'
import { findRecipients } from './recipient-store.ts'
import type { QuestionRow } from './store.ts'
import { splitValues } from './values.ts'

/** Without this, a key that is used twice would hand an old answer to a new question. */
export async function requireSameQuestion(tx: Tx, caller: Caller, earlier: QuestionRow, body: Asked): Promise<void> {
  const { stored, sent } = await pairUploads(tx, caller, earlier.attachments, body.attachments)
  const to = [...namedIn(body.to).keys()]
  const askedTo = earlier.askedTo ?? ((await mayHaveBeenAskedOf(tx, earlier, to)) ? to : undefined)
  const first = askedTo && questionIdentity({ ...earlier, attachments: stored }, askedTo)
  if (first !== questionIdentity({ ...body, attachments: sent }, to)) throw keyReused('question')
}

/** Without this, a second answer would be dropped while its sender is told that it was stored. */
export async function requireSameAnswer(tx: Tx, caller: Caller, earlier: QuestionRow, body: NewAnswer): Promise<void> {
  const { stored, sent } = await pairUploads(tx, caller, earlier.answerAttachments ?? [], body.attachments)
  const first = answerIdentity({
    kind: earlier.answerKind ?? 'reply',
    choices: earlier.answerChoices ?? [],
    text: earlier.answerText ?? '',
    comments: earlier.answerComments ?? [],
    values: earlier.answerValues ?? undefined,
    attachments: stored,
  })
  const values = splitValues(earlier.fields, body.values).answerValues ?? undefined
  const comments = withoutPrivateQuotes(earlier, body.comments)
  if (first !== answerIdentity({ ...body, values, comments, attachments: sent })) throw keyReused('answer')
}

/**
 * For a question without `askedTo`, which had one name at most. Its recipient may have left since, and a team may have
 * been renamed or been the token's default, so this refuses only what its recipients rule out.
 */
async function mayHaveBeenAskedOf(tx: Tx, { id, ownerId }: QuestionRow, [key, ...more]: string[]): Promise<boolean> {
  if (more.length > 0) return false
  const recipients = await findRecipients(tx, [id])
  const asked = recipients.find(({ reason }) => reason === 'asked')
  const named = (await recipientsFor(tx, ownerId)).find((candidate) => candidate.key === key)
  if (!named) return asked?.kind !== 'user' || nameKey(asked.name) === key
  if (asked) return asked.recipientId === named.id
  return named.id === ownerId || recipients.some(({ recipientId }) => recipientId === named.id)
}
