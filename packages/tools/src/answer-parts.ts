// Fetches what an answer only refers to: its attachments, the lines that it comments on, and its secrets.
import { type Client, describeCause, type RequestOptions, within } from '@beckon/client'
import type { Attachment, Comment, Question } from '@beckon/contract'
import { quoteOf, writtenOf } from '@beckon/contract/content'
import { isCommentOn, type Listing, listingsOf } from '@beckon/contract/file-lines'
import { decodeText, isFile, isPreviewed, isText } from '@beckon/contract/files'
import type { Host, Vault } from './host.ts'
import { secretLost, secretSaved } from './result-text.ts'

/** With neither `bytes` nor `problem`, it is a file that this host has nowhere to put. */
export type Download = { attachment: Attachment; bytes?: Uint8Array; problem?: string }

export type DownloadTime = { seconds: number; signal: AbortSignal }

const inlineTextBytes = 20_000

/** Whether a file can go into a result, where it cannot be saved. */
export const fitsInline = (file: Attachment): boolean => isText(file) && file.bytes <= inlineTextBytes

/** Fetches what a person attached, within `seconds`. One that fails says why, and costs nothing else. */
export function downloadAll(
  { client, saveFile }: Pick<Host, 'client' | 'saveFile'>,
  attachments: Attachment[],
  { seconds, signal }: DownloadTime,
): Promise<Download[]> {
  return Promise.all(
    attachments.map((attachment): Download | Promise<Download> => {
      if (isFile(attachment) && !saveFile && !fitsInline(attachment)) return { attachment }
      return within({ clock: client.clock, ms: seconds * 1000, signal }, (deadline) =>
        client.download(attachment.id, { signal: deadline, retrySeconds: seconds }),
      ).then(
        (bytes) => ({ attachment, bytes }),
        (error: unknown) => ({ attachment, problem: describeCause(error) }),
      )
    }),
  )
}

/** The app quotes the line of each comment. For one that another program posted, this looks the line up. */
export async function withQuotes(client: Client, question: Question, options: RequestOptions): Promise<Question> {
  const { answer, message, attachments } = question
  if (!answer) return question
  const { comments } = writtenOf(answer)
  const unquoted = comments.filter(({ quote }) => quote === undefined)
  if (unquoted.length === 0) return question

  const listings: (Listing & { name: string })[] = []
  for (const file of unquoted.some(({ path }) => path) ? attachments.filter(isFile).filter(isPreviewed) : []) {
    // A comment that lacks its quote is better than an answer that is lost.
    const bytes = await client.download(file.id, options).catch(() => undefined)
    for (const listing of bytes ? listingsOf(file, decodeText(bytes)) : [])
      listings.push({ ...listing, name: file.name })
  }
  const messageLines = message.split(/\r?\n/)
  function quoted(comment: Comment): Comment {
    const { path } = comment
    const listing = listings.find((one) => one.path === path) ?? listings.find(({ name }) => name === path)
    const line = path ? listing?.lines.find((one) => isCommentOn(one, comment))?.text : messageLines[comment.line - 1]
    return comment.quote !== undefined || line === undefined ? comment : { ...comment, quote: quoteOf(line) }
  }
  return { ...question, answer: { ...answer, comments: comments.map(quoted) } }
}

/** Saves the secrets of an answer. `text` says where each is, and `lost` lists the fields of those that failed. */
export async function receiveSecrets(
  vault: Vault | undefined,
  question: Question,
): Promise<{ text: string; lost: number[] }> {
  const lines: string[] = []
  const lost: number[] = []
  for (const [index, field] of question.fields.entries()) {
    if (!question.answer?.values?.[index]?.sealed) continue
    try {
      if (!vault) throw new Error('it was sealed for another machine')
      lines.push(secretSaved(field, await vault.save(question, index)))
    } catch (error) {
      lines.push(secretLost(field, describeCause(error)))
      lost.push(index)
    }
  }
  return { text: lines.join('\n'), lost }
}
