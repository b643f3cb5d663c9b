import { join } from 'node:path'
import { type ConfigDocument, type Path, peekDocument, readDocument } from '../../config-files/index.ts'
import type { Environment } from '../../connection/index.ts'
import {
  entryName,
  longestTimeoutSeconds,
  longestWaitSeconds,
  type McpClient,
  type OtherSettings,
  type Scope,
  type SetupContext,
  toolNames,
} from '../client.ts'
import { type HookEntry, hooksInConfig, whilePaused } from '../hook-config.ts'
import { candidate, chooseRuleFile, foldersUp, isInherited, isUsersOwn, oneRuleFile, type RuleFiles } from '../rule.ts'
import { configFolder } from './session.ts'

export function claudeCode(environment: Environment): McpClient {
  const { home, directory, variables } = environment
  const claude = configFolder(environment)
  const claudeConfig = join(variables.CLAUDE_CONFIG_DIR ?? home, '.claude.json')
  const settings = {
    user: join(claude, 'settings.json'),
    project: join(directory, '.claude/settings.local.json'),
  }
  return {
    name: 'claude-code',
    title: 'Claude Code',
    installedAt: [claude, claudeConfig],
    program: 'claude',
    config: { user: claudeConfig, project: join(directory, '.mcp.json') },
    serversKey: 'mcpServers',
    settings: { type: 'stdio', timeout: longestTimeoutSeconds * 1000, alwaysLoad: true },
    waitSeconds: longestWaitSeconds,
    shortWaitSeconds: backgrounding.waitSeconds,
    timeout: { key: 'timeout', perSecond: 1000, defaultSeconds: Infinity },
    rules: {
      user: () => oneRuleFile(join(claude, 'CLAUDE.md')),
      project: () => projectRuleFiles(directory, join(claude, 'CLAUDE.md')),
    },
    hooks: hooksInConfig(environment, 'claude-code', settings, { user: hookEntries, project: projectHookEntries }),
    otherSettings: otherSettings(settings),
  }
}

const everyEvent = ['hook_event_name', 'session_id', 'cwd', 'agent_id']

const hookEntries: HookEntry[] = [
  { name: 'PermissionRequest', timeout: longestTimeoutSeconds },
  { name: 'PreToolUse', timeout: longestTimeoutSeconds, matcher: 'AskUserQuestion' },
  { name: 'Stop', timeout: 30 },
  { name: 'UserPromptSubmit', timeout: 30 },
  { name: 'SessionStart', timeout: 30 },
  { name: 'SessionStart', timeout: 7 * longestTimeoutSeconds, wake: true },
  { name: 'UserPromptSubmit', timeout: 7 * longestTimeoutSeconds, wake: true },
  {
    name: 'PreToolUse',
    timeout: longestTimeoutSeconds,
    shim: [...everyEvent, 'tool_name', 'tool_input', 'tool_use_id'],
    more: whilePaused,
  },
  { name: 'PostToolBatch', timeout: 30, shim: [...everyEvent, 'tool_calls'] },
  { name: 'PostToolUseFailure', timeout: 30, shim: [...everyEvent, 'tool_use_id', 'error', 'is_interrupt'] },
  { name: 'MessageDisplay', timeout: 5, shim: [...everyEvent, 'message_id', 'index', 'final', 'delta'] },
  { name: 'Elicitation', timeout: longestTimeoutSeconds },
  { name: 'Notification', timeout: 30 },
  { name: 'StopFailure', timeout: 30 },
  { name: 'SessionEnd', timeout: 5 },
]

/**
 * Copilot CLI reads a project's settings too, and drops the whole file if a hook in it calls an MCP server. So each event
 * starts a process there. The hook for every tool then covers questions too, and words are read from the transcript.
 */
const projectHookEntries = hookEntries
  .filter(({ name, matcher }) => !matcher && name !== 'MessageDisplay')
  .map((entry) => ({ ...entry, shim: undefined }))

/** Any CLAUDE.md, here or above, switches every AGENTS.md off. A file in `.claude/rules` hides nothing. */
function projectRuleFiles(directory: string, userFile: string): RuleFiles {
  const folders = foldersUp(directory)
  const own = ['CLAUDE.md', '.claude/CLAUDE.md']
  const readsAgents = !folders
    .flatMap((folder) => [...own, 'CLAUDE.local.md'].map((name) => join(folder, name)))
    .some((file) => file !== userFile && isUsersOwn(file))
  const agents = ['AGENTS.md', '.claude/AGENTS.md'].map((name) => ({
    file: join(directory, name),
    inUse: readsAgents && isInherited(folders, name),
  }))
  const candidates = [...own.map((name) => candidate(join(directory, name))), ...agents]
  const chosen = chooseRuleFile(candidates, join(directory, '.claude/rules/beckon.md'))
  // Files of one kind are all read.
  const preferred = agents.some(({ file }) => file === chosen.file) ? own.map((name) => join(directory, name)) : []
  return { ...chosen, preferred }
}

/** Unless this variable is "0", Claude Code moves a call to the background after `seconds`, and distrusts its result. */
const backgrounding = { path: ['env', 'CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS'], seconds: 120, waitSeconds: 110 }

const keepsCallsInForeground = (settings: ConfigDocument): boolean => String(settings.get(backgrounding.path)) === '0'

/** The list items that let our tools run with no prompt. */
function approvals(scope: Scope): { list: Path; item: string }[] {
  const tools = toolNames.map((tool) => ({ list: ['permissions', 'allow'], item: `mcp__${entryName}__${tool}` }))
  return scope === 'user' ? tools : [...tools, { list: ['enabledMcpjsonServers'], item: entryName }]
}

/** Claude Code keeps approvals and its own variables in another file than its servers. */
function otherSettings(files: Record<Scope, string>): OtherSettings {
  const missingApprovals = (document: ConfigDocument, scope: Scope): ReturnType<typeof approvals> =>
    approvals(scope).filter(({ list, item }) => !document.list(list).includes(item))

  return {
    async install(context) {
      const { terminal, editor, scope } = context
      const already = [files[scope], files.user].some((file) => peekDocument(file, keepsCallsInForeground))
      const agreed = !already && (await agreeToForeground(context))
      editor.tally.affectsOtherServers ||= agreed

      const written = editor.editConfig(files[scope], (document) => {
        for (const { list, item } of missingApprovals(document, scope)) document.append(list, item)
        if (agreed) document.set(backgrounding.path, '0')
      })
      if (!already && !agreed) terminal.print('  That setting was left out. Run this with --yes to make it.', 'yellow')
      return already || (agreed && written) ? undefined : backgrounding.waitSeconds
    },

    remove({ editor, scope }) {
      editor.editConfig(files[scope], (document) => {
        for (const { list, item } of approvals(scope)) {
          const index = document.list(list).indexOf(item)
          if (index >= 0) document.remove([...list, index])
        }
        const isOurs = editor.created.has(files[scope], backgrounding.path) && keepsCallsInForeground(document)
        if (isOurs) document.remove(backgrounding.path)
      })
    },

    check(scope) {
      const settings = readDocument(files[scope])
      const inForeground = [readDocument(files.user), settings].some(keepsCallsInForeground)
      return {
        limitSeconds: inForeground ? Infinity : backgrounding.seconds,
        missing: missingApprovals(settings, scope).map(({ item }) => `approval for ${item}`),
      }
    },
  }
}

async function agreeToForeground({ terminal, options }: SetupContext): Promise<boolean> {
  terminal.print(`  After ${backgrounding.seconds} s it moves a call to the background, where an answer does not count`)
  terminal.print(`  as yours. ${backgrounding.path.at(-1)}=0 stops that, for every MCP server.`)
  terminal.print(`  Without it, waiting for you costs a model turn every ${backgrounding.waitSeconds} s.`)
  if (options.yes) return true
  return !options.dryRun && terminal.confirm('  Make that setting?')
}
