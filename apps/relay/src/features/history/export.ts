import type { Attachment, Question } from '@beckon/contract'
import { chosenLabels, commentText, type QuestionContent, type Written } from '@beckon/contract/content'
import { isFile } from '@beckon/contract/files'
import { formLines } from '@beckon/contract/form'
import { stringify } from 'csv-stringify/sync'

export type Format = {
  mediaType: string
  extension: string
  write(batches: AsyncIterable<Question[]>): AsyncGenerator<string>
}

export const json: Format = {
  mediaType: 'application/json',
  extension: 'json',
  async *write(batches) {
    yield '['
    let count = 0
    for await (const batch of batches) {
      yield batch.map((question) => `${count++ > 0 ? ',' : ''}\n${JSON.stringify(question)}`).join('')
    }
    yield '\n]\n'
  },
}

const time = (at: number | null): string | null => (at === null ? null : new Date(at).toISOString())

const fileNames = (attachments: Attachment[]): string =>
  attachments
    .filter(isFile)
    .map(({ name, path = name }) => path)
    .join('\n')

type Cell = (question: Question) => string | null | undefined
type Unlisted = 'multiple' | 'severalOnRequest' | 'placeholder' | 'warnings' | 'permission'
type ContentColumn = Exclude<keyof QuestionContent, Unlisted> | `answer_${keyof Written}`

const columns: Record<string, Cell> & Record<ContentColumn, Cell> = {
  id: ({ id }) => id,
  label: ({ label }) => label,
  state: ({ state }) => state,
  asked_at: ({ createdAt }) => time(createdAt),
  closed_at: ({ closedAt }) => time(closedAt),
  owner: ({ owner }) => owner,
  recipients: ({ recipients }) => recipients.map(({ name }) => name).join('\n'),
  project: ({ run }) => run?.project,
  branch: ({ run }) => run?.branch,
  client: ({ run }) => run?.client,
  title: ({ title }) => title,
  message: ({ message }) => message,
  options: ({ options }) => options.map(({ label }) => label).join('\n'),
  answered_by: ({ answer }) => answer?.by,
  answer_kind: ({ answer }) => answer?.kind,
  answer_choices: ({ answer, options }) => answer && chosenLabels({ options }, answer).join('\n'),
  answer_text: ({ answer }) => answer?.text,
  answer_comments: ({ answer }) => answer?.comments.map(commentText).join('\n\n'),
  fields: ({ fields }) => fields.map(({ label }) => label).join('\n'),
  answer_values: ({ answer, fields }) => formLines(fields, answer?.values).join('\n'),
  votes: ({ votes }) => votes.map(({ by }) => by).join('\n'),
  attachments: ({ attachments }) => fileNames(attachments),
  answer_attachments: ({ answer }) => answer && fileNames(answer.attachments),
  gate: ({ gate }) => gate,
  withdrawal_cause: ({ withdrawalCause }) => withdrawalCause,
}

/** Spreadsheets run a cell that starts like a formula. Some trim it first, which the library's own guard overlooks. */
const asText = (cell: string): string => (/^(?:[\t\r]|\s*[=+\-@＝＋－＠])/.test(cell) ? `'${cell}` : cell)

// Every cell is quoted, so that a spreadsheet that splits on semicolons cannot start a new cell inside one.
const lines = (rows: string[][]): string => stringify(rows, { record_delimiter: 'windows', quoted: true })

export const csv: Format = {
  mediaType: 'text/csv; charset=utf-8',
  extension: 'csv',
  async *write(batches) {
    // Without the byte order mark, Excel reads the file in the system's legacy encoding and garbles Chinese.
    yield `\uFEFF${lines([Object.keys(columns)])}`
    for await (const batch of batches) {
      yield lines(batch.map((question) => Object.values(columns).map((cell) => asText(cell(question) ?? ''))))
    }
  },
}
