import { type ConfigDocument, type Path, type Table, valueAt } from '../config-files/index.ts'
import { entryName, longestTimeoutSeconds } from './client.ts'

/**
 * One hook of ours. `shim` is a call to the running shim with those fields of the event, which costs a tenth of
 * starting a process. `wake` runs in the background, to start an idle agent's next turn.
 */
type Entry = { name: string; timeout: number; matcher?: string; shim?: string[]; wake?: true; more?: Table }

const forever = longestTimeoutSeconds
const everyEvent = ['hook_event_name', 'session_id', 'cwd', 'agent_id']

const whilePaused = { statusMessage: 'Beckon: if paused, resume in the app or run `beckon resume`' }

const entries: Record<string, Entry[]> = {
  'claude-code': [
    { name: 'PermissionRequest', timeout: forever },
    { name: 'PreToolUse', timeout: forever, matcher: 'AskUserQuestion' },
    { name: 'Stop', timeout: 30 },
    { name: 'UserPromptSubmit', timeout: 30 },
    { name: 'SessionStart', timeout: 30 },
    { name: 'SessionStart', timeout: 7 * forever, wake: true },
    { name: 'UserPromptSubmit', timeout: 7 * forever, wake: true },
    {
      name: 'PreToolUse',
      timeout: forever,
      shim: [...everyEvent, 'tool_name', 'tool_input', 'tool_use_id'],
      more: whilePaused,
    },
    { name: 'PostToolBatch', timeout: 30, shim: everyEvent },
    { name: 'Elicitation', timeout: forever },
    { name: 'Notification', timeout: 30 },
    { name: 'StopFailure', timeout: 30 },
    { name: 'SessionEnd', timeout: 5 },
  ],
  // A call to the shim fails if it names a field that the event lacks, as `agent_id` is for the main agent.
  codex: [
    { name: 'PermissionRequest', timeout: forever },
    { name: 'UserPromptSubmit', timeout: 30 },
    { name: 'Stop', timeout: forever },
    { name: 'SessionStart', timeout: 30 },
    { name: 'PreToolUse', timeout: forever, more: whilePaused },
    {
      name: 'PreToolUse',
      timeout: 30,
      matcher: 'request_user_input_async',
      shim: ['hook_event_name', 'session_id', 'cwd', 'tool_name', 'tool_input'],
    },
    { name: 'PostToolUse', timeout: 30 },
    {
      name: 'PreModelRequest',
      timeout: forever,
      shim: ['hook_event_name', 'session_id', 'cwd', 'kind', 'thread_id', 'turn_id'],
      more: whilePaused,
    },
    { name: 'PostModelRequest', timeout: 30 },
    { name: 'SubagentStop', timeout: 30 },
    { name: 'Interrupt', timeout: 3 },
    { name: 'SessionEnd', timeout: 3 },
  ],
  // Its timeouts are in milliseconds, and it shows a hook's name while that runs.
  gemini: [
    ...['SessionStart', 'BeforeAgent', 'AfterTool', 'Notification', 'SessionEnd'].map((name) => ({
      name,
      timeout: 30_000,
      more: { name: 'Beckon' },
    })),
    { name: 'BeforeTool', timeout: forever * 1000, more: { name: 'Beckon (if paused: `beckon resume`)' } },
    { name: 'AfterAgent', timeout: forever * 1000, more: { name: 'Beckon (in remote mode, Esc to type here)' } },
  ],
}

const eventNames = [...new Set(Object.values(entries).flatMap((list) => list.map(({ name }) => name)))]

const ourCommand = /\bbeckon(\.js)?["']? hook [\w-]+( --wake)?$/

/** The shim serves this tool, but does not list it. */
const shimHook = { type: 'mcp_tool', server: entryName, tool: 'hook' }

type Route = 'command' | 'wake' | 'shim'

const routeOf = ({ shim, wake }: Entry): Route => (shim ? 'shim' : wake ? 'wake' : 'command')

export function hasHooks(document: ConfigDocument): boolean {
  return eventNames.some((name) => findOurs(document, name).length > 0)
}

export function lacksHooks(document: ConfigDocument, clientName: string): boolean {
  return (entries[clientName] ?? []).some((entry) => findOurs(document, entry.name, routeOf(entry)).length === 0)
}

/** Whether every hook that starts a program runs this command, however it is quoted. */
export function hooksRun(document: ConfigDocument, command: string): boolean {
  const bare = (text: string): string => text.replace(/["'\\]| --wake$/g, '')
  return commandsOf(document).every((found) => bare(found) === bare(command))
}

export function hooksFailInPowerShell(document: ConfigDocument): boolean {
  return commandsOf(document).some((command) => /^["']/.test(command))
}

function commandsOf(document: ConfigDocument): string[] {
  const paths = eventNames.flatMap((name) => findOurs(document, name))
  return paths.map((path) => document.get([...path, 'command'])).filter((command) => typeof command === 'string')
}

export function addHooks(document: ConfigDocument, clientName: string, command: string): void {
  for (const entry of entries[clientName] ?? []) {
    const { name, timeout, matcher, shim, wake, more } = entry
    const input = { client: clientName, ...Object.fromEntries((shim ?? []).map((field) => [field, `\${${field}}`])) }
    const start: Table = wake
      ? // A version that knows only `async` must not wait for it either.
        { type: 'command', command: `${command} --wake`, async: true, asyncRewake: true }
      : { type: 'command', command }
    const hook = { ...(shim ? { ...shimHook, input } : start), timeout, ...more }
    const [present] = findOurs(document, name, routeOf(entry))
    if (present) document.merge(present, hook)
    else document.append(['hooks', name], { ...(matcher && { matcher }), hooks: [hook] })
  }
}

export function removeHooks(document: ConfigDocument): void {
  for (const name of eventNames) {
    for (const path of findOurs(document, name).reverse()) {
      const sharesGroup = document.list(path.slice(0, -1)).length > 1
      document.remove(sharesGroup ? path : path.slice(0, -2))
    }
  }
}

function findOurs(document: ConfigDocument, event: string, wanted?: Route): Path[] {
  return document.list(['hooks', event]).flatMap((group, groupIndex) => {
    const hooks = valueAt(group, ['hooks'])
    return (Array.isArray(hooks) ? hooks : []).flatMap((hook, index) => {
      const route = ourRoute(hook)
      return route && route === (wanted ?? route) ? [['hooks', event, groupIndex, 'hooks', index]] : []
    })
  })
}

function ourRoute(hook: unknown): Route | undefined {
  if (Object.entries(shimHook).every(([key, value]) => valueAt(hook, [key]) === value)) return 'shim'
  const found = ourCommand.exec(String(valueAt(hook, ['command'])))
  return found ? (found[2] ? 'wake' : 'command') : undefined
}
