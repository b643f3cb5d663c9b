import type { Act } from '../../common/audit.ts'
import type { Tx } from '../../db/index.ts'
import { deleteCodes, signOutEverywhere, updateUser } from '../accounts/index.ts'
import type { Questions } from '../questions/index.ts'
import { lapseRuns } from '../runs/index.ts'
import { memberAbilityChanged, type Reviews } from '../teams/index.ts'

export type Aftermath = { questions: Questions; reviews: Reviews }

export async function setDisabled(tx: Tx, userId: string, disabled: boolean, act: Act): Promise<void> {
  await updateUser(tx, userId, { disabledAt: disabled ? act.now : null })
  if (disabled) {
    await signOutEverywhere(tx, userId, { now: act.now })
    await deleteCodes(tx, { kind: 'invitation', userId })
    await lapseRuns(tx, { userId, now: act.now })
  }
  await memberAbilityChanged(tx, userId, act)
}

/** Withdraws and returns the questions that `setDisabled` left. Jobs do the same, so a crash here loses nothing. */
export async function settleQuestions({ questions, reviews }: Aftermath): Promise<void> {
  await questions.withdrawOrphans()
  await reviews.reviewDue()
}
