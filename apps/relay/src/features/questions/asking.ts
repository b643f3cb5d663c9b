import { limits, type NewQuestion, type Question } from '@beckon/contract'
import { contentOf, questionSizeTexts } from '@beckon/contract/content'
import { type Quotas, rowBytes } from '../../common/quotas.ts'
import { readSettings } from '../../common/settings-store.ts'
import type { Row, Tx } from '../../db/index.ts'
import type { TokenCaller, UserCaller } from '../../platform/caller.ts'
import { newId } from '../../platform/ids.ts'
import type { Platform } from '../../platform/platform.ts'
import { holdAttachments, requireOwnUploads } from '../attachments/index.ts'
import type { Runs } from '../runs/index.ts'
import { chooseRecipients, namedIn } from './addressing.ts'
import { type Calls, callColumns } from './calls.ts'
import type { Changes } from './changes.ts'
import { likenessOf } from './earlier.ts'
import { type Asked, withStoredKind } from './kind.ts'
import { makeLabel } from './label.ts'
import { maskPrompt } from './prompt-input.ts'
import { requireSameQuestion } from './retries.ts'
import { sampleQuestion } from './sample.ts'
import { findQuestionByKey, insertQuestion, type QuestionRow } from './store.ts'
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
      conversation: body.conversation ?? null,
      approvals: body.approvals ?? null,
      excludeOwner: body.excludeOwner ?? false,
      likeness: null,
      masked,
      createdAt: now,
      expiresAt: now + Math.ceil((body.lifeSeconds ?? limits.questionLifeSeconds) * 1000),
      bytes: rowBytes(...questionSizeTexts(body), body.placeholder, run && JSON.stringify(run.context)),
      ...contentOf(body, shared ? uploads.map((one) => ({ ...one, shared: shared.includes(one.id) })) : uploads),
      ...callColumns(run, body.call, now),
      ...untouched,
    }
    question.likeness = likenessOf(question)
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

const untouched = {
  inputErased: null,
  seenAt: null,
  closedAt: null,
  receivedAt: null,
  passedOnAt: null,
  claimedById: null,
  claimedBy: null,
  claimedUntil: null,
  votes: null,
  answerKind: null,
  answeredById: null,
  answeredBy: null,
  answerKey: null,
  answerChoices: null,
  answerAttachments: null,
  answerText: null,
  answerComments: null,
  answerValues: null,
  answerSecrets: null,
}
