import { join } from 'node:path'
import type { Environment } from '../../connection/index.ts'
import { longestTimeoutSeconds, longestWaitSeconds, type McpClient } from '../client.ts'
import { listedHooks } from '../hook-config.ts'
import { shellCommand } from '../program.ts'
import { oneRuleFile } from '../rule.ts'
import { configFolder, usersHooksFile } from './session-log.ts'

/** Each event's timeout in seconds. */
const events = {
  userPromptSubmitted: 30,
  preToolUse: longestTimeoutSeconds,
  permissionRequest: 30,
  postToolUse: 30,
  postToolUseFailure: 30,
  notification: 30,
  agentStop: longestTimeoutSeconds,
  sessionEnd: 10,
}

export function copilot(environment: Environment): McpClient {
  const folder = configFolder(environment)
  const github = join(environment.directory, '.github')
  const hookFiles = { user: usersHooksFile(environment), project: join(github, 'hooks/beckon.json') }
  return {
    name: 'copilot',
    title: 'Copilot CLI',
    installedAt: [folder],
    program: 'copilot',
    config: { user: join(folder, 'mcp-config.json'), project: join(github, 'mcp.json') },
    serversKey: 'mcpServers',
    settings: { timeout: longestTimeoutSeconds * 1000 },
    waitSeconds: longestWaitSeconds,
    // Its default counts from the latest progress, which the shim keeps sending.
    timeout: { key: 'timeout', perSecond: 1000, defaultSeconds: Infinity },
    rules: {
      user: () => oneRuleFile(join(folder, 'copilot-instructions.md')),
      project: () => oneRuleFile(join(github, 'copilot-instructions.md')),
    },
    hooks: listedHooks(environment, 'copilot', hookFiles, (program, ending) =>
      Object.entries(events).map(([event, timeoutSec]) => {
        const command = shellCommand(environment, program)
        // Its input does not name the event.
        const words = `hook copilot ${event}${ending}`
        // It denies every tool if a hook fails, as ours would once Node has moved, or in a colleague's clone.
        const bash = `set -- ${command}; [ -x "$1" ] && [ -f "$2" ] && exec "$@" ${words}; exit 0`
        return [
          event,
          { type: 'command', bash, powershell: `try { ${command} ${words} } catch {}; exit 0`, timeoutSec },
        ]
      }),
    ),
    notes: {
      hooks: 'Its prompts are answered at the terminal. The app tells you when one waits.',
      withoutRules: "Copilot does not give its model a server's instructions: run `beckon setup copilot --rules`.",
    },
  }
}
