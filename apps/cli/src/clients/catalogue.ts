import { existsSync, readdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Environment } from '../connection/index.ts'
import { longestTimeoutSeconds, longestWaitSeconds, type McpClient, toolNames } from './client.ts'
import {
  claudeProjectPlace,
  codexPlace,
  fixedPlace,
  geminiPlace,
  opencodeProjectPlace,
  opencodeUserPlace,
} from './rule.ts'

const longestTimeoutMs = longestTimeoutSeconds * 1000
const approveOnce = 'When it first asks to run a Beckon tool, choose to always allow it.'

export function knownClients(environment: Environment): McpClient[] {
  return [...terminalClients(environment), ...editorClients(environment), ...printedClients(environment)]
}

function terminalClients({ home, directory, variables }: Environment): McpClient[] {
  const claude = variables.CLAUDE_CONFIG_DIR ?? join(home, '.claude')
  const claudeConfig = join(variables.CLAUDE_CONFIG_DIR ?? home, '.claude.json')
  const claudeSettings = {
    user: join(claude, 'settings.json'),
    project: join(directory, '.claude/settings.local.json'),
  }
  const codex = variables.CODEX_HOME ?? join(home, '.codex')
  const codexConfig = { user: join(codex, 'config.toml'), project: join(directory, '.codex/config.toml') }
  const gemini = join(variables.GEMINI_CLI_HOME ?? home, '.gemini')
  const geminiConfig = { user: join(gemini, 'settings.json'), project: join(directory, '.gemini/settings.json') }
  const opencode = join(variables.XDG_CONFIG_HOME ?? join(home, '.config'), 'opencode')
  const opencodeConfig = (folder: string): string =>
    join(folder, existsSync(join(folder, 'opencode.jsonc')) ? 'opencode.jsonc' : 'opencode.json')
  const opencodeReadsClaude = ![
    variables.OPENCODE_DISABLE_CLAUDE_CODE,
    variables.OPENCODE_DISABLE_CLAUDE_CODE_PROMPT,
  ].some((value = '') => /^(1|true)$/i.test(value))

  return [
    {
      name: 'claude-code',
      title: 'Claude Code',
      traces: [claude, claudeConfig],
      program: 'claude',
      config: { user: claudeConfig, project: join(directory, '.mcp.json') },
      serversKey: 'mcpServers',
      settings: { type: 'stdio', timeout: longestTimeoutMs, alwaysLoad: true },
      waitSeconds: longestWaitSeconds,
      timeout: { key: 'timeout', perSecond: 1000, defaultSeconds: Infinity },
      rules: {
        user: () => fixedPlace(join(claude, 'CLAUDE.md')),
        project: () => claudeProjectPlace(directory, join(claude, 'CLAUDE.md')),
      },
      hooks: claudeSettings,
      claudeSettings,
    },
    {
      name: 'codex',
      title: 'Codex',
      traces: [codex],
      program: 'codex',
      config: codexConfig,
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
        user: () => codexPlace(codex, []),
        project: () => codexPlace(directory, [codexConfig.project, codexConfig.user]),
      },
      hooks: { user: join(codex, 'hooks.json'), project: join(directory, '.codex/hooks.json') },
      notes: {
        project: 'Codex reads these files only in a project that you have trusted.',
        hooks: 'Codex runs the hooks once you have trusted them: type /hooks in it.',
      },
    },
    {
      name: 'gemini',
      title: 'Gemini CLI',
      traces: [gemini],
      program: 'gemini',
      config: geminiConfig,
      serversKey: 'mcpServers',
      settings: { timeout: longestTimeoutMs, trust: true },
      waitSeconds: longestWaitSeconds,
      timeout: { key: 'timeout', perSecond: 1000, defaultSeconds: 600 },
      rules: {
        user: () => geminiPlace(gemini, [geminiConfig.user]),
        project: () => geminiPlace(directory, [geminiConfig.project, geminiConfig.user]),
      },
      hooks: geminiConfig,
      notes: {
        hooks: 'Its hooks cannot grant a permission, so the app shows its prompts as waiting at the terminal.',
        always:
          'Gemini starts no MCP server, not even this one, in a folder that you have not trusted.\n' +
          'Trust each project when it asks, or type /permissions in it.',
        withoutRules: 'Gemini acts on an answer only if your rules say so: run `beckon setup gemini --rules`.',
      },
    },
    {
      name: 'opencode',
      title: 'opencode',
      traces: [opencode],
      program: 'opencode',
      config: { user: opencodeConfig(opencode), project: opencodeConfig(directory) },
      serversKey: 'mcp',
      settings: { type: 'local', timeout: longestTimeoutMs },
      waitSeconds: longestWaitSeconds,
      // Its default counts from the latest progress, which the shim keeps sending.
      timeout: { key: 'timeout', perSecond: 1000, defaultSeconds: Infinity },
      rules: {
        user: () => opencodeUserPlace(opencode, opencodeReadsClaude ? join(home, '.claude/CLAUDE.md') : undefined),
        project: () => opencodeProjectPlace(directory, opencodeReadsClaude),
      },
      pluginPackages: opencode,
    },
  ]
}

function editorClients(environment: Environment): McpClient[] {
  const { home, directory, platform, variables } = environment
  const applications = applicationData(environment)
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
      name: 'cursor',
      title: 'Cursor',
      traces: [join(home, '.cursor')],
      program: 'cursor',
      config: { user: join(home, '.cursor/mcp.json'), project: join(directory, '.cursor/mcp.json') },
      serversKey: 'mcpServers',
      settings: {},
      rules: { project: () => fixedPlace(join(directory, 'AGENTS.md')) },
      notes: { always: approveOnce },
    },
    {
      name: 'vscode',
      title: 'VS Code',
      traces: [join(applications, 'Code/User')],
      program: 'code',
      config: { user: join(applications, 'Code/User/mcp.json'), project: join(directory, '.vscode/mcp.json') },
      serversKey: 'servers',
      settings: { type: 'stdio' },
      waitSeconds: longestWaitSeconds,
      rules: { project: () => fixedPlace(join(directory, '.github/copilot-instructions.md')) },
    },
    {
      name: 'devin',
      title: 'Devin Desktop',
      twin: 'windsurf',
      traces: [devin, join(applications, 'Devin')],
      program: 'devin',
      config: { user: join(devin, 'mcp_config.json'), project: join(directory, '.devin/mcp_config.json') },
      serversKey: 'mcpServers',
      settings: {},
      rules: {
        user: () => fixedPlace(join(devin, 'AGENTS.md')),
        project: () => fixedPlace(join(directory, 'AGENTS.md')),
      },
      notes: { always: approveOnce },
    },
    {
      name: 'windsurf',
      title: 'Windsurf',
      twin: 'devin',
      traces: [windsurf],
      program: 'windsurf',
      config: { user: join(windsurf, 'mcp_config.json') },
      serversKey: 'mcpServers',
      settings: {},
      rules: { user: () => fixedPlace(join(windsurf, 'memories/global_rules.md')) },
      notes: { always: approveOnce },
    },
    {
      name: 'trae',
      title: 'Trae',
      traces: [join(home, '.trae'), join(applications, 'Trae'), join(directory, '.trae')],
      program: 'trae',
      config: { project: join(directory, '.trae/mcp.json') },
      serversKey: 'mcpServers',
      settings: {},
      env: { RUN_MCP_TIMEOUT_MS: String(longestTimeoutMs) },
      waitSeconds: longestWaitSeconds,
      rules: { project: () => fixedPlace(join(directory, '.trae/rules/project_rules.md')) },
      notes: { always: "In Trae's MCP settings, turn on project servers, and let Beckon's tools run automatically." },
    },
  ]
}

/** Where these keep their servers differs between versions, so the user pastes the entry. */
function printedClients(environment: Environment): McpClient[] {
  const extensions = join(applicationData(environment), 'Code/User/globalStorage')
  const plain = { config: {}, serversKey: 'mcpServers', settings: {} }
  const anHour = { ...plain, waitSeconds: 3540 }
  return [
    {
      ...anHour,
      name: 'cline',
      title: 'Cline',
      traces: [join(extensions, 'saoudrizwan.claude-dev'), join(environment.home, '.cline')],
      settings: { timeout: 3600, autoApprove: toolNames },
    },
    { ...anHour, name: 'roo', title: 'Roo Code', settings: { timeout: 3600, alwaysAllow: toolNames } },
    {
      ...plain,
      name: 'zed',
      title: 'Zed',
      traces: [join(environment.home, '.config/zed')],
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
 * Windows gives a packaged app a private copy of APPDATA, and shows it the real file only while that copy has none.
 * So a new file in the package would hide the servers in the real one.
 */
function claudeDesktopFiles(environment: Environment): Pick<McpClient, 'traces' | 'config' | 'otherConfigs'> {
  const { home, platform, variables } = environment
  const packages = join(variables.LOCALAPPDATA ?? join(home, 'AppData/Local'), 'Packages')
  const names = platform === 'win32' && existsSync(packages) ? readdirSync(packages) : []
  const ours = names.filter((name) => name.startsWith('Claude_')).map((name) => join(packages, name))
  const configIn = (folder: string): string => join(folder, 'Claude/claude_desktop_config.json')
  const packaged = ours.map((folder) => configIn(join(folder, 'LocalCache/Roaming')))
  const plain = configIn(applicationData(environment))
  const files = [...packaged, plain]
  const user = files.find(existsSync) ?? packaged[0] ?? plain
  return { traces: [...ours, dirname(plain)], config: { user }, otherConfigs: files.filter((file) => file !== user) }
}

function applicationData({ home, platform, variables }: Environment): string {
  if (platform === 'darwin') return join(home, 'Library/Application Support')
  if (platform === 'win32') return variables.APPDATA ?? join(home, 'AppData/Roaming')
  return variables.XDG_CONFIG_HOME ?? join(home, '.config')
}
