import type { ServerResponse } from 'node:http'
import { limits } from '@beckon/contract'
import { createToolServer, type ToolRequest } from '@beckon/tools/server'
import { type CallToolResult, createMcpHandler, ProtocolErrorCode } from '@modelcontextprotocol/server'
import type { Context } from 'hono'
import { z } from 'zod'
import type { Quotas } from '../../common/quotas.ts'
import type { TokenCaller } from '../../platform/caller.ts'
import { RelayError } from '../../platform/errors.ts'
import { shareOf } from '../../platform/in-flight.ts'
import type { Platform } from '../../platform/platform.ts'
import { parseInput, readJson } from '../../platform/request-input.ts'
import { requestOrigin } from '../../platform/request-origin.ts'
import { announceCancel, onCancel } from './cancels.ts'
import { clientOfSession, createSessionId, sessionHeader } from './session.ts'
import { createToolHost, imageSources } from './tool-host.ts'
import { coverMessage } from './weight.ts'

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

    coverMessage(shareOf(context), message)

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
