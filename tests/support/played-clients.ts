// Plays each client's part towards the built hook or plugin, with the events that the real one sends.
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { onTestFinished } from 'vitest'
import { runCli } from './cli.ts'
import { cliProgram } from './relay-process.ts'

/** Gemini CLI takes every tool for a subagent's until this one has ended. To the others it is just a tool. */
export const subagentTool = 'invoke_agent'

/**
 * By the client's name. `beforeTool` gives the reason if the tool is denied, `afterTool` and `subagentStep` the text for
 * the model, and `permission` the decision. A client whose hooks cannot decide a permission has no `permission`.
 */
export const playedClients = {
  'claude-code': (env) => playClaudeFormat('claude-code', env, 'PostToolBatch'),
  codex: (env) => playClaudeFormat('codex', env, 'PostToolUse', ofCodexExec(env)),
  gemini: playGemini,
  opencode: playOpencode,
  copilot: playCopilot,
}

/** What marks an event as one of `codex exec`, which has no dialog and so always leaves a prompt to its hook. */
export function ofCodexExec({ HOME }) {
  const transcript_path = join(HOME, 'rollout.jsonl')
  writeFileSync(transcript_path, JSON.stringify({ type: 'session_meta', payload: { originator: 'codex_exec' } }))
  return { transcript_path }
}

function hookOf(client, env, common = {}) {
  return async (hook_event_name, fields = {}) => {
    const input = JSON.stringify({ hook_event_name, session_id: 'one', cwd: env.HOME, ...common, ...fields })
    const { status, stdout, stderr } = await runCli(['hook', client], { env, input })
    if (status !== 0 || stderr) throw new Error(`The hook exited ${status}: ${stderr}`)
    return stdout ? JSON.parse(stdout) : {}
  }
}

const bash = (command) => ({ tool_name: 'bash', tool_input: { command } })
const contextOf = ({ hookSpecificOutput }) => hookSpecificOutput?.additionalContext

function playClaudeFormat(client, env, afterTool, common = {}) {
  const hook = hookOf(client, env, common)
  return {
    prompt: (prompt) => hook('UserPromptSubmit', { prompt }),
    async beforeTool(command) {
      const { hookSpecificOutput: output } = await hook('PreToolUse', bash(command))
      if (output && output.permissionDecision !== 'deny') throw new Error('Only a person may allow a tool.')
      return output?.permissionDecisionReason
    },
    afterTool: () => hook(afterTool).then(contextOf),
    subagentStep: () => hook(afterTool, { agent_id: 'helper' }).then(contextOf),
    endTurn: (words) => hook('Stop', { last_assistant_message: words }),
    permission: async (command) => (await hook('PermissionRequest', bash(command))).hookSpecificOutput?.decision,
  }
}

function playGemini(env) {
  const hook = hookOf('gemini', env)
  const afterTool = (tool_name = 'bash') => hook('AfterTool', { tool_name }).then(contextOf)
  return {
    prompt: (prompt) => hook('BeforeAgent', { prompt }),
    async beforeTool(command) {
      const output = await hook('BeforeTool', bash(command))
      if (output.continue === false) return output.stopReason
      return output.decision === 'deny' ? output.reason : undefined
    },
    afterTool,
    subagentStep: () => hook('BeforeTool', { tool_name: subagentTool }).then(() => afterTool()),
    endTurn: (words) => hook('AfterAgent', { prompt_response: words }),
  }
}

function playCopilot(variables) {
  const env = { ...variables, COPILOT_CLI: '1' }
  const log = join(env.HOME, '.copilot/session-state/one/events.jsonl')
  mkdirSync(dirname(log), { recursive: true })
  /** Its last line is the decision. Those before it are progress for the terminal. */
  async function hook(name, fields = {}) {
    const input = JSON.stringify({ sessionId: 'one', timestamp: Date.now(), cwd: env.HOME, ...fields })
    const { status, stdout, stderr } = await runCli(['hook', 'copilot', name], { env, input })
    if (status !== 0 || stderr) throw new Error(`The hook exited ${status}: ${stderr}`)
    return JSON.parse(stdout.trim().split('\n').at(-1) || '{}')
  }
  const afterTool = async (fields = {}) =>
    (await hook('postToolUse', { toolName: 'bash', ...fields })).additionalContext
  return {
    prompt: (prompt) => hook('userPromptSubmitted', { prompt }),
    async beforeTool(command) {
      const first = await hook('preToolUse', { toolName: 'bash', toolArgs: { command } })
      if (first.permissionDecision) return first.permissionDecisionReason
      const second = await hook('permissionRequest', { toolName: 'bash', toolInput: { command } })
      if (second.behavior === 'allow') throw new Error('Only a person may allow a tool.')
      return second.message
    },
    afterTool: () => afterTool(),
    subagentStep: () => afterTool({ sessionId: 'helper', agentId: 'helper', parentAgentId: 'one' }),
    /** It does not wait for its log to be written before it starts a hook. */
    async endTurn(content) {
      const input = { transcriptPath: log, timestamp: Date.now() }
      const entries = [
        { type: 'assistant.message', data: { content } },
        { type: 'hook.start', data: { hookType: 'agentStop', input } },
      ]
      const logLate = () => appendFileSync(log, entries.map((entry) => `${JSON.stringify(entry)}\n`).join(''))
      return (await Promise.all([hook('agentStop', input), sleep(500).then(logLate)]))[0]
    },
  }
}

async function playOpencode(env) {
  const { hooks, posts, emit, tool } = await loadPlugin(env)
  let calls = 0
  async function afterTool(sessionID) {
    await hooks['tool.execute.after']({ sessionID, tool: 'bash', callID: 'call' })
    return posts.splice(0).find(([, body]) => body?.noReply)?.[1].parts[0].text
  }
  return {
    async prompt(text) {
      await hooks['chat.message']({}, { message: { sessionID: 'one' }, parts: [{ type: 'text', text }] })
      await emit('session.status', { status: { type: 'busy' } })
    },
    beforeTool: (command) => tool(`call ${++calls}`, { command }).catch(({ message }) => message),
    afterTool: () => afterTool('one'),
    subagentStep: () => afterTool('helper'),
    async endTurn(text) {
      await emit('message.part.updated', { part: { type: 'text', text, time: { end: 1 } } })
      await emit('session.status', { status: { type: 'idle' } })
    },
    async permission(command) {
      const id = `prompt${++calls}`
      await emit('permission.asked', { id, permission: 'bash', metadata: { command } })
      const body = posts.find(([url]) => url === `/permission/${id}/reply`)?.[1]
      return body && { behavior: { once: 'allow', reject: 'deny' }[body.reply], message: body.message }
    },
  }
}

/** Loads the built plugin as opencode does. `posts` are its requests to opencode. The session `helper` is a subagent's. */
export async function loadPlugin(environment, program = process.execPath) {
  const posts = []
  const post = async ({ url, body }) => posts.push([url, body])
  const get = async ({ path }) => ({ data: { parentID: path.id === 'helper' ? 'one' : undefined } })
  const session = { get, abort: post, prompt: post, promptAsync: post }
  const client = { session, tui: { showToast: post }, _client: { post } }
  const { default: load } = await import(join(dirname(cliProgram), 'beckon-opencode.js'))
  const hooks = await load({ client, directory: environment.HOME })
  await hooks.config({ mcp: { beckon: { command: [program, cliProgram, 'mcp'], environment } } })
  onTestFinished(hooks.dispose)
  return {
    hooks,
    posts,
    emit: (type, properties) => hooks.event({ event: { type, properties: { sessionID: 'one', ...properties } } }),
    tool: (callID, args = {}) => hooks['tool.execute.before']({ sessionID: 'one', tool: 'bash', callID }, { args }),
  }
}
