import type { ServerResponse } from 'node:http'
import { inFlightBytes, limits } from '@beckon/contract'
import type { Context } from 'hono'
import type { RelayConfig } from '../config/index.ts'
import type { Caller } from './caller.ts'
import { describeBytes, RelayError } from './errors.ts'
import { clientAddress } from './request-origin.ts'

/** The memory that one request has reserved, until its reply has been sent or its connection is gone. */
export type Share = {
  readonly bytes: number
  /** Raises the share to at least `bytes`, or throws a 429 if there is no room for that. */
  reserve(bytes: number): void
}

/** Gives a request its share, which `shareOf` then finds. */
type OpenShare = (context: Context, caller: Caller | undefined) => void

type Account = { id: string; limit: number; holder: string }

export const shareOf = (context: Context): Share => context.get('share')

/** Bounds the memory that bodies and replies hold, however many there are and however slowly they move. */
export function createInFlight(config: RelayConfig, stallMs = limits.stallSeconds * 1000): OpenShare {
  const held = new Map<string, number>()

  function accountsOf(context: Context, caller: Caller | undefined): Account[] {
    // Agents cannot take the last of the room, so that people can still read and answer.
    const extra = caller && caller.kind !== 'token' ? inFlightBytes.reservedForPeople : 0
    const relay = { id: 'relay', limit: inFlightBytes.relay + extra, holder: 'The relay' }
    if (!caller) {
      const strangers = { id: 'strangers', limit: inFlightBytes.strangers, holder: 'The relay' }
      const address = { id: clientAddress(context, config), limit: inFlightBytes.address, holder: 'This address' }
      return config.quotas ? [address, strangers, relay] : [strangers, relay]
    }
    if (!config.quotas) return [relay]
    const user = { id: caller.userId, limit: inFlightBytes.user + extra, holder: 'This user' }
    if (caller.kind !== 'token') return [user, relay]
    return [{ id: caller.tokenId, limit: inFlightBytes.token, holder: 'This token' }, user, relay]
  }

  function count(accounts: Account[], change: number): void {
    for (const { id } of accounts) {
      const bytes = (held.get(id) ?? 0) + change
      if (bytes > 0) held.set(id, bytes)
      else held.delete(id)
    }
  }

  class RequestShare implements Share {
    bytes = 0
    readonly #context: Context
    readonly #caller: Caller | undefined

    constructor(context: Context, caller: Caller | undefined) {
      this.#context = context
      this.#caller = caller
    }

    reserve(bytes: number): void {
      const outgoing: ServerResponse | undefined = this.#context.env?.outgoing
      if (bytes <= Math.max(this.bytes, inFlightBytes.uncounted) || !outgoing || outgoing.destroyed) return
      const accounts = accountsOf(this.#context, this.#caller)
      const more = bytes - this.bytes
      const full = accounts.find(({ id, limit }) => (held.get(id) ?? 0) + more > limit)
      if (full) {
        const message = `${full.holder} is at the limit of ${describeBytes(full.limit)} in flight. Try again when other large requests have ended.`
        throw new RelayError('rate_limited', message, { retryAfterSeconds: 1 })
      }
      if (this.bytes === 0) {
        outgoing.once('close', () => count(accounts, -this.bytes))
        // A quiet connection is only a held request, unless bytes wait to be sent: then its caller has stopped reading.
        outgoing.setTimeout(stallMs, () => outgoing.socket?.writableLength && outgoing.destroy())
      }
      count(accounts, more)
      this.bytes = bytes
    }
  }

  // What `/mcp` asks of the API in this process counts towards the call that it serves.
  return (context, caller) => context.set('share', context.env?.share ?? new RequestShare(context, caller))
}
