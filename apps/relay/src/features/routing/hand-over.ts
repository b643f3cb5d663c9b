import type { Addressee, Question } from '@beckon/contract'
import type { Row, Tx } from '../../db/index.ts'
import type { UserCaller } from '../../platform/caller.ts'
import { RelayError } from '../../platform/errors.ts'
import type { Platform } from '../../platform/platform.ts'
import { noClaim, type Questions, requireQuestion, viewQuestion } from '../questions/index.ts'
import { lockTeams } from '../teams/index.ts'
import { recipientsFor } from '../visibility/index.ts'
import { othersReachedBy, pickAddressee } from './addressees.ts'
import { setClaim } from './claims.ts'
import { awayUserIds, deleteEscalations } from './escalation-store.ts'

export type HandOver = {
  candidates(caller: UserCaller, id: string): Promise<Addressee[]>
  hand(caller: UserCaller, id: string, body: { to: string; comment?: string }): Promise<Question>
}

export function createHandOver({ db, clock }: Platform, questions: Questions): HandOver {
  return {
    candidates: (caller, id) =>
      db.read(async (tx) => {
        const candidates = await candidatesFor(tx, caller, await requireQuestion(tx, caller, id))
        const away = await awayUserIds(
          tx,
          candidates.map((candidate) => candidate.id),
        )
        return candidates.map(({ id, name, kind }) => ({ name, kind, away: away.includes(id) }))
      }),

    hand: (caller, id, { to, comment }) =>
      db.write(async (tx) => {
        await lockTeams(tx)
        const question = await requireQuestion(tx, caller, id)
        if (question.kind === 'permission') {
          throw new RelayError(
            'invalid_request',
            "A permission question stays with its agent's user. Answer it yourself.",
          )
        }
        const recipientId = pickAddressee('to', to, await candidatesFor(tx, caller, question)).id
        const released = await setClaim(tx, caller, id, noClaim, clock.now())
        if (question.claimedById) await questions.changed(tx, released)
        await deleteEscalations(tx, { questionId: id })
        const routing = { recipientId, reason: 'handed', by: caller.name, comment: comment?.trim() } as const
        return viewQuestion(tx, caller, (await questions.route(tx, id, routing)) ?? released, clock.now())
      }),
  }
}

/** Both must know the new recipient: the owner, whose question it shows, and the caller, who is told the names. */
async function candidatesFor(tx: Tx, caller: UserCaller, question: Row<'questions'>): Promise<Row<'names'>[]> {
  if (question.kind === 'permission') return []
  const ownerReaches = new Set((await recipientsFor(tx, question.ownerId)).map(({ id }) => id))
  return (await othersReachedBy(tx, caller.userId)).filter(({ id }) => ownerReaches.has(id))
}
