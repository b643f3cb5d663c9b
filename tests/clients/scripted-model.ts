import { once } from 'node:events'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'
import { onTestFinished } from 'vitest'

const sse = (events) => events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('')
const data = (events) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('')

/**
 * Each provider's stream for one step: `{say}`, or `{tool, args}` with `ours` if the tool is Beckon's, and `first` for
 * words before it. Claude Code's also takes `{together}`, a list of those.
 */
const providers = {
  '/v1/messages'(step, id) {
    const usage = { input_tokens: 1, output_tokens: 1 }
    const parts = [...(step.first ? [{ say: step.first }] : []), ...(step.together ?? [step])]
    const blocks = parts.flatMap(({ say, tool, args, ours }, index) => {
      const name = ours ? `mcp__beckon__${tool}` : tool
      const [block, delta] = tool
        ? [
            { type: 'tool_use', id: `toolu_${id}_${index}`, name, input: {} },
            { type: 'input_json_delta', partial_json: JSON.stringify(args) },
          ]
        : [
            { type: 'text', text: '' },
            { type: 'text_delta', text: say },
          ]
      return [
        { type: 'content_block_start', index, content_block: block },
        { type: 'content_block_delta', index, delta },
        { type: 'content_block_stop', index },
      ]
    })
    const message = { id: `msg_${id}`, type: 'message', role: 'assistant', model: 'scripted', content: [], usage }
    return sse([
      { type: 'message_start', message },
      ...blocks,
      { type: 'message_delta', delta: { stop_reason: step.tool || step.together ? 'tool_use' : 'end_turn' }, usage },
      { type: 'message_stop' },
    ])
  },

  '/v1/responses'({ first, say, tool, args, script, ours, namespace = ours && 'mcp__beckon' }, id) {
    const call = { call_id: `call_${id}`, name: tool, namespace }
    const message = (text) => ({
      type: 'message',
      role: 'assistant',
      id: `msg_${id}`,
      content: [{ type: 'output_text', text }],
    })
    const item = !tool
      ? message(say)
      : script
        ? { type: 'custom_tool_call', ...call, input: script }
        : { type: 'function_call', ...call, arguments: JSON.stringify(args) }
    const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 }
    return sse([
      { type: 'response.created', response: { id: `resp_${id}` } },
      ...[...(first ? [message(first)] : []), item].map((item) => ({ type: 'response.output_item.done', item })),
      { type: 'response.completed', response: { id: `resp_${id}`, usage } },
    ])
  },

  ':streamGenerateContent'({ first, say, tool, args, ours }) {
    const part = tool ? { functionCall: { name: ours ? `mcp_beckon_${tool}` : tool, args } } : { text: say }
    const chunk = (one, finishReason) => ({ candidates: [{ content: { role: 'model', parts: [one] }, finishReason }] })
    return data([...(first ? [chunk({ text: first }, undefined)] : []), chunk(part, 'STOP')])
  },

  '/v1/chat/completions'({ first, say, tool, args, ours }, id, request) {
    // Copilot CLI joins the names with a hyphen, and opencode with an underscore.
    const prefix = request.includes('"beckon-notify_user"') ? 'beckon-' : 'beckon_'
    const call = { name: ours ? prefix + tool : tool, arguments: JSON.stringify(args) }
    const delta = tool
      ? { tool_calls: [{ index: 0, id: `call_${id}`, type: 'function', function: call }] }
      : { content: say }
    const chunks = [
      ...(first ? [{ delta: { role: 'assistant', content: first } }] : []),
      { delta: { role: 'assistant', ...delta } },
      { delta: {}, finish_reason: tool ? 'tool_calls' : 'stop' },
    ]
    return `${data(chunks.map((choice) => ({ id: `chat_${id}`, choices: [{ index: 0, ...choice }] })))}data: [DONE]\n\n`
  },
}

/** A usage limit that resets at that time, as each provider tells it. */
export function usageLimit(resetsAt) {
  const seconds = resetsAt / 1000
  return {
    refuse: 'The usage limit has been reached',
    status: 429,
    error: { type: 'usage_limit_reached', code: undefined, resets_at: seconds },
    headers: {
      'retry-after-ms': resetsAt - Date.now(),
      'anthropic-ratelimit-unified-status': 'rejected',
      'anthropic-ratelimit-unified-representative-claim': 'five_hour',
      'anthropic-ratelimit-unified-reset': seconds,
      'x-codex-primary-used-percent': 100,
      'x-codex-primary-window-minutes': 300,
      'x-codex-primary-reset-at': seconds,
    },
  }
}

/**
 * A model on loopback that plays one step for each request that offers tools, and then says "Done."
 * `{refuse, status?, error?, headers?}` is an API error with that message, and is played again for a retry.
 * With `unfinished`, the reply stays open after what it has to `say`.
 * A step may be a function of that request's text. `turns` holds those requests' texts.
 */
export async function startModel(steps, harness = { onTestFinished }) {
  const turns = []
  const server = createServer(async (request, response) => {
    const body = await text(request)
    const path = request.url.split('?')[0]
    const provider = Object.entries(providers).find(([ending]) => path.endsWith(ending))?.[1]
    if (!provider) {
      const candidates = [{ content: { role: 'model', parts: [{ text: '{}' }] }, finishReason: 'STOP' }]
      response.setHeader('content-type', 'application/json')
      response.end(JSON.stringify({ totalTokens: 1, input_tokens: 1, candidates }))
      return
    }
    // A client also asks for titles and summaries, without tools. Codex offers them, but asks for a title as JSON.
    const isTurn = /"tools":\s*\[\s*\{/.test(body) && !body.includes('"codex_output_schema"')
    const planned = isTurn ? steps[turns.push(body) - 1] : undefined
    const step = typeof planned === 'function' ? await planned(body) : planned
    if (step?.refuse) {
      turns.pop()
      const error = { type: 'invalid_request_error', code: 400, message: step.refuse, ...step.error }
      const headers = { 'content-type': 'application/json', 'retry-after-ms': '200', ...step.headers }
      response.writeHead(step.status ?? 400, headers).end(JSON.stringify({ type: 'error', error }))
      return
    }
    response.setHeader('content-type', 'text/event-stream')
    const stream = provider(step ?? { say: 'Done.' }, turns.length, body)
    if (step?.unfinished) response.write(stream.slice(0, stream.indexOf('\n\n', stream.indexOf(step.say)) + 2))
    else response.end(stream)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  harness.onTestFinished(() => {
    server.close()
    server.closeAllConnections()
  })
  const { port } = server.address()
  return { port, url: `http://127.0.0.1:${port}`, turns }
}
