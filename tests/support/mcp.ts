import { mkdirSync, mkdtempSync, realpathSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { removeHome } from './home.ts'
import { cliProgram } from './relay-process.ts'

/** Loaded on demand, since each line of the SDK is slow to import. 2.x speaks the current revision, and 1.x the one before. */
async function loadSdk(sdk) {
  if (sdk === 1) {
    return {
      ...(await import('@modelcontextprotocol/sdk/client/index.js')),
      ...(await import('@modelcontextprotocol/sdk/client/stdio.js')),
      ...(await import('@modelcontextprotocol/sdk/types.js')),
      ...(await import('@modelcontextprotocol/sdk/client/streamableHttp.js')),
    }
  }
  return { ...(await import('@modelcontextprotocol/client')), ...(await import('@modelcontextprotocol/client/stdio')) }
}

async function connectAgent({ Client, ListRootsRequestSchema }, transport, { sdk, name, roots = undefined }) {
  const client = new Client(
    { name, version: '1.0.0' },
    {
      ...(sdk === 2 && { versionNegotiation: { mode: { pin: '2026-07-28' } } }),
      ...(roots && { capabilities: { roots: { listChanged: true } } }),
    },
  )
  if (roots) {
    const list = async () => ({ roots: (await roots()).map((uri) => ({ uri })) })
    client.setRequestHandler(ListRootsRequestSchema ?? 'roots/list', list)
  }
  await client.connect(transport)

  /** Gives the result, with its `text`, its `images`, and the `handle` of a "no answer yet". */
  async function call(tool, args, options = {}) {
    const params = { name: tool, arguments: args }
    const patient = { timeout: 600_000, ...options }
    const result = await (sdk === 1 ? client.callTool(params, undefined, patient) : client.callTool(params, patient))
    const { text } = result.content[0]
    return { ...result, text, images: result.content.slice(1), handle: text.match(/resume="([^"]+)"/)?.[1] }
  }
  return {
    client,
    /** `options` are the SDK's: `signal`, `timeout`, `onprogress`. */
    ask: (args, options?) => call('interactive_feedback', args, options),
    notify: (args, options?) => call('notify_user', args, options),
    close: () => client.close(),
  }
}

/**
 * The built shim under a real MCP client, with a temporary HOME and, unless `cwd` is given, a directory in it called
 * `shop`. `roots` gives the URIs of the client's roots. Call `close()` when done.
 */
export async function startShim({
  url = undefined,
  token = undefined,
  env = {},
  args = [],
  cwd = undefined,
  sdk = 1,
  name = 'test-client',
  program = cliProgram,
  roots = undefined,
} = {}) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'beckon-shim-')))
  const directory = cwd ?? join(home, 'shop')
  mkdirSync(directory, { recursive: true })
  const library = await loadSdk(sdk)
  const transport = new library.StdioClientTransport({
    command: process.execPath,
    args: [program, 'mcp', ...args],
    cwd: directory,
    env: { HOME: home, ...(url && { BECKON_URL: url }), ...(token && { BECKON_TOKEN: token }), ...env },
    stderr: 'pipe',
  })
  let stderr = ''
  transport.stderr.on('data', (text) => (stderr += text))
  const agent = await connectAgent(library, transport, { sdk, name, roots })
  const exited = new Promise((resolve) => (agent.client.onclose = resolve))

  return {
    ...agent,
    home,
    directory,
    pid: transport.pid,
    stderr: () => stderr,
    async kill(signal = 'SIGKILL') {
      process.kill(transport.pid, signal)
      await exited
    },
    async close() {
      await agent.close()
      await removeHome(home)
    },
  }
}

/** A real MCP client on a relay's `/mcp`. Call `close()` when done. */
export async function connectOverHttp({ url, token, query = '', sdk = 1, name = 'test-client', fetch = undefined }) {
  const library = await loadSdk(sdk)
  const requestInit = { headers: { authorization: `Bearer ${token}` } }
  const transport = new library.StreamableHTTPClientTransport(new URL(`${url}/mcp${query}`), { requestInit, fetch })
  return connectAgent(library, transport, { sdk, name })
}

/** Waits until the user's inbox holds an open question with this message, and gives it. */
export async function openQuestion(user, message) {
  const { vi } = await import('vitest')
  return vi.waitUntil(
    async () => (await user.get('/questions?state=open')).body.items.findLast((item) => item.message === message),
    { timeout: 60_000, interval: 20 },
  )
}
