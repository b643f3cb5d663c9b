import { join } from 'node:path'
import type { Environment } from '../../connection/index.ts'
import { longestTimeoutSeconds, type McpClient } from '../client.ts'
import { approveOnce } from '../entry-only.ts'
import { listedHooks } from '../hook-config.ts'
import { shellCommand } from '../program.ts'
import { oneRuleFile } from '../rule.ts'

const events = {
  beforeSubmitPrompt: { timeout: 30 },
  beforeMCPExecution: { timeout: longestTimeoutSeconds },
  afterAgentResponse: { timeout: 30 },
  // By default it would drop the sixth note in a row.
  stop: { timeout: longestTimeoutSeconds, loop_limit: 10_000 },
  sessionEnd: { timeout: 10 },
}

export function cursor(environment: Environment): McpClient {
  const { home, directory } = environment
  const files = (name: string) => ({ user: join(home, '.cursor', name), project: join(directory, '.cursor', name) })
  return {
    name: 'cursor',
    title: 'Cursor',
    installedAt: [join(home, '.cursor')],
    program: 'cursor',
    config: files('mcp.json'),
    serversKey: 'mcpServers',
    settings: {},
    rules: { project: () => oneRuleFile(join(directory, 'AGENTS.md')) },
    hooks: listedHooks(environment, 'cursor', files('hooks.json'), (program, ending) => {
      const command = `${shellCommand(environment, program)} hook cursor${ending}`
      return Object.entries(events).map(([event, settings]) => [event, { command, ...settings }])
    }),
    notes: {
      always: approveOnce,
      hooks: 'Its hooks make a long wait cheap and report the end of each turn. They cannot pause or stop it.',
    },
  }
}
