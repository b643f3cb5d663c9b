import type { z } from 'zod'
import type { Tx } from '../db/index.ts'
import { findUserByName, type UserRow } from '../features/accounts/index.ts'
import { OperatorError } from '../platform/operator-error.ts'

/** Holds what was typed to the contract's rule for it. `what` begins the refusal, as in "The name must not be blank". */
export function check<Value>(schema: z.ZodType<Value>, input: unknown, what: string): Value {
  const result = schema.safeParse(input)
  if (!result.success) throw new OperatorError(`${what} ${result.error.issues[0]?.message}.`)
  return result.data
}

export async function namedUser(tx: Tx, name: string): Promise<UserRow> {
  const user = await findUserByName(tx, name)
  if (!user) throw new OperatorError(`There is no user called "${name}". \`beckon-relay user list\` shows them.`)
  return user
}
