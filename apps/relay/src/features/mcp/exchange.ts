import { createHash, randomUUID } from 'node:crypto'
import type { ServerResponse } from 'node:http'
import { inFlightBytes, limits } from '@beckon/contract'
import { createToolServer, type ToolRequest } from '@beckon/tools/server'
import { type CallToolResult, createMcpHandler, ProtocolErrorCode } from '@modelcontextprotocol/server'
import type { Context } from 'hono'
import * as z from 'zod'
import type { Quotas } from '../../common/quotas.ts'
import type { Database } from '../../db/index.ts'
import type { TokenCaller } from '../../platform/caller.ts'
import { describeBytes, RelayError } from '../../platform/errors.ts'
import { type Share, shareOf } from '../../platform/in-flight.ts'
import type { Platform } from '../../platform/platform.ts'
import { parseInput, readJson } from '../../platform/request-input.ts'
import { requestOrigin } from '../../platform/request-origin.ts'
import { createToolHost, imageSources } from './tool-host.ts'

/** Serves one HTTP request to `/mcp`. Nothing is kept for the next, which another replica may get. */
export type Exchange = (context: Context, caller: TokenCaller) => Promise<Response>

const Query = z.object({ wait: z.coerce.number().positive().max(limits.questionLifeMaxSeconds).optional() })
const Initialize = z.object({
  method: z.literal('initialize'),
  params: z.object({ clientInfo: z.object({ name: z.string() }) }),
})
const Cancel = z.object({
  method: z.literal('notifications/cancelled'),
  params: z.object({ requestId: z.union([z.string(), z.number()]) }),
})

export function createExchange(platform: Platform, quotas: Quotas): Exchange {
  const { db, clock, config, log, lifecycle } = platform
  const callAs = createToolHost(platform)

  return async (context, caller) => {
    const { req } = context
    if (req.method !== 'POST') {
      return context.json(protocolError(-32000, 'Send MCP messages to this URL with POST.'), 405, { Allow: 'POST' })
    }
    // `Query` is the schema that parsed it.
    const { wait } = parseInput(Query, req.query()) as z.infer<typeof Query>
    let message: unknown
    try {
      message = await readJson(context, clock, limits.questionBodyBytes)
    } catch (error) {
      if (!(error instanceof RelayError) || error.code !== 'invalid_json') throw error
      return context.json(protocolError(ProtocolErrorCode.ParseError, error.message), 400)
    }

    reserveForMessage(shareOf(context), message)

    const { tokenId } = caller
    const sessionId = req.header(sessionHeader)
    const cancel = Cancel.safeParse(message).data
    if (cancel && sessionId) await announceCancel(db, { tokenId, sessionId, requestId: cancel.params.requestId })

    const outgoing: ServerResponse = context.env.outgoing
    const ended = new AbortController()
    const cleanUps = [quotas.hold(caller)]
    const closed = new Promise<void>((resolve) => (outgoing.destroyed ? resolve() : outgoing.once('close', resolve)))
    const written = closed.then(() => {
      const whole = outgoing.writableFinished && !ended.signal.aborted
      ended.abort()
      for (const cleanUp of cleanUps) cleanUp()
      return whole
    })

    async function call(request: ToolRequest): Promise<CallToolResult> {
      const token = req.header('authorization')?.replace(/^Bearer\s*/i, '') ?? ''
      const agent = {
        tokenId,
        token,
        origin: requestOrigin(context, config),
        waitSeconds: wait,
        share: shareOf(context),
      }
      const stopListening = sessionId
        ? onCancel(db, { tokenId, sessionId, requestId: request.id }, () => ended.abort())
        : undefined
      const { signal } = ended
      const { result, settle } = await callAs(agent, {
        ...request,
        signal,
        client: request.client ?? clientOfSession(sessionId),
      })
      stopListening?.()
      if (signal.aborted) settle(false)
      else void written.then(settle)
      return result
    }

    // A stream's keep-alives carry a long wait through proxies that cut a silent request.
    const handler = createMcpHandler(() => createToolServer({ images: imageSources, call }), {
      responseMode: Object(message).method === 'tools/call' ? 'sse' : 'auto',
      onerror: (err) => log.debug({ err }, 'refused a message on /mcp'),
    })
    // A call ends by itself when the relay stops, with a check-in. A stream that only listens would never end.
    if (Object(message).method === 'subscriptions/listen') cleanUps.push(lifecycle.onStop(handler.close))

    const request = new Request(req.url, { method: 'POST', headers: req.header(), signal: ended.signal })
    const response = await handler.fetch(request, { parsedBody: message })
    const client = Initialize.safeParse(message).data?.params.clientInfo.name
    if (client !== undefined && response.ok) response.headers.set(sessionHeader, createSessionId(client))
    return response
  }
}

function protocolError(code: number, message: string): object {
  return { jsonrpc: '2.0', id: null, error: { code, message } }
}

// Before revision 2026-07-28 a client names itself only in `initialize`. The session id carries that name back to us,
// so that no replica has to remember it.

const sessionHeader = 'mcp-session-id'

function createSessionId(client: string): string {
  return `${randomUUID()}.${Buffer.from(client.slice(0, limits.label)).toString('base64url')}`
}

function clientOfSession(sessionId: string | undefined): string | undefined {
  return Buffer.from(sessionId?.split('.')[1] ?? '', 'base64url').toString() || undefined
}

/** One call of one client. */
type CallKey = { tokenId: string; sessionId: string; requestId: unknown }

// Before revision 2026-07-28 a client cancels with a request of its own, which any replica may get, and leaves the
// call's stream open. Unheard, the cancelled call would take the answer, which would then count as received.

function announceCancel(db: Database, key: CallKey): Promise<void> {
  return db.write(async (tx) => tx.wake(topicOf(key), 'cancelled'))
}

/** Returns the function that stops listening. */
function onCancel(db: Database, key: CallKey, callback: () => void): () => void {
  return db.wakeups.subscribe(topicOf(key), (payload) => {
    if (payload === 'cancelled') callback()
  })
}

function topicOf({ tokenId, sessionId, requestId }: CallKey): string {
  return `mcp:${createHash('sha256')
    .update(JSON.stringify([tokenId, sessionId, requestId]))
    .digest('base64url')}`
}

/** A call keeps its whole message while it waits, and as text that can take four times the bytes that were sent. */
function reserveForMessage(share: Share, message: unknown): void {
  let bytes = 0
  const values = [message]
  for (const value of values) {
    if (typeof value === 'string') bytes += memoryOf(value)
    else if (Array.isArray(value)) values.push(...value)
    else if (typeof value === 'object' && value !== null) values.push(...Object.entries(value).flat())
  }
  if (bytes > inFlightBytes.token) {
    const limit = describeBytes(inFlightBytes.token)
    const fix = 'Send less, with images in base64 and lists as arrays.'
    throw new RelayError('limit_exceeded', `The message's text takes more than the limit of ${limit} of memory. ${fix}`)
  }
  share.reserve(bytes)
}

/** One character beyond Latin-1 doubles a string, and a list in a string is kept twice: as it came, and as it is read. */
function memoryOf(text: string): number {
  const width = /[\u0100-\uffff]/.test(text) ? 2 : 1
  if (!/^\s*[[{]/.test(text)) return text.length * width
  return text.length * (width + (text.includes('\\u') ? 2 : width))
}
