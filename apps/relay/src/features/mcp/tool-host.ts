import { createHash } from 'node:crypto'
import { setMaxListeners } from 'node:events'
import { createClient, createMemoryStore, linkRun, type RunStore } from '@beckon/client'
import { limits } from '@beckon/contract'
import { callTool, type Host, type Outcome, type ToolRequest } from '@beckon/tools'
import { readDataUrl } from '@beckon/tools/images'
import type { Share } from '../../platform/in-flight.ts'
import type { Platform } from '../../platform/platform.ts'

type Agent = { tokenId: string; token: string; origin: string; waitSeconds: number | undefined; share: Share }

/** A run here holds no watch between calls. It counts as live for this long after one, so that it can be sent a note. */
const lingerSeconds = 2 * 3600
const outboxSeconds = 600
/** Longer than `outboxSeconds`. */
const idleMs = 15 * 60_000

type RecentRun = { store: RunStore; cancelled: Host['cancelled']; calls: number; idleSince: number }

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

  // This only covers the moments between a result and its receipt, so each replica may keep its own.
  const runs = new Map<string, RecentRun>()
  lifecycle.every('forget idle /mcp runs', idleMs, async () => {
    for (const [id, { calls, idleSince }] of runs)
      if (calls === 0 && idleSince < clock.monotonic() - idleMs) runs.delete(id)
  })

  return async ({ tokenId, token, origin, waitSeconds, share }, request) => {
    const client = request.client?.slice(0, limits.label) || undefined
    const id = createHash('sha256')
      .update(`${tokenId}:${client ?? ''}`)
      .digest('base64url')
    const entry = runs.get(id) ?? { store: createMemoryStore(), cancelled: new Set(), calls: 0, idleSince: 0 }
    runs.set(id, entry)
    const aliveSeconds = Math.min((waitSeconds ?? 0) + lingerSeconds, limits.questionLifeMaxSeconds)
    const transport = async (url: string, init: RequestInit): Promise<Response> =>
      http.fetch(new Request(url, init), { share, tokenId })

    entry.calls++
    try {
      const api = createClient({ url: origin, token, transport, clock: { ...clock, now: clock.monotonic } })
      const link = linkRun({ client: api, runId: id, store: entry.store, listensOnly: true })
      const host = {
        client: api,
        run: { id, client, aliveSeconds },
        link,
        cancelled: entry.cancelled,
        readImage: readInlineImage,
        waitSeconds,
        stopping: stopping.signal,
      }
      const { result, settle } = await callTool(host, request)
      return {
        result,
        settle(written) {
          settle(written)
          // What is not sent stays in the outbox, and the run's next question sends it first.
          link.flush({ retrySeconds: outboxSeconds, stopRetrying: stopping.signal }).catch(() => {})
        },
      }
    } finally {
      entry.calls--
      entry.idleSince = clock.monotonic()
    }
  }
}
