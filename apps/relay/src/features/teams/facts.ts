import { recipientsFor } from '../../common/visibility-store.ts'
import type { Tx } from '../../db/index.ts'
import { addresseesOf, findRecipients, type QuestionHead } from '../questions/index.ts'
import { findCovers, findEscalations } from './escalation-store.ts'
import type { Facts } from './outlook.ts'

export async function readFacts(tx: Tx, question: QuestionHead): Promise<Facts> {
  const trail = await findRecipients(tx, [question.id])
  const covers = await findCovers(tx, addresseesOf(question.ownerId, trail))
  if (covers.length === 0) return { question, trail, covers, reach: new Set(), escalatedFrom: [] }
  const reach = new Set((await recipientsFor(tx, question.ownerId)).map(({ id }) => id))
  const fired = (await findEscalations(tx, question.id)).filter((row) => row.fired || row.dueAt === null)
  return { question, trail, covers, reach, escalatedFrom: fired.map(({ userId }) => userId) }
}
