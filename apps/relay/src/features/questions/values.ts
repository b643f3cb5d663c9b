import type { Field, Value } from '@beckon/contract'
import { isGiven, orderedChoices } from '@beckon/contract/content'
import type { Caller } from '../../platform/caller.ts'
import type { QuestionRow } from './store.ts'

type StoredValues = Pick<QuestionRow, 'answerValues' | 'answerSecrets'>

/** A sealed value is kept in a column of its own, which is erased, and which no search or export reads. */
export function splitValues(fields: Field[] | null, given: Value[] = []): StoredValues {
  if (!fields?.length) return { answerValues: null, answerSecrets: null }
  const secrets = fields.map(
    ({ kind }, index) => (kind === 'secret' && isGiven(given[index]) && given[index]?.text) || null,
  )
  const answerValues = secrets.map((secret, index): Value => {
    const { choices, text } = given[index] ?? {}
    return secret ? { sealed: true } : { choices: choices && orderedChoices(choices), text }
  })
  return { answerValues, answerSecrets: secrets.some(Boolean) ? secrets : null }
}

/** Only the token that asked is given what is sealed. */
export function valuesFor(caller: Caller | undefined, row: QuestionRow): Value[] | undefined {
  const secrets = caller?.kind === 'token' && caller.tokenId === row.tokenId ? row.answerSecrets : null
  return row.answerValues?.map((value, index) => (secrets?.[index] ? { ...value, text: secrets[index] } : value))
}
