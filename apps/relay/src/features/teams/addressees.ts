import { recipientsFor } from '../../common/visibility-store.ts'
import type { Row, Tx } from '../../db/index.ts'
import { RelayError } from '../../platform/errors.ts'
import { nameKey } from '../accounts/index.ts'

/** The user's teams and teammates. */
export async function othersReachedBy(tx: Tx, userId: string): Promise<Row<'names'>[]> {
  return (await recipientsFor(tx, userId)).filter(({ id }) => id !== userId)
}

/** The refusal is the same for a stranger's name as for one that nobody has. */
export function pickAddressee(field: string, name: string, candidates: Row<'names'>[]): Row<'names'> {
  const found = candidates.find(({ key }) => key === nameKey(name))
  if (found) return found
  const names = candidates.map(({ name, kind }) => (kind === 'team' ? `${name} (team)` : name)).join(', ')
  const fix = names ? `Use one of: ${names}` : 'Join a team first'
  throw new RelayError('unknown_recipient', `${field}: "${name}" is not a teammate or a team to send it to. ${fix}.`)
}
