import type { AuditEntry } from '@beckon/contract'
import type { Context } from 'hono'
import type { AppDeps } from '../../platform/platform.ts'
import { clientAddress } from '../../platform/request-origin.ts'

/** Who acts, and from where. Both are null for an admin command. */
export type Actor = Pick<AuditEntry, 'actor' | 'address'>

export const commandLine: Actor = { actor: null, address: null }

/** Who makes a change, and when. */
export type Act = Actor & { now: number }

export function actOf(
  context: Context,
  { config, clock }: Pick<AppDeps, 'config' | 'clock'>,
  caller?: { name: string },
): Act {
  return { actor: caller?.name ?? null, address: clientAddress(context, config), now: clock.now() }
}
