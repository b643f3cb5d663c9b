import { Name } from '@beckon/contract'
import { eq } from 'drizzle-orm'
import type { Row, Tx } from '../../db/index.ts'
import { RelayError } from '../../platform/errors.ts'
import { newId } from '../../platform/ids.ts'

/** Names match whatever their case, Unicode form or surrounding spaces. Upper case comes first to fold ß and ς. */
export function nameKey(name: string): string {
  return name.normalize('NFKC').trim().toUpperCase().toLowerCase()
}

/** Takes a name for a new user or team, and gives its id. */
export async function claimName(
  { orm, tables: { names } }: Tx,
  wanted: { name: string; kind: 'user' | 'team'; now: number },
): Promise<string> {
  const { data: name, error } = Name.safeParse(wanted.name)
  if (error) throw new RelayError('invalid_request', `The name ${error.issues[0]?.message}. Choose another.`)
  const values = { id: newId(wanted.now), key: nameKey(name), name, kind: wanted.kind }
  const [row] = await orm.insert(names).values(values).onConflictDoNothing().returning()
  if (!row) throw new RelayError('name_taken', `A user or team is already called "${name}". Choose another name.`)
  return row.id
}

export async function findName({ orm, tables: { names } }: Tx, name: string): Promise<Row<'names'> | undefined> {
  const [row] = await orm
    .select()
    .from(names)
    .where(eq(names.key, nameKey(name)))
  return row
}
