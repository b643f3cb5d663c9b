import type { Addressee, Question } from '@beckon/contract'
import { isRestricted } from '@beckon/contract/votes'
import { type Act, recordAudit } from '../../common/audit.ts'
import { lockTeams, recipientsFor } from '../../common/visibility.ts'
import type { Row, Tx } from '../../db/index.ts'
import type { UserCaller } from '../../platform/caller.ts'
import { RelayError } from '../../platform/errors.ts'
import type { Platform } from '../../platform/platform.ts'
import { findRecipients, noClaim, type Questions, requireQuestion, viewQuestion } from '../questions/index.ts'
import { setClaim } from './claims.ts'
import { othersReachedBy, pickAddressee } from './cover.ts'
import type { Escalations } from './escalation.ts'
import { deleteEscalations, findCovers } from './escalation-store.ts'

type HandOver = {
  candidates(caller: UserCaller, id: string): Promise<Addressee[]>
  hand(caller: UserCaller, id: string, body: { to: string; comment?: string }, act: Act): Promise<Question>
}

/** Each is kept with its comment, and read with the question. */
const maxHandOvers = 50

export function createHandOver({ db, clock }: Platform, questions: Questions, escalations: Escalations): HandOver {
  return {
    candidates: (caller, id) =>
      db.read(async (tx) => {
        const candidates = await candidatesFor(tx, caller, await requireQuestion(tx, caller, id))
        const covers = await findCovers(
          tx,
          candidates.map((candidate) => candidate.id),
        )
        const away = covers.filter((cover) => cover.away).map((cover) => cover.userId)
        return candidates.map(({ id, name, kind }) => ({ name, kind, away: away.includes(id) }))
      }),

    hand: (caller, id, { to, comment }, act) =>
      db.write(async (tx) => {
        await lockTeams(tx)
        const question = await requireQuestion(tx, caller, id)
        if (question.kind !== 'question') {
          throw new RelayError(
            'invalid_request',
            "A permission or a client's own question stays with its agent's user. Answer it yourself.",
          )
        }
        if (isRestricted(question)) {
          throw new RelayError(
            'invalid_request',
            'Only those who were asked may decide this question, so it cannot be handed over.',
          )
        }
        const recipient = pickAddressee('to', to, await candidatesFor(tx, caller, question))
        if ((await findRecipients(tx, [id])).filter(({ reason }) => reason === 'handed').length >= maxHandOvers) {
          const message = `This question was handed over ${maxHandOvers} times, which is the limit. Answer or dismiss it.`
          throw new RelayError('limit_exceeded', message)
        }
        const released = await setClaim(tx, caller, id, noClaim, clock.now())
        if (question.claimedById) await questions.changed(tx, released)
        await deleteEscalations(tx, id)
        await questions.route(tx, id, {
          recipientId: recipient.id,
          reason: 'handed',
          by: caller.name,
          byId: caller.userId,
          comment: comment?.trim(),
        })
        const detail = `${question.label} → ${recipient.name}`
        await recordAudit(tx, { ...act, action: 'question.handed', user: question.owner, detail })
        await escalations.review(tx, id)
        return viewQuestion(tx, caller, { ...released, routed: true }, clock.now())
      }),
  }
}

/** The recipient must be a team or teammate of both the owner, whose question they will see, and the caller. */
async function candidatesFor(tx: Tx, caller: UserCaller, question: Row<'questions'>): Promise<Row<'names'>[]> {
  if (question.kind !== 'question' || isRestricted(question)) return []
  const ownerReaches = new Set((await recipientsFor(tx, question.ownerId)).map(({ id }) => id))
  return (await othersReachedBy(tx, caller.userId)).filter(({ id }) => ownerReaches.has(id))
}
