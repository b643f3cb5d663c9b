import { randomInt } from 'node:crypto'
import { limits, NewQuestion, type Question, type Settings } from '@beckon/contract'
import { contentOf, questionIdentity, questionSizeTexts } from '@beckon/contract/content'
import { type Quotas, rowBytes } from '../../common/quotas.ts'
import { readSettings } from '../../common/settings.ts'
import { recipientsFor, teamIdsOf } from '../../common/visibility.ts'
import type { Row, Tx } from '../../db/index.ts'
import type { Caller, TokenCaller, UserCaller } from '../../platform/caller.ts'
import { keyReused, RelayError } from '../../platform/errors.ts'
import { newId } from '../../platform/ids.ts'
import type { Platform } from '../../platform/platform.ts'
import { nameKey } from '../accounts/index.ts'
import { holdAttachments, pairUploads, requireOwnUploads } from '../attachments/index.ts'
import type { Runs } from '../runs/index.ts'
import { type Calls, callColumns } from './calls.ts'
import type { Changes } from './changes.ts'
import { repeatKeyOf } from './earlier.ts'
import { maskPrompt } from './permission-input.ts'
import { findRecipients } from './recipients.ts'
import { type Asked, findQuestionByKey, insertQuestion, type QuestionRow, untouched, withStoredKind } from './store.ts'
import { viewQuestion } from './view.ts'
import { withEnoughVoters } from './voters.ts'

export type Asking = {
  ask(caller: TokenCaller, body: NewQuestion, idempotencyKey: string | undefined): Promise<Question>
  askSample(caller: UserCaller): Promise<Question>
}

type Parts = { changes: Changes; calls: Calls; quotas: Quotas; runs: Runs }
type Origin = { recipientIds: string[]; run?: Row<'runs'>; idempotencyKey?: string; masked?: QuestionRow['masked'] }

export function createAsking({ db, clock }: Platform, { changes, calls, quotas, runs }: Parts): Asking {
  async function open(tx: Tx, caller: TokenCaller | UserCaller, body: Asked, origin: Origin): Promise<QuestionRow> {
    const { recipientIds, run, idempotencyKey, masked = null } = origin
    const { shared } = body
    const uploads = await requireOwnUploads(tx, caller, body.attachments)
    const now = clock.now()
    const question: QuestionRow = {
      id: newId(now),
      ownerId: caller.userId,
      owner: caller.name,
      tokenId: caller.kind === 'token' ? caller.tokenId : null,
      state: 'open',
      kind: body.kind,
      label: makeLabel(run?.context.project),
      project: run?.context.project || null,
      routed: recipientIds.some((id) => id !== caller.userId),
      idempotencyKey: idempotencyKey ?? null,
      askedTo: [...namedIn(body.to).keys()],
      fingerprint: body.fingerprint ?? null,
      conversation: null,
      approvals: body.approvals ?? null,
      excludeOwner: body.excludeOwner ?? false,
      repeatKey: null,
      masked,
      createdAt: now,
      expiresAt: now + Math.ceil((body.lifeSeconds ?? limits.questionLifeSeconds) * 1000),
      bytes: rowBytes(...questionSizeTexts(body), body.placeholder, run && JSON.stringify(run.context)),
      ...contentOf(body, shared ? uploads.map((one) => ({ ...one, shared: shared.includes(one.id) })) : uploads),
      ...callColumns(run, body.call, now),
      ...untouched,
    }
    question.repeatKey = repeatKeyOf(question)
    await quotas.store(tx, caller, question.bytes)
    await insertQuestion(tx, question)
    if (caller.kind === 'token') await quotas.checkOpenQuestions(tx, caller)
    const icons = run?.context.icon ? [{ id: run.context.icon }] : []
    await holdAttachments(tx, { questionId: question.id }, [...question.attachments, ...icons])
    await changes.opened(tx, question, recipientIds)
    return question
  }

  async function findOrOpen(
    tx: Tx,
    caller: TokenCaller,
    body: Asked,
    { idempotencyKey, masked }: Pick<Origin, 'idempotencyKey' | 'masked'>,
  ): Promise<{ question: QuestionRow; run?: Row<'runs'> }> {
    if (idempotencyKey) {
      await tx.lock(`ask:${caller.tokenId}:${idempotencyKey}`)
      const earlier = await findQuestionByKey(tx, caller.tokenId, idempotencyKey)
      if (earlier) {
        await requireSameQuestion(tx, caller, earlier, body)
        return { question: earlier }
      }
    }
    const recipientIds = await withEnoughVoters(tx, caller, body, await chooseRecipients(tx, caller, body))
    const run = body.run && (await runs.report(tx, caller, body.run))
    const rejoined = run && body.fingerprint && (await calls.rejoin(tx, run, body.fingerprint, body.call))
    return { question: rejoined || (await open(tx, caller, body, { recipientIds, run, idempotencyKey, masked })), run }
  }

  return {
    async ask(caller, given, idempotencyKey) {
      const body = withStoredKind(given)
      const masked = await maskPrompt(given)
      return db.write(async (tx) => {
        const { question, run } = await findOrOpen(tx, caller, body, { idempotencyKey, masked })
        return viewQuestion(tx, caller, question, clock.now(), run)
      })
    },

    askSample: (caller) =>
      db.write(async (tx) => {
        const { language } = await readSettings(tx, caller.userId)
        const question = await open(tx, caller, withStoredKind(sampleQuestion(language)), {
          recipientIds: [caller.userId],
        })
        return viewQuestion(tx, caller, question, clock.now())
      }),
  }
}

/** The names in `to`, by their keys. */
function namedIn(to: Asked['to']): Map<string, string> {
  const names = [to ?? []].flat().map((name): [string, string] => [nameKey(name), name])
  return new Map(names.filter(([key]) => key))
}

/** The ids of the users and teams that a new question goes to: `to`, else the token's default team, else its user. */
async function chooseRecipients(tx: Tx, caller: TokenCaller, body: Asked): Promise<string[]> {
  const wanted = namedIn(body.to)
  if (body.kind !== 'question') {
    if (wanted.size === 0) return [caller.userId]
    const what = body.kind === 'permission' ? 'a permission question' : "a client's own question"
    throw new RelayError('invalid_request', `to: ${what} goes only to the token's user. Leave it out.`)
  }
  if (wanted.size === 0) {
    const { teamId, userId } = caller
    return [teamId && (await teamIdsOf(tx, userId)).includes(teamId) ? teamId : userId]
  }
  const candidates = await recipientsFor(tx, caller.userId)
  return [...wanted].map(([key, given]) => {
    const recipient = candidates.find((candidate) => candidate.key === key)
    if (recipient) return recipient.id
    const names = candidates.map(({ name, kind }) => (kind === 'team' ? `${name} (team)` : name)).join(', ')
    throw new RelayError(
      'unknown_recipient',
      `to: "${given}" is not a teammate or a team of ${caller.name}. Leave it out, or use one of: ${names}.`,
    )
  })
}

/** Refuses an Idempotency-Key that was used for another question, which would otherwise get that one's answer. */
async function requireSameQuestion(tx: Tx, caller: Caller, earlier: QuestionRow, body: Asked): Promise<void> {
  const { stored, sent } = await pairUploads(tx, caller, earlier.attachments, body.attachments)
  const to = [...namedIn(body.to).keys()]
  const askedTo = earlier.askedTo ?? ((await mayHaveBeenAskedOf(tx, earlier, to)) ? to : undefined)
  const first = askedTo && questionIdentity({ ...earlier, attachments: stored }, askedTo)
  if (first !== questionIdentity({ ...body, attachments: sent }, to)) throw keyReused('question')
}

/**
 * Questions stored by the first release have no `askedTo`, and named at most one recipient. That recipient may since
 * have left or been renamed, so this is false only if the stored recipients rule the name out.
 */
async function mayHaveBeenAskedOf(tx: Tx, { id, ownerId }: QuestionRow, [key, ...more]: string[]): Promise<boolean> {
  if (more.length > 0) return false
  const recipients = await findRecipients(tx, [id])
  const asked = recipients.find(({ reason }) => reason === 'asked')
  const named = (await recipientsFor(tx, ownerId)).find((candidate) => candidate.key === key)
  if (!named) return asked?.kind !== 'user' || nameKey(asked.name) === key
  if (asked) return asked.recipientId === named.id
  return named.id === ownerId || recipients.some(({ recipientId }) => recipientId === named.id)
}

/** No 0, 1, i, l or o, since people read a label out and search for it. */
const alphabet = '23456789abcdefghjkmnpqrstuvwxyz'

/** A short name for people, such as `my-project-7k3f`. It need not be unique, and grants nothing. */
function makeLabel(project: string | undefined): string {
  const words = project?.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? ['question']
  const slug = [...words.join('-')].slice(0, 32).join('').replace(/-$/, '')
  return `${slug}-${Array.from({ length: 4 }, () => alphabet[randomInt(alphabet.length)]).join('')}`
}

/** Its end is still enough for its asker to find the question in history. */
export const withoutProject = (label: string): string => `…${label.slice(label.lastIndexOf('-'))}`

const samples = {
  en: {
    title: 'A sample question',
    message:
      'The product list has grown to **12,000 rows** and loads slowly. How should I page it?\n\n' +
      'No agent is waiting on this one. Choose an option or write a line, then send.',
    options: [
      { label: 'By cursor', description: 'Fast at any depth, but no jumping to a page', recommended: true },
      { label: 'By page number', description: 'Familiar, and slower on later pages' },
    ],
  },
  'zh-CN': {
    title: '示例问题',
    message:
      '商品列表已经有 **12,000 行**，加载很慢。用哪种分页方式？\n\n这只是示例，没有智能体在等待。选一个选项或写一句话，然后发送。',
    options: [
      { label: '游标分页', description: '翻到多深都快，但不能跳页', recommended: true },
      { label: '页码分页', description: '大家熟悉，越往后越慢' },
    ],
  },
}

const sampleQuestion = (language: Settings['language']): NewQuestion => NewQuestion.parse(samples[language])
