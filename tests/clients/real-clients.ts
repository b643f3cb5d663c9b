import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { expect, inject, onTestFinished, vi } from 'vitest'
import { removeHome } from '../support/home.ts'
import { cliProgram, runProgram } from '../support/relay-process.ts'
import { runIsolated } from './namespace.ts'
import { startModel } from './scripted-model.ts'

const installed = (path) => join(inject('clientModules'), path)
const prompt = 'Do the task.'
const key = 'made-up-key'

/** How to point each client at the scripted model. Nothing here mentions Beckon: that is left to `beckon setup`. */
const clients = {
  'claude-code': (url, flags) => ({
    command: [installed(`@anthropic-ai/claude-code-linux-${process.arch}/claude`), '-p', prompt, ...flags],
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: key,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_TELEMETRY: '1',
      DISABLE_AUTOUPDATER: '1',
    },
  }),
  codex: (url, flags, cwd) => ({
    command: [
      process.execPath,
      installed('@openai/codex/bin/codex.js'),
      'exec',
      '--skip-git-repo-check',
      ...flags,
      prompt,
    ],
    env: { SCRIPTED_KEY: key },
    // The model is left unset, because the default one reaches tools in a way of its own.
    files: {
      '.codex/config.toml': `model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false

[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"

[projects."${cwd}"]
trust_level = "trusted"
`,
    },
  }),
  gemini: (url, flags, cwd) => ({
    command: [
      process.execPath,
      installed('@google/gemini-cli/bundle/gemini.js'),
      ...(flags.length > 0 ? flags : ['-m', 'gemini-2.5-flash', '-p', prompt]),
    ],
    env: { GEMINI_API_KEY: key, GOOGLE_GEMINI_BASE_URL: url },
    files: {
      '.gemini/trustedFolders.json': JSON.stringify({ [cwd]: 'TRUST_FOLDER' }),
      '.gemini/settings.json': JSON.stringify({
        security: { auth: { selectedType: 'gemini-api-key' } },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
        general: { enableAutoUpdate: false },
      }),
    },
  }),
  opencode: (url, flags) => ({
    command: [
      installed(`opencode-linux-${process.arch}/bin/opencode`),
      ...(flags.length > 0 ? flags : ['run', prompt]),
    ],
    env: Object.fromEntries(
      ['AUTOUPDATE', 'MODELS_FETCH', 'DEFAULT_PLUGINS', 'LSP_DOWNLOAD'].map((name) => [
        `OPENCODE_DISABLE_${name}`,
        '1',
      ]),
    ),
    files: {
      '.config/opencode/opencode.json': JSON.stringify({
        model: 'scripted/one',
        provider: {
          scripted: {
            npm: '@ai-sdk/openai-compatible',
            options: { baseURL: `${url}/v1`, apiKey: key },
            models: { one: { modalities: { input: ['text', 'image'], output: ['text'] } } },
          },
        },
      }),
    },
  }),
  copilot: (url, flags, cwd) => ({
    command: [
      installed(`@github/copilot-linux-${process.arch}/copilot`),
      ...(flags.length > 0 ? flags : ['-p', prompt]),
    ],
    env: {
      COPILOT_OFFLINE: 'true',
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_PROVIDER_API_KEY: key,
      COPILOT_MODEL: 'gpt-4.1',
      // It unpacks 235 MB of itself at its first start, which each test would otherwise repeat.
      COPILOT_PKG_CACHE_HOME: installed('.copilot'),
    },
    files: { '.copilot/config.json': JSON.stringify({ trustedFolders: [cwd] }) },
  }),
}

export const clientNames = Object.keys(clients)

/** Sets Beckon up in a fresh HOME, and starts the client on a script. `finished` resolves once it has exited well. */
export async function startClient(name, scene) {
  const { relay, user, steps, setupFlags = [], flags = [], files = {}, afterSetup, launch } = scene
  const home = scene.home ?? realpathSync(mkdtempSync(join(tmpdir(), 'beckon-client-')))
  if (!scene.home) onTestFinished(() => removeHome(home))
  const cwd = join(home, 'shop')
  mkdirSync(cwd, { recursive: true })
  const model = await startModel(steps)
  const { command, env, files: settings } = clients[name](model.url, flags, cwd)
  for (const [path, content] of Object.entries({
    ...settings,
    ...(typeof files === 'function' ? files(cwd) : files),
  })) {
    mkdirSync(dirname(join(home, path)), { recursive: true })
    writeFileSync(join(home, path), content)
  }

  async function setUp() {
    const login = { HOME: home, BECKON_URL: relay.url, BECKON_TOKEN: user.agent.token }
    const setup = await runProgram(cliProgram, ['setup', name, '--yes', ...setupFlags], { env: login, cwd })
    expect(setup.status, setup.stdout + setup.stderr).toBe(0)
    return setup.stdout
  }
  // A HOME that the test brings has been set up already.
  const setupOutput = scene.home ? '' : await setUp()
  afterSetup?.(home)

  const ports = relay ? [model.port, relay.port] : [model.port]
  const options = { ports, env: { HOME: home, PATH: '/usr/bin:/bin', ...env }, cwd }
  const finished = runIsolated(launch?.(command, home) ?? command, options).then(({ status, output }) => {
    expect(status, output).toBe(0)
    return output
  })

  /** The user's next open question. It fails with the client's output if that ends without asking. */
  async function nextQuestion() {
    const asked = vi.waitUntil(async () => (await user.get('/questions?state=open')).body.items[0], { timeout: 80_000 })
    const ended = finished.then((output) => Promise.reject(new Error(`${name} ended without asking:\n${output}`)))
    return Promise.race([asked, ended])
  }
  return { cwd, setupOutput, turns: model.turns, finished, nextQuestion }
}
