import type { NewQuestion } from '@beckon/contract'
import type { Tx } from '../../db/index.ts'
import type { TokenCaller } from '../../platform/caller.ts'
import { RelayError } from '../../platform/errors.ts'
import { nameKey } from '../users/index.ts'
import { recipientsFor, teamIdsOf } from '../visibility/index.ts'

/** The id of the user or team that a new question goes to: `to`, else the token's default team, else its user. */
export async function chooseRecipient(
  tx: Tx,
  caller: TokenCaller,
  { to, kind }: Pick<NewQuestion, 'to' | 'kind'>,
): Promise<string> {
  const wanted = nameKey(to ?? '')
  if (kind === 'permission') {
    if (!wanted) return caller.userId
    throw new RelayError('invalid_request', "to: a permission question goes only to the token's user. Leave it out.")
  }
  if (!wanted) {
    const { teamId, userId } = caller
    return teamId && (await teamIdsOf(tx, userId)).includes(teamId) ? teamId : userId
  }
  const candidates = await recipientsFor(tx, caller.userId)
  const recipient = candidates.find((candidate) => candidate.key === wanted)
  if (recipient) return recipient.id
  const names = candidates.map(({ name, kind }) => (kind === 'team' ? `${name} (team)` : name)).join(', ')
  throw new RelayError(
    'unknown_recipient',
    `to: "${to}" is not a teammate or a team of ${caller.name}. Leave it out, or use one of: ${names}.`,
  )
}
