import { createHash } from 'node:crypto'
import { type EarlierAnswer, type Field, limits, type Option } from '@beckon/contract'
import { isEmptyAnswer, orderedChoices, writtenOf } from '@beckon/contract/content'
import { isRestricted } from '@beckon/contract/votes'
import { inBatches, type Tx } from '../../db/index.ts'
import type { UserCaller } from '../../platform/caller.ts'
import type { Platform } from '../../platform/platform.ts'
import { findBatch } from './bulk-store.ts'
import { findLatestAlike, findRepeated, storeLikeness, withoutLikeness } from './earlier-store.ts'
import { findQuestionById, type QuestionRow } from './store.ts'

/** A space is kept between words, since `rm /tmp/x` is not `rm / tmp/x`. Beside Chinese it means nothing. */
const fold = (text: string | null | undefined): string =>
  (text ?? '')
    .trim()
    .toLowerCase()
    .replace(/\s{2,}|[^\S ]/g, ' ')
    .replace(/ (?:(?=\p{sc=Han})|(?<=\p{sc=Han} ))/gu, '')

const optionKey = ({ label, description }: Option): string => `${fold(label)}\n${fold(description)}`

const fieldKey = ({ label, header, description, options = [], ...rules }: Field): unknown => [
  [label, header, description].map(fold),
  options.map(optionKey).sort(),
  rules,
]

/** Equal for two questions of one project that differ only in case, spacing and the order of their options. */
export function likenessOf(question: QuestionRow): string {
  const fields = question.fields ?? []
  if (question.kind === 'permission' || isRestricted(question) || fields.some(({ kind }) => kind === 'secret'))
    return ''
  const { project, title, message, options, multiple, attachments } = question
  // "Does this look right?" is another question with another picture.
  const shown = attachments.map(({ id, shared, ...rest }) => rest)
  const parts = [project, fold(title), options.map(optionKey).sort(), multiple, shown, fields.map(fieldKey)]
  return createHash('sha256').update(JSON.stringify(parts)).update(fold(message)).digest('base64url').slice(0, 22)
}

/** For each open question, by its id, the latest reply to one like it that this user may see. */
export async function findEarlierAnswers(
  tx: Tx,
  caller: UserCaller,
  rows: QuestionRow[],
): Promise<Map<string, EarlierAnswer>> {
  const open = rows.filter(({ state, likeness }) => state === 'open' && likeness)
  const found = new Map<string, EarlierAnswer>()
  const ids = open.map(({ id }) => id)
  // Sifting a list first saves a query for each question. For one question, it would add one.
  const likenesses = ids.length > 1 ? await findRepeated(tx, ids) : open.flatMap(({ likeness }) => likeness ?? [])
  for (const likeness of likenesses) {
    const id = await findLatestAlike(tx, caller, likeness)
    const earlier = id && (await findQuestionById(tx, id))
    // It travels with every list of questions, and a long text is no decision to repeat with a tap.
    if (!earlier || JSON.stringify([earlier.answerText, earlier.answerValues]).length > limits.promptText) continue
    for (const question of open.filter((row) => row.likeness === likeness)) {
      const answer = carryOver(earlier, question)
      if (!isEmptyAnswer(writtenOf(answer), 0)) found.set(question.id, answer)
    }
  }
  return found
}

function carryOver(earlier: QuestionRow, question: QuestionRow): EarlierAnswer {
  return {
    questionId: earlier.id,
    by: earlier.answeredBy ?? '',
    at: earlier.closedAt ?? earlier.createdAt,
    choices: sameChoices(earlier.answerChoices, earlier.options, question.options),
    text: earlier.answerText ?? '',
    values: earlier.answerValues?.map(({ choices, text }, index) => {
      const [then, now] = [earlier, question].map(({ fields }) => fields?.[index]?.options)
      return { choices: then && now ? sameChoices(choices, then, now) : choices, text }
    }),
  }
}

/** Options that differ only in case are told apart by their exact labels, where those are the same. */
function sameChoices(choices: number[] | null | undefined, then: Option[], now: Option[]): number[] {
  const keys = now.map(optionKey)
  return orderedChoices(
    (choices ?? [])
      .flatMap((choice) => then[choice] ?? [])
      .map((chosen) => {
        const key = optionKey(chosen)
        const exact = now.findIndex(({ label }, index) => label === chosen.label && keys[index] === key)
        return exact >= 0 ? exact : keys.indexOf(key)
      }),
  )
}

/** Lets the answers that an earlier release stored be found too. */
export async function indexEarlierAnswers({ db, lifecycle }: Platform): Promise<void> {
  await inBatches(db, async (tx, limit) => {
    const { ids, more } = await findBatch(tx, withoutLikeness(tx), limit)
    for (const id of ids) {
      const question = await findQuestionById(tx, id)
      if (question) await storeLikeness(tx, id, likenessOf(question))
    }
    return more && !lifecycle.stopping ? limit : 0
  })
}
