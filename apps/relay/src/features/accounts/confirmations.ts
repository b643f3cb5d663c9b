// A confirmation is a code that stands for one use of a passkey, in one browser, for one purpose.
import type { Tx } from '../../db/index.ts'
import type { LinkCaller, UserCaller } from '../../platform/caller.ts'
import { spendCode } from './codes-store.ts'
import type { UserRow } from './users-store.ts'

/** Either requirement also guards whatever could lift it or get round it. */
export const requiresPasskey = (user: UserRow): boolean => Boolean(user.passkeyToSignIn || user.passkeyToApprove)

/** Tells whether it was good. Throw if not, which also gives back a code that was meant for something else. */
export async function spendConfirmation(
  tx: Tx,
  caller: UserCaller | LinkCaller,
  { code, purpose, now }: { code: string | undefined; purpose: string; now: number },
): Promise<boolean> {
  if (!code || caller.kind !== 'user') return false
  const spent = await spendCode(tx, { kind: 'confirmation', code, now })
  return spent?.sessionId === caller.sessionId && spent.label === purpose
}
