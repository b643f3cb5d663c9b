// A permission's input can hold keys and whole files. Only the prompt itself shows it, and only for a time.
import { limits, type NewQuestion } from '@beckon/contract'
import { planOf } from '@beckon/contract/permission'
import { rowBytes } from '../../common/quotas.ts'
import type { Tx } from '../../db/index.ts'
import { announceQuestion } from './changes.ts'
import { findInputToErase, type QuestionRow, storeErased } from './store.ts'

/** What notifications and history say of a permission. It is worked out when the permission is asked. */
export async function maskPrompt(body: NewQuestion): Promise<QuestionRow['masked']> {
  if (body.kind !== 'permission') return null
  const [{ maskedLine }, { maskedFirstLine, subjectOf }, { titleOf }] = await Promise.all([
    import('@beckon/mask'),
    import('@beckon/mask/tool-line'),
    import('@beckon/contract/tool-use'),
  ])
  const { permission, message, options } = body
  const title = permission ? titleOf(permission) : body.title
  // Without the data, the message opens with what the tool works on, in a code block.
  const subject = permission
    ? (planOf(permission)?.replace(/^\s*#+ /, '') ?? subjectOf(permission.input))
    : subjectOf({ command: message.replace(/^`{3,}\w*$/gm, '') })
  return {
    title: title?.trim() ? await maskedLine(title, limits.title) : null,
    line: await maskedFirstLine(subject, limits.step),
    labels: await Promise.all(options.map(({ label }) => maskedLine(label, limits.step))),
  }
}

type Content = Pick<QuestionRow, 'masked' | 'title' | 'message' | 'options' | 'answerComments'>

/** A question as history shows it, and as it is stored once its input is erased. Only a permission changes. */
export function withoutInput<Row extends Content>(row: Row): Row {
  if (!row.masked) return row
  const { title, line, labels } = row.masked
  const fence = '`'.repeat(Math.max(2, ...(line.match(/`+/g) ?? []).map((run) => run.length)) + 1)
  return {
    ...row,
    title,
    message: line ? `${fence}text\n${line}\n${fence}` : '',
    // An option's description is the rule that it grants, and a comment's quote a line of the plan.
    options: labels.map((label) => ({ label })),
    answerComments: row.answerComments?.map(({ quote, ...comment }) => comment) ?? null,
    ...{ permission: null, attachments: [], warnings: [], placeholder: null, fingerprint: null, inputErased: true },
  }
}

/** Erases the input of one permission that closed by then, if there is one. Its attachments are the caller's to delete. */
export async function eraseInput(
  tx: Tx,
  closedBy: number,
): Promise<{ id: string; attachmentIds: string[] } | undefined> {
  const question = await findInputToErase(tx, closedBy)
  if (!question) return undefined
  const erased = withoutInput(question)
  const { message, options, answerText, answerComments, run } = erased
  await storeErased(tx, {
    ...erased,
    bytes: rowBytes(JSON.stringify([message, options, answerText, answerComments, run])),
  })
  // An app that still shows it reads it again.
  await announceQuestion(tx, question)
  const kept = [question.run?.icon, ...(question.answerAttachments ?? []).map(({ id }) => id)]
  return { id: question.id, attachmentIds: question.attachments.map(({ id }) => id).filter((id) => !kept.includes(id)) }
}
