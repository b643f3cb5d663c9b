import type { Client, RequestOptions } from '@beckon/client'
import type { Comment, Question } from '@beckon/contract'
import { writtenOf } from '@beckon/contract/content'
import { isCommentOn, type Listing, listingsOf, quoteOf } from '@beckon/contract/file-lines'
import { isFile, isPreviewed } from '@beckon/contract/files'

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
    for (const listing of bytes ? listingsOf(file, new TextDecoder().decode(bytes)) : [])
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
