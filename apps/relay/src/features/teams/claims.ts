import { claimMinutes, type Question } from '@beckon/contract'
import { isRestricted } from '@beckon/contract/votes'
import { type Act, recordAudit } from '../../common/audit.ts'
import { lockTeams, type visibleTo } from '../../common/visibility.ts'
import type { Row, Tx } from '../../db/index.ts'
import type { UserCaller } from '../../platform/caller.ts'
import { RelayError } from '../../platform/errors.ts'
import type { Platform } from '../../platform/platform.ts'
import {
  announceQuestion,
  type Claim,
  noClaim,
  type Questions,
  releaseClaims,
  replaceClaim,
  requireQuestion,
  viewQuestion,
} from '../questions/index.ts'
import type { Escalations } from './escalation.ts'
import { hurryEscalations } from './escalation-store.ts'

type Claims = Record<'claim' | 'release', (caller: UserCaller, id: string, act: Act) => Promise<Question>>

export function createClaims({ db, clock }: Platform, questions: Questions, escalations: Escalations): Claims {
  function change(caller: UserCaller, id: string, claim: Claim, act: Act): Promise<Question> {
    return db.write(async (tx) => {
      await lockTeams(tx)
      const before = await requireQuestion(tx, caller, id)
      if (isRestricted(before)) {
        throw new RelayError(
          'invalid_request',
          'This question is for each of those who were asked, so it cannot be claimed.',
        )
      }
      const question = await setClaim(tx, caller, id, claim, clock.now())
      await questions.changed(tx, question)
      const held = before.claimedById === caller.userId && (before.claimedUntil ?? 0) > act.now
      // Typing renews a claim every few minutes, which is not worth an entry.
      if (held !== (claim !== noClaim)) {
        const action = held ? 'question.released' : 'question.claimed'
        await recordAudit(tx, { ...act, action, user: question.owner, detail: question.label })
      }
      const moved = claim === noClaim && (await escalations.review(tx, id))
      return viewQuestion(tx, caller, moved ? await requireQuestion(tx, caller, id) : question, clock.now())
    })
  }

  return {
    claim(caller, id, act) {
      const claimedUntil = act.now + claimMinutes * 60_000
      return change(caller, id, { claimedById: caller.userId, claimedBy: caller.name, claimedUntil }, act)
    },
    release: (caller, id, act) => change(caller, id, noClaim, act),
  }
}

/** Refuses if the question has closed, or someone else has claimed it. */
export async function setClaim(
  tx: Tx,
  caller: UserCaller,
  id: string,
  claim: Claim,
  now: number,
): Promise<Row<'questions'>> {
  const question = await replaceClaim(tx, { id, holderId: caller.userId, now }, claim)
  if (question) return question
  const { state, expiresAt, answeredBy, claimedBy } = await requireQuestion(tx, caller, id)
  if (state !== 'open' || expiresAt <= now) {
    const fate = answeredBy ? `was already answered by ${answeredBy}` : 'is no longer open'
    throw new RelayError('question_closed', `This question ${fate}, so nothing was changed.`)
  }
  throw new RelayError(
    'already_claimed',
    `${claimedBy ?? 'Someone else'} has claimed this question. You can still answer it, or wait for the claim to lapse.`,
  )
}

/** Releases the user's claims, but for those on questions that meet the condition. */
export async function dropClaims(tx: Tx, userId: string, except?: ReturnType<typeof visibleTo>): Promise<void> {
  for (const question of await releaseClaims(tx, userId, except)) {
    await announceQuestion(tx, question)
    await hurryEscalations(tx, question.id)
  }
}
