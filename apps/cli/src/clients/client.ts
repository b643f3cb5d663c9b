import type { Table } from '../config-files/index.ts'
import type { RulePlace } from './rule.ts'

export type Scope = 'user' | 'project'
export type Files = Partial<Record<Scope, string>>

/** How a client starts the shim. */
export type Launch = { command: string; args: string[]; env: Record<string, string> }

/** What Beckon knows of one MCP client on this machine. One with no `config` has its entry printed. */
export type McpClient = {
  name: string
  title: string
  /** It counts as installed if one of these paths exists, or its program is on PATH. */
  traces?: string[]
  program?: string
  /** The same product under its earlier or later name. Naming either sets up the other too, if that is installed. */
  twin?: string
  config: Files
  /** User configs that another kind of installation reads. An entry there is renewed and removed, but none is added. */
  otherConfigs?: string[]
  /** The key under which its config lists servers. */
  serversKey: string
  /** The keys of our entry beside those that start the shim: the timeout and the approval. */
  settings: Table
  /** Variables for the shim that the client itself reads. */
  env?: Record<string, string>
  /** The budget that fits the timeout in `settings`. Without one, the shim uses its safe value for the client. */
  waitSeconds?: number
  /** The key of that timeout, how many of its units make a second, and the client's limit without it. */
  timeout?: { key: string; perSecond: number; defaultSeconds: number }
  /** Looked up when needed, since setting up one client can make a file that another reads. */
  rules?: Partial<Record<Scope, () => RulePlace>>
  hooks?: Files
  /** Set for opencode, which takes a plugin in place of hooks: the folder into which it fetches its own packages. */
  pluginPackages?: string
  /** Claude Code keeps approvals and its own variables apart from its servers. */
  claudeSettings?: Files
  /** What is left for the user to do. */
  notes?: Partial<Record<Scope | 'always' | 'hooks' | 'withoutRules', string>>
}

export const entryName = 'beckon'
export const toolNames = ['interactive_feedback', 'notify_user']

export function entryFor(client: McpClient, { command, args, env }: Launch): Table {
  const opencode = client.name === 'opencode'
  const start: Table = opencode ? { command: [command, ...args] } : { command, args }
  const variables = Object.keys(env).length > 0 ? { [opencode ? 'environment' : 'env']: env } : {}
  return { ...start, ...client.settings, ...variables }
}

/** The reverse of `entryFor`, for an entry that anyone may have written. Undefined if it starts no program. */
export function launchOf(entry: Record<string, unknown>): Launch | undefined {
  const [command, ...args] = [entry.command, entry.args ?? []].flat()
  if (typeof command !== 'string') return undefined
  const variables = Object.entries(Object(entry.env ?? entry.environment))
  const env = Object.fromEntries(variables.map(([name, value]) => [name, String(value)]))
  return { command, args: args.map(String), env }
}

/** The timeout that setup gives a client or a hook, where it can be raised: a question's default life. */
export const longestTimeoutSeconds = 24 * 3600

/** The budget that goes with it. The margin lets a call end with our result, and not the client's error. */
export const longestWaitSeconds = longestTimeoutSeconds - 300
