import type { ConfigDocument, Path } from '../../config-files/index.ts'
import { entryName, type Scope, toolNames } from '../client.ts'

/** Unless this is "0", Claude Code moves a call to the background after `seconds`, and discounts its result. */
export const backgrounding = { path: ['env', 'CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS'], seconds: 120, waitSeconds: 110 }

export function keepsCallsInForeground(settings: ConfigDocument): boolean {
  return String(settings.get(backgrounding.path)) === '0'
}

/** The list items that let our tools run with no prompt. */
export function approvals(scope: Scope): { list: Path; item: string }[] {
  const tools = toolNames.map((tool) => ({ list: ['permissions', 'allow'], item: `mcp__${entryName}__${tool}` }))
  return scope === 'user' ? tools : [...tools, { list: ['enabledMcpjsonServers'], item: entryName }]
}
