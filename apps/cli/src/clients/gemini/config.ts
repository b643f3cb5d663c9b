import { join } from 'node:path'
import type { Environment } from '../../connection/index.ts'
import { longestTimeoutSeconds, longestWaitSeconds, type McpClient } from '../client.ts'
import { type HookEntry, hooksInConfig } from '../hook-config.ts'
import { candidate, chooseRuleFile, configuredNames, type RuleFiles } from '../rule.ts'

export function gemini(environment: Environment): McpClient {
  const { home, directory, variables } = environment
  const folder = join(variables.GEMINI_CLI_HOME ?? home, '.gemini')
  const config = { user: join(folder, 'settings.json'), project: join(directory, '.gemini/settings.json') }
  return {
    name: 'gemini',
    title: 'Gemini CLI',
    // Antigravity CLI has its files in the same folder.
    installedAt: [config.user],
    program: 'gemini',
    config,
    serversKey: 'mcpServers',
    settings: { timeout: longestTimeoutSeconds * 1000, trust: true },
    waitSeconds: longestWaitSeconds,
    timeout: { key: 'timeout', perSecond: 1000, defaultSeconds: 600 },
    rules: {
      user: () => ruleFiles(folder, [config.user]),
      project: () => ruleFiles(directory, [config.project, config.user]),
    },
    hooks: hooksInConfig(environment, 'gemini', config, hookEntries),
    notes: {
      hooks: 'Its hooks cannot grant a permission, so the app shows its prompts as waiting at the terminal.',
      always:
        'Gemini starts no MCP server, not even this one, in a folder that you have not trusted.\n' +
        'Trust each project when it asks, or type /permissions in it.',
      withoutRules: 'Gemini acts on an answer only if your rules say so: run `beckon setup gemini --rules`.',
    },
  }
}

/** Its timeouts are in milliseconds, and it shows a hook's name while that runs. */
const hookEntries: HookEntry[] = [
  ...['SessionStart', 'BeforeAgent', 'AfterTool', 'Notification', 'SessionEnd'].map((name) => ({
    name,
    timeout: 30_000,
    more: { name: 'Beckon' },
  })),
  { name: 'BeforeTool', timeout: longestTimeoutSeconds * 1000, more: { name: 'Beckon (if paused: `beckon resume`)' } },
  {
    name: 'AfterAgent',
    timeout: longestTimeoutSeconds * 1000,
    more: { name: 'Beckon (waits while you are away; any key ends that)' },
  },
]

/** Gemini CLI reads all the names in its setting, so none hides another. */
function ruleFiles(folder: string, configs: string[]): RuleFiles {
  const [first = 'GEMINI.md', ...others] = configuredNames(configs, ['context', 'fileName'])
  const candidates = [first, ...others].map((name) => candidate(join(folder, name)))
  const chosen = chooseRuleFile(candidates, join(folder, first))
  return { ...chosen, preferred: [], all: [...new Set([...chosen.all, join(folder, 'GEMINI.md')])] }
}
