import { setTimeout as sleep } from 'node:timers/promises'
import { type Pair, type Peer, startBeckon, startFloor, startNtfy } from './peers/index.ts'
import { atMost, printTable, residentMiB } from './support/figures.ts'

const heldPolls = 10_000

async function measure(peer: Peer): Promise<number> {
  const pairs: Pair[] = []
  let released = 0
  try {
    const hold = async () => {
      const pair = await peer.connect({ answers: false })
      pairs.push(pair)
      pair.wait(await pair.ask()).catch(() => released++)
    }
    while (pairs.length < heldPolls) await Promise.all(Array.from({ length: 50 }, hold))
    await sleep(3_000)
    if (released > 0) throw new Error(`${peer.name} let ${released} polls go before they were measured.`)
    return residentMiB(peer.pid)
  } finally {
    for (const pair of pairs) pair.close()
    await peer.stop()
  }
}

export async function run(): Promise<void> {
  const results = []
  for (const start of [startBeckon, startFloor, startNtfy]) results.push(await measure(await start()))
  const ratio = results[0] / results[1]
  printTable(
    ['Resident MiB', 'Beckon', 'Floor', 'ntfy', 'Ratio to the floor', 'Target'],
    [['With 10,000 held polls', ...results, ratio, atMost(ratio, 1.7)]],
  )
}
