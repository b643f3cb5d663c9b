import { execFileSync } from 'node:child_process'
import { chmodSync, existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs'
import { normalize } from 'node:path'
import { parse as parseToml } from 'smol-toml'
import { describe, expect, test } from 'vitest'
import { createMachine, isWindows, withSlashes } from '../testing/machine.ts'
import { setup } from './index.ts'

const program = { node: '/opt/node/bin/node', script: '/opt/beckon/beckon.js' }
const start = { command: program.node, args: [program.script, 'mcp'] }
const day = { BECKON_WAIT_SECONDS: '86100' }
const run = (machine, client?, options = {}) => setup(machine, program, client, options)

describe('entries', () => {
  test.each([
    ['claude-code', '.claude.json', 'mcpServers', { ...start, timeout: 86_400_000, alwaysLoad: true, env: day }],
    ['Gemini CLI', '.gemini/settings.json', 'mcpServers', { ...start, timeout: 86_400_000, trust: true, env: day }],
    [
      'opencode',
      '.config/opencode/opencode.json',
      'mcp',
      { type: 'local', command: [program.node, ...start.args], timeout: 86_400_000, environment: day },
    ],
    ['copilot', '.copilot/mcp-config.json', 'mcpServers', { ...start, timeout: 86_400_000, env: day }],
    ['agy', '.gemini/config/mcp_config.json', 'mcpServers', { ...start, timeoutSeconds: 86_400, env: day }],
    ['cursor', '.cursor/mcp.json', 'mcpServers', start],
    ['vscode', '.config/Code/User/mcp.json', 'servers', { ...start, type: 'stdio', env: day }],
    ['claude-desktop', '.config/Claude/claude_desktop_config.json', 'mcpServers', start],
    ['windsurf', '.codeium/windsurf/mcp_config.json', 'mcpServers', start],
    ['trae', 'shop/.trae/mcp.json', 'mcpServers', { ...start, env: { ...day, RUN_MCP_TIMEOUT_MS: '86400000' } }],
  ])('%s gets its entry in %s', async (client, file, key, entry) => {
    const machine = createMachine()
    expect(await run(machine, client, { yes: true })).toBe(0)
    expect(machine.json(file)[key].beckon).toMatchObject(entry)
  })

  test("Codex gets its timeout in seconds, in CODEX_HOME, and the user's forwarded variables stay", async () => {
    const machine = createMachine({ 'elsewhere/config.toml': '[mcp_servers.beckon]\nenv_vars = ["MINE"]\n' })
    machine.environment.variables = { CODEX_HOME: machine.path('elsewhere') }
    await run(machine, 'codex')
    expect(parseToml(machine.read('elsewhere/config.toml')).mcp_servers.beckon).toMatchObject({
      ...start,
      tool_timeout_sec: 86_400,
      env: day,
      env_vars: expect.arrayContaining(['MINE', 'HTTPS_PROXY']),
    })
  })

  test.each([
    ['darwin', 'Library/Application Support/Code/User/mcp.json'],
    ['win32', 'AppData/Roaming/Code/User/mcp.json'],
  ])("on %s an editor's config is %s", async (platform, file) => {
    const machine = createMachine({}, { platform })
    await run(machine, 'vscode')
    expect(Object.keys(machine.files())).toEqual([file])
  })

  test.each([
    ['cline', '"timeout": 3600', 0],
    ['zed', '"context_servers"', 0],
    ['augment', '"mcpServers"', 0],
    ['clod', '"mcpServers"', 2],
    [undefined, 'No MCP client was found', 1],
  ])('for %s the entry is printed and nothing is written', async (client, expected, status) => {
    const machine = createMachine()
    expect(await run(machine, client)).toBe(status)
    expect(machine.output).toContain(expected)
    expect(machine.output).toContain(program.script)
    expect(machine.files()).toEqual({})
  })

  test('with no name, it takes the clients that have a folder or are on PATH', async () => {
    const machine = createMachine({ '.cursor/argv.json': '', 'bin/codex': '' })
    machine.environment.variables = { PATH: machine.path('bin') }
    await run(machine)
    expect(Object.keys(machine.files()).sort()).toEqual(
      ['.codex/config.toml', '.cursor/argv.json', '.cursor/mcp.json', 'bin/codex'].sort(),
    )
  })

  test('Trae, which splits its command at spaces, gets node by name', async () => {
    const machine = createMachine()
    await setup(machine, { ...program, node: '/Program Files/node' }, 'trae', {})
    expect(machine.json('shop/.trae/mcp.json').mcpServers.beckon.command).toBe('node')
  })

  test('an entry for /mcp becomes one for the shim', async () => {
    const remote = { type: 'http', url: 'https://beckon.example/mcp', headers: { Authorization: 'Bearer x' } }
    const machine = createMachine({ '.cursor/mcp.json': JSON.stringify({ mcpServers: { beckon: remote } }) })
    await run(machine, 'cursor')
    expect(machine.json('.cursor/mcp.json').mcpServers.beckon).toEqual(start)
  })

  test('node is named by its link on PATH, which outlasts an upgrade', async () => {
    const machine = createMachine({ 'Cellar/22.1/node': '', 'bin/other': '' })
    symlinkSync(machine.path('Cellar/22.1/node'), machine.path('bin/node'))
    machine.environment.variables = { PATH: machine.path('bin') }
    await setup(machine, { ...program, node: machine.path('Cellar/22.1/node') }, 'cursor', {})
    expect(machine.json('.cursor/mcp.json').mcpServers.beckon.command).toBe(machine.path('bin/node'))
  })
})

describe("Claude Code's setting for every server", () => {
  const budget = (machine) => machine.json('.claude.json').mcpServers.beckon.env.BECKON_WAIT_SECONDS

  test('is made once the user agrees, and is not asked about again', async () => {
    const machine = createMachine({}, { agrees: true })
    await run(machine, 'claude-code')
    await run(machine, 'claude-code')
    expect(machine.questions).toHaveLength(1)
    expect(machine.json('.claude/settings.json')).toEqual({
      permissions: { allow: ['mcp__beckon__interactive_feedback', 'mcp__beckon__notify_user'] },
      env: { CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS: '0' },
    })
    expect(budget(machine)).toBe('86100')
  })

  test('is left out otherwise, and the budget then stays under two minutes', async () => {
    const machine = createMachine()
    await run(machine, 'claude-code')
    expect(machine.json('.claude/settings.json').env).toBeUndefined()
    expect(budget(machine)).toBe('110')
  })

  test('raises the budget that setup wrote, and keeps a shorter one that the user chose', async () => {
    const machine = createMachine()
    await run(machine, 'claude-code')
    await run(machine, 'claude-code', { yes: true })
    expect(budget(machine)).toBe('86100')

    machine.write('.claude.json', machine.read('.claude.json').replace('"86100"', '"50"'))
    await run(machine, 'claude-code')
    expect(budget(machine)).toBe('50')
  })

  test('does not count if its file could not be edited', async () => {
    const machine = createMachine({ '.claude/settings.json': '{' })
    expect(await run(machine, 'claude-code', { yes: true, hooks: true })).toBe(1)
    expect(machine.output).toContain('One file could not be changed')
    expect(budget(machine)).toBe('110')
  })
})

describe("the user's files", () => {
  const theirs = {
    '.claude.json': '{\n  "big": 12345678901234567890,\n  "mcpServers": {}\n}',
    '.claude/settings.json':
      '{\n  "env": {"CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS": "0"},\n  "hooks": {\n    "Stop": [\n      {"hooks": [{"command": "say done"}]}\n    ]\n  }\n}\n',
    '.claude/CLAUDE.md': '# Mine\r\nNo final line break',
    '.codex/config.toml': '\uFEFF# mine\r\n[mcp_servers.other]\r\nenv = { SECRET = "hunter2" }\r\n',
    '.config/Code/User/mcp.json': '\uFEFF{\r\n\t// mine\r\n\t"servers": {\r\n\t\t"a": { "env": {}, },\r\n\t},\r\n}',
    '.config/opencode/opencode.jsonc': '{"mcp":{"other":{"environment":{"SECRET":"hunter2"}}}}',
    '.gemini/settings.json': '{}',
    '.gemini/GEMINI.md': '',
    '.copilot/mcp-config.json': '{"mcpServers":{}}',
    '.cursor/hooks.json': '{"version":1,"hooks":{"stop":[{"command":"say done"}]}}',
  }
  const everything = { yes: true, hooks: true, rules: true }

  test('are the same after a second run, and as they were after --remove', async () => {
    const machine = createMachine(theirs)
    await run(machine, undefined, everything)
    const once = machine.files()
    for (const [name, text] of Object.entries(theirs)) expect(once[name], name).not.toBe(text)
    expect(machine.output).not.toContain('hunter2')

    await run(machine, undefined, everything)
    expect(machine.files()).toEqual(once)
    await run(machine, undefined, { remove: true })
    expect(machine.files()).toEqual(theirs)
  })

  test('get none for Gemini CLI where only Antigravity CLI uses their folder', async () => {
    const machine = createMachine({ '.gemini/antigravity-cli/settings.json': '{}' })
    await run(machine, undefined, { yes: true })
    expect(Object.keys(machine.files()).filter((name) => name.startsWith('.gemini'))).toEqual([
      '.gemini/antigravity-cli/settings.json',
      '.gemini/config/mcp_config.json',
    ])
  })

  test('are empty again after --remove if they were empty', async () => {
    const machine = createMachine({ '.cursor/mcp.json': '' })
    await run(machine, 'cursor')
    await run(machine, 'cursor', { remove: true })
    expect(machine.files()).toEqual({ '.cursor/mcp.json': '' })
  })

  test('that setup made are gone after --remove, with their folders, even if the client is not installed', async () => {
    const machine = createMachine({ 'shop/.github/ci.yml': 'on: push' })
    for (const client of ['claude-code', 'codex', 'vscode'])
      await run(machine, client, { ...everything, project: true })
    expect(await run(machine, undefined, { remove: true, project: true })).toBe(0)
    expect(readdirSync(machine.path('shop'), { recursive: true }).map(withSlashes)).toEqual([
      '.github',
      '.github/ci.yml',
    ])
  })

  test('are untouched by a dry run, which shows the change', async () => {
    const variables = { BECKON_URL: 'https://beckon.example', BECKON_TOKEN: 'secret-token' }
    const machine = createMachine(theirs, { variables })
    await run(machine, undefined, { ...everything, dryRun: true })
    expect(machine.output).toContain('+ mcp_servers.beckon')
    expect(machine.files()).toEqual(theirs)
    expect(existsSync(machine.path('.beckon'))).toBe(false)
  })

  test('keep the entry when only the hooks are removed', async () => {
    const machine = createMachine(theirs)
    await run(machine, undefined, { yes: true })
    const withoutHooks = machine.files()
    await run(machine, undefined, { hooks: true })
    expect(machine.output).toMatch(/on for new users, hooks send your relay the start of each prompt/)
    await run(machine, undefined, { remove: true, hooks: true })
    expect(machine.files()).toEqual(withoutHooks)
  })

  test.each([
    ['an empty file', ''],
    ['no file yet', undefined],
  ])('stay a symlink when it leads to %s', async (_, content) => {
    const machine = createMachine(content === undefined ? {} : { 'dotfiles/mcp.json': content })
    mkdirSync(machine.path('.cursor'))
    symlinkSync('../dotfiles/mcp.json', machine.path('.cursor/mcp.json'))
    await run(machine, 'cursor')
    expect(lstatSync(machine.path('.cursor/mcp.json')).isSymbolicLink()).toBe(true)
    expect(machine.json('dotfiles/mcp.json').mcpServers.beckon).toEqual(start)
  })

  test.skipIf(isWindows)('keep their mode', async () => {
    const machine = createMachine({ '.cursor/mcp.json': '{}' })
    chmodSync(machine.path('.cursor/mcp.json'), 0o664)
    await run(machine, 'cursor')
    expect(statSync(machine.path('.cursor/mcp.json')).mode & 0o777).toBe(0o664)
  })

  test.each([
    [Buffer.from('{\n  "a": 1,\n  oops\n}'), 'is not valid JSON at line 3'],
    [Buffer.from('\uFEFF{}', 'utf16le'), 'must be saved as UTF-8'],
    [Buffer.from('{\n"caf\xe9": 1}', 'latin1'), 'another encoding at line 2'],
  ])('are left alone if unreadable, with the reason and the entry to paste (%#)', async (bytes, reason) => {
    const machine = createMachine({ '.cursor/mcp.json': bytes, '.gemini/settings.json': '' })
    expect(await run(machine)).toBe(1)
    expect(readFileSync(machine.path('.cursor/mcp.json'))).toEqual(bytes)
    expect(machine.output).toContain(reason)
    expect(machine.output).toContain('"beckon": {')
    expect(machine.json('.gemini/settings.json').mcpServers.beckon).toMatchObject(start)
  })
})

test("--project writes only in the project, and keeps a variable's token in the private login file", async () => {
  const variables = { BECKON_URL: 'https://beckon.example', BECKON_TOKEN: 'secret-token' }
  const machine = createMachine({}, { variables })
  for (const client of ['claude-code', 'codex', 'gemini', 'opencode', 'copilot', 'cursor', 'vscode', 'trae']) {
    await run(machine, client, { project: true, yes: true, hooks: true, rules: true })
  }
  const files = machine.files()
  expect(Object.keys(files).filter((name) => !name.startsWith('shop/'))).toEqual([])
  expect(JSON.stringify(files) + machine.output).not.toContain('secret-token')
  expect(files['shop/AGENTS.md'].match(/beckon:start/g)).toHaveLength(1)
  expect(machine.json('.beckon/login.json').token).toBe('secret-token')
  await expect(run(machine, 'windsurf', { project: true })).rejects.toThrow('Run this without --project')
})

test.skipIf(isWindows)(
  'a hook follows the program when it moves, and a shell can run it from an awkward path',
  async () => {
    const machine = createMachine({ "it's $HOME/beckon.js": 'console.log(process.argv.slice(2).join())' })
    await run(machine, 'codex', { hooks: true })
    await setup(machine, { node: process.execPath, script: machine.path("it's $HOME/beckon.js") }, 'codex', {})
    const { PermissionRequest } = machine.json('.codex/hooks.json').hooks
    expect(PermissionRequest).toMatchObject([{ hooks: [{ type: 'command', timeout: 86_400 }] }])
    expect(execFileSync('sh', ['-c', PermissionRequest[0].hooks[0].command], { encoding: 'utf8' })).toBe('hook,codex\n')
  },
)

test("a project's hooks for Claude Code call no MCP server, and those that did are replaced", async () => {
  const machine = createMachine()
  await run(machine, 'claude-code', { hooks: true })
  machine.write('shop/.claude/settings.local.json', machine.read('.claude/settings.json'))
  await run(machine, 'claude-code', { project: true })
  expect(machine.read('shop/.claude/settings.local.json')).not.toContain('mcp_tool')
  const { PreToolUse, PostToolBatch } = machine.json('shop/.claude/settings.local.json').hooks
  for (const groups of [PreToolUse, PostToolBatch]) {
    expect(groups).toEqual([{ hooks: [expect.objectContaining({ type: 'command' })] }])
  }
})

test('hooks that open with a quoted path are rewritten in place, and removed', async () => {
  const hooks = [{ type: 'command', command: '"C:/Program Files/nodejs/node.exe" "C:/A B/beckon.js" hook codex' }]
  const machine = createMachine(
    { '.codex/hooks.json': JSON.stringify({ hooks: { Stop: [{ hooks }] } }) },
    { platform: 'win32' },
  )
  await setup(machine, { node: 'C:\\Program Files\\nodejs\\node.exe', script: 'C:\\A B\\beckon.js' }, 'codex', {})
  expect(machine.json('.codex/hooks.json').hooks.Stop).toMatchObject([
    { hooks: [{ command: 'C:/"Program Files"/nodejs/node.exe C:/"A B"/beckon.js hook codex' }] },
  ])
  expect(machine.output).toContain('type /hooks')
  await run(machine, 'codex', { remove: true })
  expect(machine.read('.codex/hooks.json')).not.toContain('beckon')
})

describe('Claude Desktop on Windows', () => {
  const folder = 'AppData/Local/Packages/Claude_pzs8sxrjxfjjc'
  const packaged = `${folder}/LocalCache/Roaming/Claude/claude_desktop_config.json`
  const plain = 'AppData/Roaming/Claude/claude_desktop_config.json'
  const withEntry = (machine) =>
    Object.keys(machine.files()).filter((name) => machine.read(name).includes(program.script))

  test.each([
    [{ [`${folder}/Settings/settings.dat`]: '' }, packaged],
    [{ [packaged]: '{}', [plain]: '{}' }, packaged],
    [{ [`${folder}/Settings/settings.dat`]: '', [plain]: '{}' }, plain],
  ])('with %j gets its entry in %s', async (files, expected) => {
    const machine = createMachine(files, { platform: 'win32' })
    await run(machine)
    expect(withEntry(machine)).toEqual([expected])
  })

  test('has an entry outside its package renewed and removed too', async () => {
    const old = JSON.stringify({ mcpServers: { beckon: { command: 'node', args: ['gone.js', 'mcp'] } } })
    const machine = createMachine({ [packaged]: '{}', [plain]: old }, { platform: 'win32' })
    await run(machine)
    expect(withEntry(machine).sort()).toEqual([packaged, plain])
    await run(machine, undefined, { remove: true })
    expect(withEntry(machine)).toEqual([])
  })
})

test.each([
  ['linux', '.config/devin/mcp_config.json'],
  ['darwin', '.config/devin/mcp_config.json'],
  ['win32', 'AppData/Roaming/devin/mcp_config.json'],
])('on %s the name windsurf also sets up Devin Desktop, and devin removes both', async (platform, file) => {
  const machine = createMachine({ [file]: '{}' }, { platform })
  await run(machine, 'windsurf')
  for (const name of [file, '.codeium/windsurf/mcp_config.json'])
    expect(machine.json(name).mcpServers.beckon).toEqual(start)
  await run(machine, 'devin', { remove: true })
  expect(machine.files()).toEqual({ [file]: '{}' })
})

async function planOf(machine) {
  machine.output = ''
  await setup(machine, program, undefined, { yes: true, dryRun: true, plan: true })
  return JSON.parse(machine.output.split('\n')[0])
}

test('the plan for `up` names what would change, and nothing once that is done', async () => {
  const machine = createMachine({ '.claude.json': '{}' })
  const changed = ['~/.claude/settings.json', '~/.claude.json'].map(normalize)
  expect(await planOf(machine)).toEqual({ found: true, changed, failed: 0, affectsOtherServers: true })
  expect(machine.files()).toEqual({ '.claude.json': '{}' })

  await setup(machine, program, undefined, { yes: true })
  expect(await planOf(machine)).toEqual({ found: true, changed: [], failed: 0, affectsOtherServers: false })
})

test('the plan says when there is no client', async () => {
  expect(await planOf(createMachine())).toMatchObject({ found: false, changed: [] })
})
