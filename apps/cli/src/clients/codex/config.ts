import { join } from 'node:path'
import type { Environment } from '../../connection/index.ts'
import { longestTimeoutSeconds, longestWaitSeconds, type McpClient } from '../client.ts'
import { type HookEntry, hooksInConfig, whilePaused } from '../hook-config.ts'
import { chooseRuleFile, configuredNames, isUsersOwn, type RuleFiles, readableText } from '../rule.ts'
import { codexHome } from './daemon.ts'

export function codex(environment: Environment): McpClient {
  const { directory } = environment
  const folder = codexHome(environment)
  const config = { user: join(folder, 'config.toml'), project: join(directory, '.codex/config.toml') }
  const hookFiles = { user: join(folder, 'hooks.json'), project: join(directory, '.codex/hooks.json') }
  return {
    name: 'codex',
    title: 'Codex',
    installedAt: [folder],
    program: 'codex',
    config,
    serversKey: 'mcp_servers',
    settings: {
      tool_timeout_sec: longestTimeoutSeconds,
      default_tools_approval_mode: 'approve',
      // Otherwise the first turn may begin before our tools are listed.
      required: true,
      // Otherwise the model calls through a script, which costs a request every 11 s and may drop images.
      omit_tools_from: ['code_mode', 'deferred'],
      // Codex passes a server almost no variables.
      env_vars: [
        'BECKON_URL',
        'BECKON_TOKEN',
        'BECKON_HEADERS',
        'HTTPS_PROXY',
        'HTTP_PROXY',
        'NO_PROXY',
        'CODEX_HOME',
      ].flatMap((name) => (name.endsWith('PROXY') ? [name, name.toLowerCase()] : name)),
    },
    waitSeconds: longestWaitSeconds,
    timeout: { key: 'tool_timeout_sec', perSecond: 1, defaultSeconds: 300 },
    rules: {
      user: () => ruleFiles(folder, []),
      project: () => ruleFiles(directory, [config.project, config.user]),
    },
    hooks: hooksInConfig(environment, 'codex', hookFiles, hookEntries),
    notes: {
      project: 'Codex reads these files only in a project that you have trusted.',
      hooks: 'Codex runs the hooks once you have trusted them: type /hooks in it.',
    },
  }
}

const whileAsking = { statusMessage: 'Beckon: if you are back, press a key to answer here' }

/** Codex fails a call to the shim that names a field which the event lacks. So none names `agent_id`. */
const hookEntries: HookEntry[] = [
  { name: 'PermissionRequest', timeout: longestTimeoutSeconds, more: whileAsking },
  { name: 'UserPromptSubmit', timeout: 30 },
  { name: 'Stop', timeout: longestTimeoutSeconds },
  { name: 'SessionStart', timeout: 30 },
  { name: 'PreToolUse', timeout: longestTimeoutSeconds, more: whilePaused },
  {
    name: 'PreToolUse',
    timeout: 30,
    matcher: 'request_user_input_async',
    shim: ['hook_event_name', 'session_id', 'cwd', 'tool_name', 'tool_input'],
  },
  { name: 'PostToolUse', timeout: 30 },
  {
    name: 'PreModelRequest',
    timeout: longestTimeoutSeconds,
    shim: ['hook_event_name', 'session_id', 'cwd', 'kind', 'thread_id', 'turn_id'],
    more: whilePaused,
  },
  { name: 'PostModelRequest', timeout: 30 },
  { name: 'SubagentStop', timeout: 30 },
  { name: 'Interrupt', timeout: 3 },
  { name: 'SessionEnd', timeout: 3 },
]

/** Codex reads one file in each folder, and passes over a blank one. */
function ruleFiles(folder: string, configs: string[]): RuleFiles {
  const names = ['AGENTS.override.md', 'AGENTS.md', ...configuredNames(configs, ['project_doc_fallback_filenames'])]
  const candidates = names
    .map((name) => join(folder, name))
    .map((file) => ({ file, inUse: isUsersOwn(file) && readableText(file)?.trim() !== '' }))
  return chooseRuleFile(candidates, join(folder, 'AGENTS.md'))
}
