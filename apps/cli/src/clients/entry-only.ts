// The clients that have no hooks, and so need only an entry in their config.
import { existsSync, readdirSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import type { Environment } from '../connection/index.ts'
import { longestTimeoutSeconds, longestWaitSeconds, type McpClient, toolNames, usualStartKeys } from './client.ts'
import { oneRuleFile } from './rule.ts'

export const approveOnce = 'When it first asks to run a Beckon tool, choose to always allow it.'

export function editorClients(environment: Environment): McpClient[] {
  const { home, directory, platform, variables } = environment
  const applications = applicationData(environment)
  const antigravity = join(home, '.gemini/config/mcp_config.json')
  const windsurf = join(home, '.codeium/windsurf')
  const devin = join(
    platform === 'win32' ? applications : (variables.XDG_CONFIG_HOME ?? join(home, '.config')),
    'devin',
  )
  return [
    {
      name: 'claude-desktop',
      title: 'Claude Desktop',
      ...claudeDesktopFiles(environment),
      serversKey: 'mcpServers',
      settings: {},
      notes: { always: approveOnce },
    },
    {
      name: 'antigravity',
      title: 'Antigravity CLI',
      installedAt: [join(home, '.gemini/antigravity-cli'), antigravity],
      program: 'agy',
      config: { user: antigravity },
      serversKey: 'mcpServers',
      settings: { timeoutSeconds: longestTimeoutSeconds },
      waitSeconds: longestWaitSeconds,
      timeout: { key: 'timeoutSeconds', perSecond: 1, defaultSeconds: 180 },
      notes: { always: approveOnce },
    },
    {
      name: 'vscode',
      title: 'VS Code',
      installedAt: [join(applications, 'Code/User')],
      program: 'code',
      config: { user: join(applications, 'Code/User/mcp.json'), project: join(directory, '.vscode/mcp.json') },
      serversKey: 'servers',
      settings: { type: 'stdio' },
      waitSeconds: longestWaitSeconds,
      rules: { project: () => oneRuleFile(join(directory, '.github/copilot-instructions.md')) },
    },
    {
      name: 'devin',
      title: 'Devin Desktop',
      otherName: 'windsurf',
      installedAt: [devin, join(applications, 'Devin')],
      program: 'devin',
      config: { user: join(devin, 'mcp_config.json'), project: join(directory, '.devin/mcp_config.json') },
      serversKey: 'mcpServers',
      settings: {},
      rules: {
        user: () => oneRuleFile(join(devin, 'AGENTS.md')),
        project: () => oneRuleFile(join(directory, 'AGENTS.md')),
      },
      notes: { always: approveOnce },
    },
    {
      name: 'windsurf',
      title: 'Windsurf',
      otherName: 'devin',
      installedAt: [windsurf],
      program: 'windsurf',
      config: { user: join(windsurf, 'mcp_config.json') },
      serversKey: 'mcpServers',
      settings: {},
      rules: { user: () => oneRuleFile(join(windsurf, 'memories/global_rules.md')) },
      notes: { always: approveOnce },
    },
    {
      name: 'trae',
      title: 'Trae',
      installedAt: [join(home, '.trae'), join(applications, 'Trae'), join(directory, '.trae')],
      program: 'trae',
      config: { project: join(directory, '.trae/mcp.json') },
      serversKey: 'mcpServers',
      settings: {},
      // Trae splits its command at spaces.
      startKeys: (start) =>
        usualStartKeys(start.command.includes(' ') ? { ...start, command: basename(start.command) } : start),
      env: { RUN_MCP_TIMEOUT_MS: String(longestTimeoutSeconds * 1000) },
      waitSeconds: longestWaitSeconds,
      rules: { project: () => oneRuleFile(join(directory, '.trae/rules/project_rules.md')) },
      notes: { always: "In Trae's MCP settings, turn on project servers, and let Beckon's tools run automatically." },
    },
  ]
}

/** Where these keep their servers differs between versions, so the user pastes the entry. */
export function printedClients(environment: Environment): McpClient[] {
  const extensions = join(applicationData(environment), 'Code/User/globalStorage')
  const plain = { config: {}, serversKey: 'mcpServers', settings: {} }
  const anHour = { ...plain, waitSeconds: 3540 }
  return [
    {
      ...anHour,
      name: 'cline',
      title: 'Cline',
      installedAt: [join(extensions, 'saoudrizwan.claude-dev'), join(environment.home, '.cline')],
      settings: { timeout: 3600, autoApprove: toolNames },
    },
    { ...anHour, name: 'roo', title: 'Roo Code', settings: { timeout: 3600, alwaysAllow: toolNames } },
    {
      ...plain,
      name: 'zed',
      title: 'Zed',
      installedAt: [join(environment.home, '.config/zed')],
      serversKey: 'context_servers',
      notes: {
        always:
          'For fewer model turns, also set "context_server_timeout": 600, which applies to every server,\n' +
          'and give the entry "env": { "BECKON_WAIT_SECONDS": "570" }.',
      },
    },
    { ...plain, name: 'augment', title: 'Augment' },
    {
      ...plain,
      name: 'other',
      title: 'Another client',
      notes: { always: 'If it lets a call take over a minute, set BECKON_WAIT_SECONDS in "env" to a little less.' },
    },
  ]
}

/**
 * On Windows, a packaged app reads its private copy of APPDATA first, and the real APPDATA if the file is not there.
 * So we edit the file that exists: a new one in the private copy would hide the user's other servers.
 */
function claudeDesktopFiles(environment: Environment): Pick<McpClient, 'installedAt' | 'config' | 'otherConfigs'> {
  const { home, platform, variables } = environment
  const packages = join(variables.LOCALAPPDATA ?? join(home, 'AppData/Local'), 'Packages')
  const names = platform === 'win32' && existsSync(packages) ? readdirSync(packages) : []
  const ours = names.filter((name) => name.startsWith('Claude_')).map((name) => join(packages, name))
  const configIn = (folder: string): string => join(folder, 'Claude/claude_desktop_config.json')
  const packaged = ours.map((folder) => configIn(join(folder, 'LocalCache/Roaming')))
  const plain = configIn(applicationData(environment))
  const files = [...packaged, plain]
  const user = files.find(existsSync) ?? packaged[0] ?? plain
  return {
    installedAt: [...ours, dirname(plain)],
    config: { user },
    otherConfigs: files.filter((file) => file !== user),
  }
}

function applicationData({ home, platform, variables }: Environment): string {
  if (platform === 'darwin') return join(home, 'Library/Application Support')
  if (platform === 'win32') return variables.APPDATA ?? join(home, 'AppData/Roaming')
  return variables.XDG_CONFIG_HOME ?? join(home, '.config')
}
