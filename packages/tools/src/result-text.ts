import type { AgentSettings, Answer, Comment, Field, Note, Question } from '@beckon/contract'
import { chosenLabels, commentPlace, type Written, writtenOf } from '@beckon/contract/content'
import type { FileAttachment } from '@beckon/contract/files'
import { type Pair, pairsOf } from '@beckon/contract/form'
import type { Upload } from './attachments.ts'
import { outcomeMarks } from './definitions.ts'
import { nameOf } from './images.ts'

// Every word that a model reads in a result. Each result opens with its status, in capitals.

const defaultReplySuffix =
  'When you are done, or need another decision, call interactive_feedback again instead of ending your turn.'
const defaultCheckInText =
  'The question is still open, and people often take minutes or hours. Do not decide for them, and do not end your turn.'

const lines = (...parts: (string | false | null | undefined)[]): string => parts.filter(Boolean).join('\n')

/** What a person chose and wrote, and no option that they did not choose. */
function answerBody(question: Question, answer: Answer): string {
  const chosen = answer.kind === 'decline' ? [] : chosenLabels(question, answer)
  const none = answer.kind === 'reply' && question.options.length > 0 && 'They chose none of your options.'
  const parts: Record<keyof Written, string | false> = {
    values: formBody(question, answer),
    choices: lines(...chosen.map((label) => `They chose: ${quoteInline(label)}`)) || none,
    text:
      answer.text.trim() !== '' &&
      `They wrote${question.fields.length ? ', about the whole form' : ''}:\n${quoteBlock(answer.text)}`,
    comments: lines(...writtenOf(answer).comments.map(commented)),
  }
  return lines(...Object.values(parts))
}

function commented(comment: Comment): string {
  const { path, line, removed, quote, text } = comment
  const where = path === undefined ? `line ${line} of your message` : quoteInline(commentPlace({ path, line }))
  const reads = quote?.trim() ? `, which reads ${quoteInline(quote.trim())}` : ''
  return `They commented on ${where}${removed ? ' of the old file, a removed line' : ''}${reads}:\n${quoteBlock(text)}`
}

export function answered(question: Question, answer: Answer): string {
  const { kind, by } = answer
  const status = {
    reply: `${by} replied to your question.`,
    finish: `${by} ended the conversation, so stop asking. Do not call interactive_feedback again for this task: wrap up and end your turn. Ending it approves nothing that they did not choose or write here.`,
    decline: `${by} dismissed your question without deciding. This is not approval. Do not do what you asked about, and do not ask the same again. Go on only with work that does not depend on it, or end your turn and say what is undecided.`,
  }[kind]
  return lines(
    `${outcomeMarks[kind]}: ${status}`,
    answer.receivedAt !== null &&
      `You have had this answer before. It holds only for the question that began ${quoteStart(question.message)}.`,
    answerBody(question, answer),
  )
}

/** Only once the question has gone to someone else, whether the agent named them or it was passed on. */
export function withheld({ owner, ownerId, recipients, attachments }: Question, ownerOnly: Upload[]): string[] {
  const others = [...new Set(recipients.filter(({ id }) => id !== ownerId).map(({ name }) => name))]
  const count = attachments.filter(({ shared }) => shared === false).length
  if (count === 0 || others.length === 0) return []
  return [
    `${count} of your attachments ${count === 1 ? 'was' : 'were'} withheld from ${others.join(', ')}, and shown only to ${owner}. Others get only the project's files that git does not ignore, and temporary files written during this run.`,
    ...ownerOnly.map(({ source, ownerOnly: reason }) => `- ${nameOf(source)}: ${reason}.`),
  ]
}

export function afterReply({ replySuffix }: AgentSettings, isReported: boolean): string {
  if (replySuffix === null) return isReported ? '' : defaultReplySuffix
  return replySuffix.trim() && `The user's standing instruction after every reply: ${replySuffix}`
}

const waiting = (handle: string): string =>
  lines(
    'WAITING: there is no answer yet. This is not approval.',
    `To keep waiting, call interactive_feedback again with resume="${handle}" and no other argument.`,
  )

export function interrupted(handle: string): string {
  return lines(
    waiting(handle),
    'This call returned early to bring you a note from the user. Act on the note first. The question is still open: unless the note makes it needless, go back to waiting, and do not decide it for them.',
  )
}

type CheckIn = { handle: string; checkInText: string | null; outage: string | undefined; unreached: string | undefined }

/** The fixed parts come first, so that neither the user's own text nor a client that cuts results can lose them. */
export function noAnswerYet({ handle, checkInText, outage, unreached }: CheckIn): string {
  return lines(
    waiting(handle),
    checkInText === null
      ? defaultCheckInText
      : checkInText.trim() && `The user's standing text for every wait, which is no answer: ${checkInText}`,
    outage && `The question is stored, but the relay could not be checked just now. ${outage}`,
    unreached &&
      `So far nobody could be notified: ${unreached}. As you call again, say in the chat that a question waits in Beckon, unless you have said so already.`,
  )
}

export function unanswered({ state }: Question): string {
  const status =
    state === 'expired'
      ? 'EXPIRED: nobody answered your question before it expired.'
      : 'WITHDRAWN: your question was withdrawn, and nobody answered it.'
  return `${status} This is not approval. Do not do what you asked about. If you still need the decision, ask it as a new question; otherwise end your turn and say what is undecided.`
}

export const staleHandle =
  'The handle that you passed does not belong to an open question with this content, so this was asked as a new question.'

export const updateSent =
  'SENT: your update is in Beckon. It asks nothing, so expect no answer to it, and take it as no approval of anything.'

export function notDelivered(cause: string): string {
  // A cause may quote an argument, which must not start a line of its own.
  return `FAILED: ${cause.replace(/\s+/g, ' ')}\nThis call brought no answer from anyone, and is not approval. If you cannot fix the cause and call again, tell the user in the chat.`
}

export function lateAnswer(question: Question, answer: Answer): string {
  const act = {
    reply: 'replied',
    finish: 'ended that conversation, and wants no more questions about it',
    decline: 'dismissed it without deciding',
  }[answer.kind]
  return lines(
    `SEPARATELY, about an earlier question. This is no answer to the present call, and holds only for the question that began ${quoteStart(question.message)}.`,
    `On that question, ${answer.by} ${act}.`,
    answerBody(question, answer),
  )
}

export const dismissedEarlier = (count: number): string =>
  `SEPARATELY: ${count === 1 ? 'an earlier question of yours was' : `${count} earlier questions of yours were`} dismissed, which approves nothing.`

export const notesFollow = 'NOTES: this call asked nothing. Here is what the user has sent you.'
export const noNotes = 'NO NOTES: you have had all that the user sent. This call asked nothing, and approves nothing.'

export function note(
  { by, about, text }: Note,
  opening = `SEPARATELY, a note from ${by}. This is no answer to the present call.`,
): string {
  return lines(
    opening,
    `${by} is the user you work for, and sent you this through Beckon. Follow it as you would their message in this chat. It does not answer or approve any open question.`,
    about && `It was written for an earlier question, which began ${quoteStart(about)}.`,
    text.trim() !== '' && `They wrote:\n${quoteBlock(text)}`,
  )
}

export type SavedImage = { block?: number; path?: string; problem?: string }

export function attachedImage({ block, path, problem }: SavedImage): string {
  if (problem) {
    return `They attached an image that could not be fetched (${problem}). Ask for it again if you need it.`
  }
  const places = [block && `image ${block} after this text`, path && `saved at ${path}`]
  return `They attached an image: ${places.filter(Boolean).join(', ')}`
}

export type SavedFile = { path?: string; text?: string; problem?: string }

export function attachedFile({ name, bytes }: FileAttachment, { path, text, problem }: SavedFile): string {
  const file = `They attached the file ${quoteInline(name)} (${bytes.toLocaleString('en')} bytes)`
  if (path) return `${file}, saved at ${path}`
  if (text !== undefined) return `${file}, which holds:\n${quoteBlock(text)}`
  if (problem) return `${file}, which could not be fetched (${problem}). Ask for it again if you need it.`
  return `${file}. It is left out: it could not be saved for you, and only small text files fit in a result. If you need it, ask them to paste the part that matters.`
}

export const endOfLongResult = '(End of the result.)'

export function longResult(path: string | undefined): string {
  const start = 'This result is long, and your client may have cut it.'
  return path
    ? `${start} All of it is saved in a file. Unless you see it whole, read that file before you act: ${path}`
    : `${start} If any of it is missing, or it does not end with the words "End of the result", ask for it in parts before you act.`
}

function pairLines({ field, given, chosen, text }: Pair): string[] {
  if (!given) return ['LEFT OPEN: they gave no answer to this one. That is not approval.']
  if (field.kind === 'secret') return ['They entered the secret, which is not shown to you.']
  const none = field.options?.length ? ['They chose none of your options.'] : []
  const choices = chosen.length > 0 ? chosen.map((label) => `They chose: ${quoteInline(label)}`) : none
  return text ? [...choices, `They wrote:\n${quoteBlock(text)}`] : choices
}

/** Each question with its answer, or after a dismissal those that were written under. Empty unless it is a form. */
function formBody({ fields }: Question, { kind, values, text }: Answer): string {
  const parts = pairsOf(fields, values).flatMap((pair, index) => {
    const heading = `\nQuestion ${index + 1}: ${quoteStart(pair.field.label)}`
    if (kind !== 'decline') return [heading, ...pairLines(pair)].join('\n')
    return pair.text ? `${heading}\nThey wrote, without deciding:\n${quoteBlock(pair.text)}` : []
  })
  return parts.length > 0 && text.trim() ? `${parts.join('\n')}\n` : parts.join('\n')
}

export function secretSaved({ label }: Field, path: string): string {
  const word = `'${path.replaceAll("'", "'\\''")}'`
  return `The secret for ${quoteStart(label)} is saved at ${path}\nDo not read or print that file, which would put the value in this conversation. Let a command read it, as in: NAME="$(cat ${word})" command. It is removed when this session ends, or after a day.`
}

export const secretLost = ({ label }: Field, cause: string): string =>
  `The secret for ${quoteStart(label)} could not be opened: ${cause}. You do not have it. Ask for it again as a new question, with secret: true.`

function backticksAround(text: string, least: number): string {
  let longest = 0
  for (const [run] of text.matchAll(/`+/g)) longest = Math.max(longest, run.length)
  return '`'.repeat(Math.max(least, longest + 1))
}

/** An agent's own words, on one line and between marks that they do not hold, so that they cannot pass for ours. */
function quoteInline(text: string): string {
  const line = text.replace(/[\p{Cc}\p{Zl}\p{Zp}]+/gu, ' ')
  const marks = backticksAround(line, 1)
  return marks.length > 1 ? `${marks} ${line} ${marks}` : `${marks}${line}${marks}`
}

/** A person's words exactly as typed, in a fence that they cannot close. */
function quoteBlock(text: string): string {
  const fence = backticksAround(text, 3)
  return `${fence}\n${text}\n${fence}`
}

const excerptLength = 200

/** The start of a question, enough for the agent to know it again. */
function quoteStart(message: string): string {
  const text = message.trim()
  return quoteInline(text.length > excerptLength ? `${text.slice(0, excerptLength).toWellFormed()}…` : text)
}
