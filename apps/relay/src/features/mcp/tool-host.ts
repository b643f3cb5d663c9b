import { createHash } from 'node:crypto'
import { setMaxListeners } from 'node:events'
import { createClient } from '@beckon/client'
import { limits } from '@beckon/contract'
import { callTool, createLedger, type Ledger, type Outcome, type ToolRequest } from '@beckon/tools'
import { readDataUrl } from '@beckon/tools/images'
import type { Share } from '../../platform/in-flight.ts'
import type { Platform } from '../../platform/platform.ts'

export type Agent = { tokenId: string; token: string; origin: string; waitSeconds: number | undefined; share: Share }

/** A run here sends no heartbeats. It counts as live for this long after a call, so that it can still be sent a note. */
const lingerSeconds = 2 * 3600
/** Longer than a ledger tries to send its reports. */
const ledgerMs = 15 * 60_000

export const imageSources = 'data: URLs only'

async function readInlineImage(source: string): Promise<Uint8Array> {
  if (/^data:/i.test(source)) return readDataUrl(source)
  throw new Error('this connection reads no paths and fetches no URLs, so send the image as a data: URL')
}

/** Serves tool calls through the relay's own API, in this process, with just the rights of the agent's token. */
export function createToolHost({
  http,
  clock,
  lifecycle,
}: Platform): (agent: Agent, request: ToolRequest) => Promise<Outcome> {
  const stopping = new AbortController()
  setMaxListeners(0, stopping.signal)
  lifecycle.onStop(() => stopping.abort())
  if (lifecycle.stopping) stopping.abort()

  // A ledger only covers the moments between a result and its report, so each replica may keep its own.
  const ledgers = new Map<string, { ledger: Ledger; calls: number; idleSince: number }>()
  lifecycle.every('forget idle /mcp runs', ledgerMs, async () => {
    for (const [id, { calls, idleSince }] of ledgers)
      if (calls === 0 && idleSince < clock.monotonic() - ledgerMs) ledgers.delete(id)
  })

  return async ({ tokenId, token, origin, waitSeconds, share }, request) => {
    const client = request.client?.slice(0, limits.label) || undefined
    const id = createHash('sha256')
      .update(`${tokenId}:${client ?? ''}`)
      .digest('base64url')
    const entry = ledgers.get(id) ?? { ledger: createLedger(stopping.signal), calls: 0, idleSince: 0 }
    ledgers.set(id, entry)
    const aliveSeconds = Math.min((waitSeconds ?? 0) + lingerSeconds, limits.questionLifeMaxSeconds)
    const transport = async (url: string, init: RequestInit): Promise<Response> =>
      http.fetch(new Request(url, init), { share, tokenId })

    entry.calls++
    try {
      const host = {
        client: createClient({ url: origin, token, transport, clock: { ...clock, now: clock.monotonic } }),
        run: { id, client, aliveSeconds },
        ledger: entry.ledger,
        readImage: readInlineImage,
        waitSeconds,
        stopping: stopping.signal,
      }
      return await callTool(host, request)
    } finally {
      entry.calls--
      entry.idleSince = clock.monotonic()
    }
  }
}
