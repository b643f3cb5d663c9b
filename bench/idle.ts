import { setTimeout as sleep } from 'node:timers/promises'
import { startBeckon, startFloor } from './peers/index.ts'
import { atMost, cpuMs, printTable, residentMiB } from './support/figures.ts'

/** V8 gives back the memory that starting took at a time of its own choosing, within about 110 s. */
const idleSeconds = 120

export async function run(): Promise<void> {
  const peers = [await startBeckon(), await startFloor()]
  const read = (figureOf: (pid: number) => number): number[] => peers.map(({ pid }) => figureOf(pid))
  try {
    await sleep(3_000)
    const [started, cpuBefore] = [read(residentMiB), read(cpuMs)]
    await sleep(idleSeconds * 1000)
    const [settled, cpu] = [read(residentMiB), read(cpuMs)]
    const ratio = settled[0] / settled[1]
    printTable(
      ['', 'Beckon', 'Floor', 'Ratio', 'Target'],
      [
        ['Resident MiB, just started', ...started, started[0] / started[1], ''],
        ['Resident MiB, after two minutes', ...settled, ratio, atMost(ratio, 1.7)],
        ['CPU, ms a second', ...cpu.map((ms, index) => (ms - cpuBefore[index]) / idleSeconds), '', ''],
      ],
    )
  } finally {
    await Promise.all(peers.map((peer) => peer.stop()))
  }
}
