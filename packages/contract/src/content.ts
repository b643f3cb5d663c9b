// What a question says and what an answer holds. Each function lists every field, with null for one that it ignores,
// so a new field does not compile until each handles it. This file loads no schema, so the app can use it.
import type { Comment } from './attachments.ts'
import type { Field, Value } from './fields.ts'
import { limits } from './limits.ts'
import type { NewAnswer, NewQuestion, Question } from './questions.ts'
import type { NewNote, NewUpdate } from './runs.ts'
import type { VoteRule } from './votes.ts'

type AskedField = Exclude<
  keyof NewQuestion,
  'kind' | 'fromClient' | 'conversation' | 'lifeSeconds' | 'run' | 'call' | 'fingerprint' | 'shared' | keyof VoteRule
>
/** `to` is stored as recipients. */
export type QuestionContent = Pick<Question, Exclude<AskedField, 'to'>>
/** What an agent asks to have attached: paths or URLs of images, paths of files, and the changes to show. */
export type Sources = { images: string[]; files?: string[]; diff?: string }
/** A question as an agent gives it. */
export type GivenQuestion = Pick<NewQuestion, Exclude<AskedField, 'attachments' | 'warnings' | 'permission'>> & Sources
/** An answer apart from its kind and images, which has one shape from the draft to the agent. */
export type Written = Omit<NewAnswer, 'kind' | 'attachments'>

/** What a request and a stored question have in common. */
type Wording = Omit<NewQuestion, 'attachments' | 'kind'> | Stored<Omit<QuestionContent, 'attachments'>>
/** A row has null for what was left out. */
type Stored<Content> = { [Key in keyof Content]: Key extends OptionalPart ? Content[Key] | null : Content[Key] }
type OptionalPart = 'fields' | 'severalOnRequest' | keyof Written

type Each<Content, Value = unknown> = Record<keyof Content, Value>
type Texts = string | null | undefined | (string | undefined)[]

/** The texts that were given for the fields, without the empty ones. */
const textsOf = <Content>(fields: Each<Content, Texts>): string[] =>
  Object.values<Texts>(fields)
    .flat()
    .filter((text): text is string => Boolean(text))

const anyOf = <Content>(fields: Each<Content>): boolean => Object.values(fields).some(Boolean)

export function contentOf(question: Wording, attachments: Question['attachments']): QuestionContent {
  const { message, options, multiple, warnings } = question
  const [title, placeholder] = [question.title?.trim() || null, question.placeholder?.trim() || null]
  const form = { fields: question.fields ?? [], severalOnRequest: question.severalOnRequest ?? false }
  const permission = question.permission ?? null
  return { title, message, options, multiple, placeholder, attachments, warnings, permission, ...form }
}

// A request and the row that it stored have the same identity. So a retry can be told from a reused Idempotency-Key.
// Attachments are given as ids, in which a second upload of an image has the id of the first.

/** `to` holds the keys of the names, in any order. How long it lives and which call waits on it may differ in a retry. */
export function questionIdentity(
  question: Wording & { attachments: string[] } & { kind: string } & VoteRule,
  to: string[],
): string {
  const { kind, attachments, approvals, excludeOwner } = question
  const content = { ...contentOf(question, []), attachments, to: [...to].sort() }
  return JSON.stringify([kind, approvals ?? null, Boolean(excludeOwner), content satisfies Record<AskedField, unknown>])
}

export function answerIdentity({ kind, choices, text, values, comments, attachments }: NewAnswer): string {
  const fields = { kind, choices: orderedChoices(choices), text, values, comments, attachments }
  return JSON.stringify(fields satisfies Each<NewAnswer>)
}

export function updateIdentity(update: Omit<NewUpdate, 'run' | 'title'> & { title?: string | null }): string {
  const { message, attachments, warnings } = update
  const fields = { message, title: update.title?.trim() || null, attachments, warnings, run: null }
  return JSON.stringify(fields satisfies Each<NewUpdate>)
}

export function noteIdentity({ text, attachments, questionId }: NewNote): string {
  return JSON.stringify({ text, attachments, questionId, passOn: null, readUntil: null } satisfies Each<NewNote>)
}

export const orderedChoices = (choices: number[]): number[] => [...new Set(choices)].sort((a, b) => a - b)

/**
 * What a fingerprint hashes. A shim must rejoin the questions of earlier releases, so the order is fixed, and a new
 * field must be undefined unless it is used.
 */
export function rejoinIdentity(given: GivenQuestion, imageHashes: string[]): string {
  const { message, title, images, options, multiple, to, placeholder, files, diff } = given
  const form = { fields: given.fields, severalOnRequest: undefined }
  return JSON.stringify([
    { message, title, images, options, multiple, to, placeholder, files, diff, ...form } satisfies Each<GivenQuestion>,
    imageHashes,
  ])
}

export function isBareMessage({ title, images, files, diff, options, multiple, fields, to }: GivenQuestion): boolean {
  const sources = { images: images.length, files, diff }
  const ignored = { message: null, placeholder: null, severalOnRequest: null }
  return !anyOf<GivenQuestion>({ title, ...sources, options: options.length, multiple, fields, to, ...ignored })
}

/** Whether its title, message and options are all that a person must see to answer it. */
export function isPlain({ options, attachments, warnings, permission, fields }: Stored<QuestionContent>): boolean {
  const form = { options: options.some(({ preview }) => preview), fields: fields?.length, severalOnRequest: null }
  const ignored = { title: null, message: null, multiple: null, placeholder: null }
  return !anyOf<QuestionContent>({
    attachments: attachments.length,
    warnings: warnings.length,
    permission,
    ...form,
    ...ignored,
  })
}

/** The texts that make up a question's size, for paging and quotas. Attachments are counted as they are uploaded. */
export function questionSizeTexts({
  message,
  title,
  options,
  fields,
  warnings,
  permission: use,
}: Omit<NewQuestion, 'kind'>): string[] {
  const permission = use && JSON.stringify(use)
  const form = { fields: JSON.stringify(fields), severalOnRequest: null }
  const ignored = { multiple: null, placeholder: null, attachments: null }
  return textsOf<QuestionContent>({
    message,
    title,
    options: JSON.stringify(options),
    warnings,
    permission,
    ...form,
    ...ignored,
  })
}

export const answerSizeTexts = ({ text, values, comments }: Written): string[] =>
  textsOf<Written>({
    text,
    values: JSON.stringify(values),
    choices: null,
    comments: comments.map((comment) => JSON.stringify(comment)),
  })

/** Picks an answer's own fields. One that is missing, as in a draft that an older app stored, is empty. */
export function writtenOf({ text = '', choices = [], values, comments = [] }: Partial<Written>): Written {
  return { text, choices, values, comments } satisfies Each<Written>
}

export const isGiven = ({ choices, text, sealed }: Value = {}): boolean =>
  Boolean(choices?.length || text?.trim() || sealed)

export function isEmptyAnswer({ text, choices, values, comments }: Written, images: number): boolean {
  return (
    images === 0 &&
    !anyOf<Written>({
      text: text.trim(),
      choices: choices.length,
      values: values?.some(isGiven),
      comments: comments.length,
    })
  )
}

/** The message of a form that was given none. The app shows the fields in its place. */
export const formMessage = (fields: Field[] = []): string => fields.map(({ label }) => label).join('\n\n')

type Fault = { code: 'invalid_choice' | 'empty_answer'; message: string }

/** Why the question cannot take this answer, if it cannot. Its choices hold no repeats. `formFault` judges values. */
export function answerFault(question: Stored<QuestionContent>, answer: NewAnswer): Fault | undefined {
  const { options, multiple, severalOnRequest } = question
  const { kind, choices, attachments } = answer
  const wrong = choices.find((choice) => options[choice] === undefined)
  const range = options.length > 0 ? `They run from 0 to ${options.length - 1}` : 'This question has none'
  const [message] = textsOf<Written>({
    text: null,
    comments: null,
    values: null,
    choices: [
      wrong === undefined ? '' : `choices: ${wrong} is not one of the options. ${range}.`,
      choices.length > 1 && !multiple && !severalOnRequest ? 'choices: this question takes only one.' : '',
      choices.length > 0 && kind === 'decline'
        ? 'choices: a decline makes no decision. Leave them out, or send a reply.'
        : '',
    ],
  })
  if (message) return { code: 'invalid_choice', message }
  if (kind !== 'reply' || !isEmptyAnswer(answer, attachments.length)) return undefined
  return {
    code: 'empty_answer',
    message: 'The answer is empty. Choose an option, write some text or attach something.',
  }
}

type Offer = Pick<QuestionContent, 'options'>

export function chosenLabels({ options }: Offer, { choices }: Written): string[] {
  return choices.flatMap((index) => options[index]?.label ?? [])
}

/** An answer in words: the chosen labels, the text, then each comment. `formLines` has its values. */
export function answerLines(question: Offer, answer: Written): string[] {
  const comments = writtenOf(answer).comments.map(commentText)
  return textsOf<Written>({ choices: chosenLabels(question, answer), text: answer.text, comments, values: null })
}

/** Where a comment is: `path:line`, or a line of the message. */
export function commentPlace({ path, line, removed }: Omit<Comment, 'text'>): string {
  return `${path === undefined ? 'Line ' : `${path}:`}${line}${removed ? ' (removed)' : ''}`
}

export function quoteOf(line: string): string {
  return line.length > limits.quote ? `${line.slice(0, limits.quote - 1).toWellFormed()}…` : line
}

export function commentText(comment: Comment): string {
  const quote = comment.quote?.trim()
  return [commentPlace(comment), ...(quote ? [quote.replace(/^/gm, '> ')] : []), comment.text].join('\n')
}

/** Option 0 is the Yes of a confirmation and the Allow of a permission. Words never approve, whatever they say. */
export const approves = ({ choices }: Written): boolean => choices.length === 1 && choices[0] === 0
