import type { Attachment, Option } from '@beckon/contract'
import { commentText, type QuestionContent, type Written } from '@beckon/contract/content'
import { isFile } from '@beckon/contract/files'
import { formLines, type Pair, pairsOf } from '@beckon/contract/form'
import { ownerOnly } from '../../common/visibility.ts'
import { withoutInput } from '../questions/index.ts'
import type { FinalReport } from './reports.ts'
import { asShown } from './search.ts'
import type { Texts } from './store.ts'

type Words = string | null | undefined | (string | null | undefined)[]

/** `forOwner` names the files that are withheld from other readers, who must not learn of them through a search. */
export type Searchable = { forAll: string[]; forOwner: string[] }

const writtenAndShown = (message: string): string[] => [...new Set([message, asShown(message)])]

const wordsOf = ({ label, description }: Option): Words => [label, description]

/** The app shows a yes or a no in its reader's language. */
const inChinese = ({ field, chosen }: Pair): string[] =>
  field.kind === 'boolean' ? chosen.map((label) => (label === 'Yes' ? '是' : '否')) : []

const namesOf = (attachments: Attachment[]): string[] =>
  attachments.filter(isFile).map(({ name, path }) => (path?.endsWith(name) ? path : `${path ?? ''} ${name}`))

/** All that a search can find of a question or a report. A new part of a question or an answer does not compile until it is listed. */
export function searchableOf(stored: Texts | FinalReport): Searchable {
  if ('inbox' in stored) {
    const { message, run } = stored
    const texts = [...writtenAndShown(message), run.project, run.branch, run.host]
    return { forAll: texts.flatMap((text) => text || []), forOwner: [] }
  }
  const row = withoutInput(stored)
  const { attachments, run } = row
  const fields = row.fields ?? []
  const values = row.answerValues ?? []
  const withheld = ownerOnly(row)
  const asked: Record<keyof QuestionContent, Words> = {
    title: row.title,
    message: writtenAndShown(row.message),
    options: row.options.flatMap(wordsOf),
    fields: fields.flatMap((field) => [field.header, ...[field, ...(field.options ?? [])].flatMap(wordsOf)]),
    attachments: namesOf(attachments.filter((one) => !withheld.includes(one))),
    ...{ multiple: null, severalOnRequest: null, placeholder: null, warnings: null, permission: null },
  }
  const answered: Record<keyof Written | 'attachments', Words> = {
    text: row.answerText,
    values: [...formLines(fields, values), ...pairsOf(fields, values).flatMap(inChinese)],
    comments: row.answerComments?.map(commentText),
    attachments: namesOf(row.answerAttachments ?? []),
    choices: null,
  }
  const names = [row.answeredBy, row.owner, row.label, row.project, run?.branch, run?.host]
  const forAll = [...Object.values(asked), ...Object.values(answered), names].flat().flatMap((text) => text || [])
  return { forAll, forOwner: namesOf(withheld) }
}
