import { startBeckon, startFloor, startNtfy } from './peers/index.ts'
import { cyclesPerSecond, wakeTime } from './support/cycles.ts'
import { atLeast, atMost, interleave, printTable } from './support/figures.ts'

export async function run(): Promise<void> {
  const peers = [await startBeckon(), await startFloor(), await startNtfy()]
  const crowds = await Promise.all(peers.map((peer) => Promise.all(Array.from({ length: 64 }, () => peer.connect()))))
  try {
    for (const pairs of crowds) await cyclesPerSecond(pairs, 3)
    const rate = await interleave(crowds, 5, (pairs) => cyclesPerSecond(pairs, 2))
    const wake = await interleave(crowds, 5, ([pair]) => wakeTime(pair, 50))
    const [ofFloor, ofNtfy, wakeRatio] = [rate[0] / rate[1], rate[0] / rate[2], wake[0] / wake[1]]
    printTable(
      ['', ...peers.map((peer) => peer.name), 'Ratio', 'Target'],
      [
        ['Cycles a second, 64 clients, against the floor', ...rate, ofFloor, atLeast(ofFloor, 0.2)],
        ['The same, against ntfy', '', '', '', ofNtfy, atLeast(ofNtfy, 3)],
        ['Answer to woken poll, p50, ms, against the floor', ...wake, wakeRatio, atMost(wakeRatio, 5)],
      ],
    )
  } finally {
    for (const pair of crowds.flat()) pair.close()
    await Promise.all(peers.map((peer) => peer.stop()))
  }
}
