import { claimMinutes, type Question } from '@beckon/contract'
import type { Row, Tx } from '../../db/index.ts'
import type { UserCaller } from '../../platform/caller.ts'
import { RelayError } from '../../platform/errors.ts'
import type { Platform } from '../../platform/platform.ts'
import { type Claim, noClaim, type Questions, replaceClaim, requireQuestion, viewQuestion } from '../questions/index.ts'

export type Claims = Record<'claim' | 'release', (caller: UserCaller, id: string) => Promise<Question>>

export function createClaims({ db, clock }: Platform, questions: Questions): Claims {
  function change(caller: UserCaller, id: string, claim: Claim): Promise<Question> {
    return db.write(async (tx) => {
      await requireQuestion(tx, caller, id)
      const question = await setClaim(tx, caller, id, claim, clock.now())
      await questions.changed(tx, question)
      return viewQuestion(tx, caller, question, clock.now())
    })
  }

  return {
    claim: (caller, id) =>
      change(caller, id, {
        claimedById: caller.userId,
        claimedBy: caller.name,
        claimedUntil: clock.now() + claimMinutes * 60_000,
      }),
    release: (caller, id) => change(caller, id, noClaim),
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
