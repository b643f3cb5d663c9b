import { version } from '@beckon/contract/version'
import {
  type CallToolResult,
  CLIENT_INFO_META_KEY,
  type InputRequiredResult,
  ProtocolError,
  ProtocolErrorCode,
  type RequestId,
  Server,
  type ServerContext,
} from '@modelcontextprotocol/server'
import { instructions, listTools } from './definitions.ts'

export type ToolRequest = {
  id: RequestId
  name: string
  arguments: Record<string, unknown>
  /** The call's `_meta`, where a client may name its conversation. */
  meta: Record<string, unknown>
  /** The MCP client's name, if it gave one. */
  client: string | undefined
  /** Aborts when the client cancels the call or goes away. */
  signal: AbortSignal
  /** Absent unless the client asked for progress. */
  progress: ((message: string) => void) | undefined
}

type ToolServerOptions = {
  /** What `message_images` may hold. */
  images: string
  /** Arguments that both tools list here, beside their own. */
  moreArguments?: Record<string, { type: string; description: string }>
  /** Tools that a client's hooks call, and that a model is not shown. */
  unlisted?: string[]
  /** Whether the client's hooks report the end of each turn. */
  hasHooks?: boolean
  call(request: ToolRequest, context: ServerContext): Promise<CallToolResult | InputRequiredResult>
}

/**
 * The MCP face of the tools. It imports nothing that a call needs, so the shim can list them before it loads the rest.
 * It is built on the SDK's plain `Server`, which leaves arguments alone: we accept far more than we advertise.
 */
export function createToolServer({
  images,
  moreArguments,
  unlisted = [],
  hasHooks = false,
  call,
}: ToolServerOptions): Server {
  const server = new Server(
    { name: 'beckon', title: 'Beckon', version },
    { capabilities: { tools: {} }, instructions: instructions(hasHooks) },
  )
  const tools = listTools(images, hasHooks)
  for (const { inputSchema } of tools) inputSchema.properties = { ...inputSchema.properties, ...moreArguments }

  server.setRequestHandler('tools/list', () => ({ tools }))
  server.setRequestHandler('tools/call', ({ params }, context) => {
    const { mcpReq } = context
    if (!tools.some((tool) => tool.name === params.name) && !unlisted.includes(params.name)) {
      const names = tools.map((tool) => tool.name).join(' and ')
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no such tool. Beckon has ${names}.`)
    }
    // The current revision names the client in each request, and older ones once, at the start.
    const client: unknown = Object(mcpReq.envelope)[CLIENT_INFO_META_KEY]?.name ?? server.getClientVersion()?.name
    return call(
      {
        id: mcpReq.id,
        name: params.name,
        arguments: params.arguments ?? {},
        meta: mcpReq._meta ?? {},
        client: typeof client === 'string' ? client : undefined,
        signal: mcpReq.signal,
        progress: progressSender(mcpReq),
      },
      context,
    )
  })
  return server
}

function progressSender({ _meta, notify }: ServerContext['mcpReq']): ToolRequest['progress'] {
  const progressToken = _meta?.progressToken
  if (progressToken === undefined) return undefined
  let progress = 0
  return (message) => {
    // If the client is gone, the call's signal says so.
    notify({ method: 'notifications/progress', params: { progressToken, progress: ++progress, message } }).catch(
      () => {},
    )
  }
}
