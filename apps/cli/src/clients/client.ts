// What `beckon setup` and `beckon doctor` need from a client. A client with hooks also has an `Adapter` (hook/event.ts).
import type { Editor } from '../config-files/editor.ts'
import type { Table } from '../config-files/index.ts'
import type { Context } from '../terminal.ts'
import type { Program } from './program.ts'
import type { RuleFiles } from './rule.ts'

/** One MCP client on this machine. If it has no `config`, setup prints its entry for the user to paste. */
export type McpClient = {
  name: string
  title: string
  /** It counts as installed if one of these paths exists, or its program is on PATH. */
  installedAt?: string[]
  program?: string
  /** The same product under its earlier or later name. Naming either sets up the other too, if that is installed. */
  otherName?: string
  config: Files
  /** User configs that another kind of installation reads. An entry there is renewed and removed, but none is added. */
  otherConfigs?: string[]
  /** The key under which its config lists servers. */
  serversKey: string
  /** The keys of our entry that start the shim, for a client that does not take `command`, `args` and `env` as they are. */
  startKeys?(start: ShimStart): Table
  /** The other keys of our entry, such as the timeout and the approval. */
  settings: Table
  /** Variables for the shim that the client itself reads. */
  env?: Record<string, string>
  /** The budget that fits the timeout in `settings`. Without one, the shim uses its safe value for the client. */
  waitSeconds?: number
  /** The budget that setup writes instead if the user refuses `otherSettings`. */
  shortWaitSeconds?: number
  /** The key of that timeout, how many of its units make a second, and the client's limit without it. */
  timeout?: { key: string; perSecond: number; defaultSeconds: number }
  /** These are functions, since setting up one client can make a file that another reads. */
  rules?: Partial<Record<Scope, () => RuleFiles>>
  hooks?: Hooks
  otherSettings?: OtherSettings
  /** What is left for the user to do. */
  notes?: Partial<Record<Scope | 'always' | 'hooks' | 'withoutRules', string>>
}

/** Our hooks in a client's settings, or the plugin that does their job. */
export type Hooks = {
  isInstalled(scope: Scope): boolean
  install(context: SetupContext): void
  remove(context: SetupContext): void
  /** Hooks fail in silence, so they are compared with a `program` that has been seen to work. `fix` says to run setup. */
  check(scope: Scope, program: Program, fix: string): Finding
}

/** What a client must be told outside our entry. */
export type OtherSettings = {
  /** Gives a shorter budget for a call, if the client will still cut a long one off. */
  install(context: SetupContext): Promise<number | undefined>
  remove(context: SetupContext): void
  /** How long they let a call last, and which of them are missing. */
  check(scope: Scope): { limitSeconds: number; missing: string[] }
}

export type Scope = 'user' | 'project'
type Files = Partial<Record<Scope, string>>

/** How a client starts the shim. */
export type ShimStart = { command: string; args: string[]; env: Record<string, string> }

export type SetupOptions = Partial<
  Record<'yes' | 'dryRun' | 'plan' | 'project' | 'remove' | 'rules' | 'hooks', boolean>
>

/** `clients` are all those that this use of `beckon setup` changes. */
export type SetupContext = Context & {
  options: SetupOptions
  scope: Scope
  program: Program
  editor: Editor
  clients: McpClient[]
}

/** One line of `beckon doctor`. Whatever is not `ok` names its fix. */
export type Finding = { level: 'ok'; text: string } | { level: 'warn' | 'fail'; text: string; fix: string }

export const entryName = 'beckon'
export const toolNames = ['interactive_feedback', 'notify_user']

/** The timeout that setup gives a client or a hook, where it can be raised: a question's default life. */
export const longestTimeoutSeconds = 24 * 3600

/** The budget that goes with it. The margin lets a call end with our result, and not the client's error. */
export const longestWaitSeconds = longestTimeoutSeconds - 300

export function usualStartKeys({ command, args, env }: ShimStart): Table {
  return { command, args, ...(Object.keys(env).length > 0 && { env }) }
}
