import { hash } from 'node:crypto'
import { type EarlierAnswer, type Field, limits, type Option } from '@beckon/contract'
import { isEmptyAnswer, orderedChoices, writtenOf } from '@beckon/contract/content'
import { isRestricted } from '@beckon/contract/votes'
import { and, desc, eq, inArray, isNull, type SQL, sql } from 'drizzle-orm'
import { visibleStatement } from '../../common/visibility.ts'
import { inBatches, type Tables, type Tx } from '../../db/index.ts'
import type { UserCaller } from '../../platform/caller.ts'
import type { Platform } from '../../platform/platform.ts'
import { findBatch, findQuestionById, type QuestionRow } from './store.ts'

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
export function repeatKeyOf(question: QuestionRow): string {
  const fields = question.fields ?? []
  if (question.kind === 'permission' || isRestricted(question) || fields.some(({ kind }) => kind === 'secret'))
    return ''
  const { project, title, message, options, multiple, attachments } = question
  // "Does this look right?" is another question with another picture.
  const shown = attachments.map(({ id, shared, ...rest }) => rest)
  const parts = [project, fold(title), options.map(optionKey).sort(), multiple, shown, fields.map(fieldKey)]
  return hash('sha256', JSON.stringify(parts) + fold(message), 'base64url').slice(0, 22)
}

/** For each open question, by its id, the latest reply to one like it that this user may see. */
export async function findEarlierAnswers(
  tx: Tx,
  caller: UserCaller,
  rows: QuestionRow[],
): Promise<Map<string, EarlierAnswer>> {
  const open = rows.filter(({ state, repeatKey }) => state === 'open' && repeatKey)
  const found = new Map<string, EarlierAnswer>()
  const ids = open.map(({ id }) => id)
  // For a list, one query finds the few that were asked before. For a single question, that would be one query more.
  const repeatKeys = ids.length > 1 ? await findRepeated(tx, ids) : open.flatMap(({ repeatKey }) => repeatKey ?? [])
  for (const repeatKey of repeatKeys) {
    const id = await findLatestReply(tx, caller, repeatKey)
    const earlier = id && (await findQuestionById(tx, id))
    // An earlier answer is sent with every list of questions, and a long text should not be repeated with one tap.
    if (!earlier || JSON.stringify([earlier.answerText, earlier.answerValues]).length > limits.promptText) continue
    for (const question of open.filter((row) => row.repeatKey === repeatKey)) {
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
    const { ids, more } = await findBatch(tx, withoutRepeatKey(tx), limit)
    for (const id of ids) {
      const question = await findQuestionById(tx, id)
      if (question) await storeRepeatKey(tx, id, repeatKeyOf(question))
    }
    return more && !lifecycle.stopping ? limit : 0
  })
}

/** A literal, or the planners cannot tell that `questions_likeness` applies. */
const isReplied = (questions: Tables['questions']): SQL => sql`${questions.answerKind} = 'reply'`

/** All users' answers share the index, so this limits the rows read for a question that many are often asked. */
const mostExamined = 500

const latestReply = visibleStatement(({ orm, tables: { questions } }, visible) => {
  const recent = orm
    .select({ id: questions.id })
    .from(questions)
    .where(and(eq(questions.repeatKey, sql.placeholder('repeatKey')), isReplied(questions)))
    .orderBy(desc(questions.closedAt))
    .limit(mostExamined)
  return orm
    .select({ id: questions.id })
    .from(questions)
    .where(and(inArray(questions.id, recent), visible))
    .orderBy(desc(questions.closedAt), desc(questions.id))
    .limit(1)
})

async function findLatestReply(tx: Tx, caller: UserCaller, repeatKey: string): Promise<string | undefined> {
  return (await latestReply(tx, caller, { repeatKey }))[0]?.id
}

/** The keys of those of the questions that anyone has replied to before. */
async function findRepeated({ orm, tables: { questions } }: Tx, ids: string[]): Promise<string[]> {
  const replied = sql`exists (select 1 from ${questions} as earlier
    where earlier.likeness = ${questions}.likeness and earlier.answer_kind = 'reply' limit 1 offset 0)`
  const rows = await orm
    .selectDistinct({ repeatKey: questions.repeatKey })
    .from(questions)
    .where(and(inArray(questions.id, ids), replied))
  return rows.flatMap(({ repeatKey }) => repeatKey ?? [])
}

/** The replies that an earlier release stored. */
const withoutRepeatKey = ({ tables: { questions } }: Tx): SQL | undefined =>
  and(isNull(questions.repeatKey), isReplied(questions))

async function storeRepeatKey({ orm, tables: { questions } }: Tx, id: string, repeatKey: string): Promise<void> {
  await orm.update(questions).set({ repeatKey }).where(eq(questions.id, id))
}
