import * as z from 'zod'
import { Attachment, AttachmentIds, Comment } from './attachments.ts'
import { Field, Fields, Option, Value, Values } from './fields.ts'
import { inputExcess } from './json-size.ts'
import { limits } from './limits.ts'
import { page, pageQuery, type Routes, waitQuery } from './route.ts'
import { RunContext, RunReport } from './run-context.ts'
import { Id, list, nonBlankText, Timestamp, text } from './text.ts'

export const QuestionState = z.enum(['open', 'answered', 'withdrawn', 'expired'])
export type QuestionState = z.infer<typeof QuestionState>

export const WithdrawalCause = z
  .enum(['agent', 'owner', 'too_few_voters', 'token_ended', 'owner_disabled', 'remote_off', 'terminal', 'stopped'])
  .describe("`agent` is the token that asked, and `owner` its user, in the app. The others are the relay's causes")
export type WithdrawalCause = z.infer<typeof WithdrawalCause>

export const Gate = z
  .enum(['pending', 'approved', 'not_approved'])
  .describe(
    'How a question with `approvals`, or a yes or no with `excludeOwner`, stands. A refusal, a withdrawal and expiry all leave it `not_approved`',
  )
export type Gate = z.infer<typeof Gate>

/** A deleted user's name can be taken again, so people are compared by id. */
export const UserId = z.string().describe('The id of that user, as in `GET /me`')

export const QuestionKind = z
  .enum(['question', 'permission'])
  .describe("A `permission` comes from a client's hook. It goes only to the token's user, who must be signed in")
export type QuestionKind = z.infer<typeof QuestionKind>

export const AnswerKind = z.enum(['reply', 'finish', 'decline'])
export type AnswerKind = z.infer<typeof AnswerKind>

export const Permission = z
  .object({
    tool: nonBlankText(limits.title),
    subagent: text(limits.title).optional().describe('The name of the subagent that wants it'),
    input: z
      .unknown()
      .check((context) => {
        const message = inputExcess(context.value)
        if (message) context.issues.push({ code: 'custom', input: context.value, message })
      })
      .optional(),
  })
  .describe('The use of a tool that a `permission` asks for. Option 0 allows it once, and option 1 denies it')
  .meta({ id: 'Permission' })
export type Permission = z.infer<typeof Permission>

const FromClient = z
  .boolean()
  .describe(
    "A client's own prompt, as every `permission` is. It goes only to the token's user, who must be signed in, and is withdrawn when remote mode goes off",
  )

export const Answer = z
  .object({
    kind: AnswerKind,
    choices: z.array(z.number()).describe("Indexes into the question's options"),
    text: z.string(),
    comments: z.array(Comment),
    values: z.array(Value).optional().describe('One for each field of a form. Otherwise it is left out'),
    attachments: z.array(Attachment),
    by: z.string().describe('The name of the user who answered'),
    byId: UserId,
    at: Timestamp,
    receivedAt: Timestamp.nullable().describe('When the agent reported that it had the answer'),
    passedOnAt: Timestamp.nullable().describe('When it went to another run as a note'),
  })
  .meta({ id: 'Answer' })
export type Answer = z.infer<typeof Answer>

export const AgentPresence = z.object({
  state: z
    .enum(['waiting', 'between_calls', 'gone', 'unknown'])
    .describe('`unknown` is for a question that was asked without a `call`'),
  since: Timestamp.nullable().describe('When the present call began'),
  checkInAt: Timestamp.nullable().describe(
    'When the present call returns "no answer yet". Null if it waits until the question expires',
  ),
  runEnded: z.boolean().describe('If so, an answer that was not received can no longer reach this run'),
  offline: z.boolean().optional().describe('Its machine does not answer. An answer waits until it is back'),
})
export type AgentPresence = z.infer<typeof AgentPresence>

export const Recipient = z.object({
  id: z.string(),
  name: z.string(),
  kind: z.enum(['user', 'team']),
  reason: z.enum(['asked', 'escalated', 'handed']),
  by: z.string().nullable().describe('Who handed it over'),
  byId: UserId.nullable(),
  comment: z.string().nullable(),
  returned: z
    .object({ from: z.string(), cause: z.enum(['gone', 'away']) })
    .nullable()
    .describe('Set if it escalated to its owner because `from` can no longer answer, or is away with no cover for it'),
  waiting: z.boolean().describe('Whether the question waits for this recipient now'),
  at: Timestamp,
})
export type Recipient = z.infer<typeof Recipient>

export const Vote = z.object({ by: z.string(), byId: UserId, at: Timestamp, text: z.string() }).meta({ id: 'Vote' })
export type Vote = z.infer<typeof Vote>

export const EarlierAnswer = Answer.pick({ choices: true, text: true, values: true, by: true, at: true })
  .extend({ questionId: z.string() })
  .describe("The latest reply to the same question in the same project. Its choices are this question's indexes")
export type EarlierAnswer = z.infer<typeof EarlierAnswer>

export const Question = z
  .object({
    id: z.string(),
    label: z.string(),
    state: QuestionState,
    withdrawalCause: WithdrawalCause.nullable(),
    gate: Gate.nullable(),
    kind: QuestionKind,
    fromClient: FromClient,
    permission: Permission.nullable(),
    inputErased: z
      .boolean()
      .optional()
      .describe('True if only one masked line of a permission is left, as its message'),
    title: z.string().nullable(),
    message: z.string().describe('Markdown, and untrusted'),
    options: z.array(Option),
    multiple: z.boolean(),
    severalOnRequest: z.boolean(),
    fields: z.array(Field).describe('Empty unless it is a form'),
    placeholder: z.string().nullable(),
    attachments: z.array(Attachment),
    withheld: z.number().optional().describe('How many attachments are left out, as they are for its owner alone'),
    warnings: z.array(z.string()).describe('What the agent meant to attach and could not, and where keys were hidden'),
    answer: Answer.nullable(),
    approvals: z.number().nullable().describe('How many people must choose option 0'),
    excludeOwner: z.boolean(),
    votes: z.array(Vote).describe('Those that count, oldest first'),
    earlier: EarlierAnswer.optional(),
    owner: z.string().describe("The name of the asking token's user"),
    ownerId: UserId,
    run: RunContext.nullable(),
    agent: AgentPresence,
    recipients: z.array(Recipient).describe('Oldest first. Empty if it only ever went to its owner'),
    forMe: z.boolean().describe('False if the caller may see it but it was sent or handed to others'),
    claim: z.object({ by: z.string(), byId: UserId, until: Timestamp }).nullable(),
    fingerprint: z.string().nullable(),
    createdAt: Timestamp,
    expiresAt: Timestamp,
    seenAt: Timestamp.nullable().describe('When a person first opened it'),
    closedAt: Timestamp.nullable(),
  })
  .meta({ id: 'Question' })
export type Question = z.infer<typeof Question>

const seconds = z.number().positive().max(limits.questionLifeMaxSeconds)

export const Call = z
  .object({
    id: Id,
    waitSeconds: seconds,
  })
  .describe('One tool call that waits on the question, and how long it will wait')
export type Call = z.infer<typeof Call>

export const Warnings = list(text(limits.comment), limits.options)

export const NewQuestion = z.object({
  message: nonBlankText(limits.message),
  options: list(Option, limits.options).default([]),
  title: text(limits.title).optional(),
  multiple: z.boolean().default(false),
  severalOnRequest: z
    .boolean()
    .optional()
    .describe('Without `multiple`, the person may still switch to choosing several'),
  fields: Fields.optional().describe('Makes it a form, whose parts are answered together'),
  attachments: AttachmentIds.default([]),
  shared: AttachmentIds.optional().describe(
    "Those of the attachments that people other than the token's user may get. By default all, or with a `fingerprint` none",
  ),
  to: z
    .union(
      [text(limits.label), list(nonBlankText(limits.label), limits.recipients)],
      'must be a name, or a list of names',
    )
    .optional()
    .describe("A teammate's or a team's name, or a list of them. The first answer from any of them wins"),
  approvals: z
    .number()
    .int()
    .min(1)
    .max(limits.approvals)
    .optional()
    .describe(
      'Choosing option 0 casts a vote, and it takes this many people. Another option, or a decline, closes the question',
    ),
  excludeOwner: z.boolean().optional().describe("The token's user may not answer or vote"),
  placeholder: text(limits.title).optional(),
  warnings: Warnings.default([]),
  kind: QuestionKind.default('question'),
  fromClient: FromClient.optional(),
  permission: Permission.optional(),
  conversation: text(limits.runField).optional().describe('Has no effect'),
  lifeSeconds: seconds.optional().describe('When it expires; 24 hours by default'),
  run: RunReport.optional(),
  call: Call.optional(),
  fingerprint: Id.optional().describe(
    'A hash of the directory and content. With `run`, it lets an identical call rejoin the question',
  ),
})
export type NewQuestion = z.infer<typeof NewQuestion>

export const NewAnswer = z.object({
  kind: AnswerKind.default('reply'),
  choices: list(z.number().int(), limits.options).default([]),
  text: text(limits.answerText).default(''),
  comments: list(Comment, limits.lineComments).default([]),
  values: Values.optional().describe('One for each field, in order, with `{}` for one that is left open'),
  attachments: AttachmentIds.default([]),
})
export type NewAnswer = z.infer<typeof NewAnswer>

export const questionRoutes = {
  'POST /questions': {
    summary: 'Ask a question, or rejoin an identical one',
    who: ['token'],
    body: NewQuestion,
    bodyBytes: limits.questionBodyBytes,
    idempotent: true,
    status: 201,
    reply: Question,
  },
  'GET /questions': {
    summary: 'List the questions that the caller may see: open ones oldest first, any others newest first',
    who: ['user'],
    query: z.object({ state: QuestionState.optional(), ...pageQuery }),
    reply: page(Question),
  },
  'POST /questions/sample': {
    summary: 'Ask oneself a sample question',
    who: ['user'],
    status: 201,
    reply: Question,
  },
  'GET /questions/:id': {
    summary: 'Read a question, as soon as it is not open or the wait ends',
    who: ['token', 'user', 'link'],
    query: waitQuery,
    reply: Question,
  },
  'POST /questions/:id/answer': {
    summary: 'Answer a question, or cast a vote. The first answer wins',
    who: ['user', 'link'],
    body: NewAnswer,
    bodyBytes: limits.answerBodyBytes,
    idempotent: true,
    reply: Question,
  },
  'DELETE /questions/:id/vote': {
    summary: 'Take back a vote while the question is open',
    who: ['user'],
    reply: Question,
  },
  'POST /questions/:id/seen': { summary: 'Record that a person opened the question', who: ['user', 'link'] },
  'POST /questions/:id/withdraw': {
    summary: "Withdraw an open question. The token's user may too, if it has `approvals` or `excludeOwner`",
    who: ['token', 'user'],
    reply: Question,
  },
  'POST /questions/:id/calls': {
    summary: 'Report that a new call waits on the question, which moves to that run',
    who: ['token'],
    private: true,
    body: z.object({ run: RunReport, call: Call }),
    reply: Question,
  },
  'POST /questions/:id/calls/:callId/end': {
    summary: 'Report that a call stopped waiting. The question stays open',
    who: ['token'],
    private: true,
    body: z.object({ reason: z.enum(['check_in', 'cancelled']) }),
  },
  'POST /questions/:id/received': {
    summary: 'Report that the answer was written to a call that was not cancelled',
    who: ['token'],
    body: z.object({
      lostSecrets: list(z.number().int(), limits.fields)
        .optional()
        .describe('The fields whose secret could not be opened or saved'),
    }),
  },
} as const satisfies Routes
