import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { atMost, median, printTable, residentMiB } from './support/figures.ts'

const program = fileURLToPath(new URL('../dist/cli/beckon.js', import.meta.url))
const rounds = 21
const targets = { time: 4.5, memory: 1.6, listBytes: 3_600 }
/** By then the shim has also loaded what it puts off until the client has its tools. */
const settledMs = 500

const clientInfo = { name: 'bench', version: '1' }
const envelope = {
  'io.modelcontextprotocol/protocolVersion': '2026-07-28',
  'io.modelcontextprotocol/clientInfo': clientInfo,
  'io.modelcontextprotocol/clientCapabilities': {},
}

/** What a client sends before it has the tools. Each request waits for its reply. */
const openings: Record<string, object[]> = {
  '2025-11-25': [
    { id: 1, method: 'initialize', params: { protocolVersion: '2025-11-25', capabilities: {}, clientInfo } },
    { method: 'notifications/initialized' },
    { id: 2, method: 'tools/list' },
  ],
  '2026-07-28': [
    { id: 1, method: 'server/discover', params: { _meta: envelope } },
    { id: 2, method: 'tools/list', params: { _meta: envelope } },
  ],
}

type Sample = { ms: number; mib: number }
type ShimSample = Sample & { listBytes: number }

/** The shim's start, as ratios to a Node that does nothing. Rounds are interleaved, so that load hits both alike. */
export async function run(): Promise<void> {
  const floor: Sample[] = []
  const shims = Object.entries(openings).map(([revision, messages]) => ({
    revision,
    messages,
    samples: [] as ShimSample[],
  }))
  for (let round = 0; round < rounds; round++) {
    floor.push(await measureBareNode())
    for (const { messages, samples } of shims) samples.push(await measureShim(messages))
  }

  const base = medians(floor)
  const rows = shims.flatMap(({ revision, samples }) => {
    const { ms, mib } = medians(samples)
    const [{ listBytes }] = samples
    return [
      [`Start to \`tools/list\`, ms (${revision})`, ms, base.ms, ms / base.ms, atMost(ms / base.ms, targets.time)],
      [`Memory, MiB (${revision})`, mib, base.mib, mib / base.mib, atMost(mib / base.mib, targets.memory)],
      [`The result of \`tools/list\`, bytes (${revision})`, listBytes, '', '', atMost(listBytes, targets.listBytes)],
    ]
  })
  printTable(['', 'Shim', '`node -e 0`', 'Ratio', 'Target'], rows)
}

async function measureBareNode(): Promise<Sample> {
  const startedAt = performance.now()
  await once(spawn(process.execPath, ['-e', '0'], { env: {} }), 'exit')
  const ms = performance.now() - startedAt
  // That process is gone before it can be weighed, so a second one says its own size.
  const bytes = execFileSync(process.execPath, ['-p', 'process.memoryUsage.rss()'], { env: {}, encoding: 'utf8' })
  return { ms, mib: Number(bytes) / 2 ** 20 }
}

async function measureShim(messages: object[]): Promise<ShimSample> {
  const startedAt = performance.now()
  const shim = spawn(process.execPath, [program, 'mcp'], { env: {}, stdio: ['pipe', 'pipe', 'inherit'] })
  const replies = createInterface({ input: shim.stdout })[Symbol.asyncIterator]()
  let reply = ''
  for (const message of messages) {
    shim.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`)
    if ('id' in message) reply = (await replies.next()).value ?? ''
  }
  const ms = performance.now() - startedAt
  await sleep(settledMs)
  const mib = residentMiB(Number(shim.pid))
  shim.stdin.end()
  await once(shim, 'exit')
  if (!reply.includes('interactive_feedback')) throw new Error(`The shim did not list its tools: ${reply}`)
  return { ms, mib, listBytes: Buffer.byteLength(JSON.stringify(JSON.parse(reply).result)) }
}

function medians(samples: Sample[]): Sample {
  return { ms: median(samples.map(({ ms }) => ms)), mib: median(samples.map(({ mib }) => mib)) }
}
