import { recipientsFor, teamIdsOf } from '../../common/visibility-store.ts'
import type { Tx } from '../../db/index.ts'
import type { TokenCaller } from '../../platform/caller.ts'
import { RelayError } from '../../platform/errors.ts'
import { nameKey } from '../accounts/index.ts'
import type { Asked } from './kind.ts'

/** The names in `to`, by their keys. */
export function namedIn(to: Asked['to']): Map<string, string> {
  const names = [to ?? []].flat().map((name): [string, string] => [nameKey(name), name])
  return new Map(names.filter(([key]) => key))
}

/** The ids of the users and teams that a new question goes to: `to`, else the token's default team, else its user. */
export async function chooseRecipients(tx: Tx, caller: TokenCaller, body: Asked): Promise<string[]> {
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
