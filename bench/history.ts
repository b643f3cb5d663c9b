import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { beckonPair } from './peers/index.ts'
import { openConnection } from './support/connection.ts'
import { cycle } from './support/cycles.ts'
import { atMost, interleave, median, percentile, printTable, timed } from './support/figures.ts'
import { startFilled } from './support/long-history.ts'

async function connect({ port }, user) {
  const person = await openConnection(port, user.headers)
  return { person, pair: beckonPair(await openConnection(port, user.agent.headers), person) }
}

async function compareSizes(relays): Promise<void> {
  const clients = await Promise.all(relays.map(({ relay, owner }) => connect(relay, owner)))
  const get = (path: string) => (client) => timed(() => client.person.send('GET', `/api/v1${path}`))
  const actions = {
    Inbox: get('/questions?state=open'),
    Answer: async ({ pair }) => {
      const id = await pair.ask()
      return timed(() => pair.answer(id))
    },
    'First page of history': get('/history'),
  }
  const rows = []
  for (const [name, action] of Object.entries(actions)) {
    const [small, large] = await interleave(clients, 100, action)
    rows.push([name, small, large, large / small, atMost(large / small, 1.5)])
  }
  for (const { pair } of clients) pair.close()
  printTable(['Median ms', '1,000 stored', '1,000,000 stored', 'Ratio', 'Target'], rows)
}

async function compareNeighbours({ relay, owner, other }): Promise<void> {
  const { pair } = await connect(relay, other)
  const rows = []
  for (const load of ['nothing', 'search', 'export', 'uploads']) {
    // In a process of its own, or the time it takes to send and receive would count as the relay's.
    const script = fileURLToPath(new URL('support/heavy-user.ts', import.meta.url))
    const child = spawn(process.execPath, ['--import', 'tsx', script, load, relay.url, owner.cookie], {
      stdio: ['ignore', 'pipe', 'inherit'],
    })
    await once(child.stdout, 'data')
    const times: number[] = []
    while (child.exitCode === null) {
      times.push(await timed(() => cycle(pair)))
      await sleep(5)
    }
    if (child.exitCode !== 0) throw new Error(`The ${load} load failed.`)
    const p99 = percentile(times, 0.99)
    rows.push([load, times.length, median(times), p99, atMost(p99, 100)])
  }
  pair.close()
  printTable(["Another user's whole cycle, beside", 'Cycles', 'p50, ms', 'p99, ms', 'Target'], rows)
}

export async function run(): Promise<void> {
  const relays = [await startFilled(1_000), await startFilled(1_000_000)]
  try {
    await compareSizes(relays)
    console.log()
    await compareNeighbours(relays[1])
  } finally {
    await Promise.all(relays.map(({ relay }) => relay.remove()))
  }
}
