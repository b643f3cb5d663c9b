import { execFileSync } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'

export function percentile(values: number[], fraction: number): number {
  const sorted = values.toSorted((a, b) => a - b)
  return sorted[Math.min(sorted.length - 1, Math.floor(sorted.length * fraction))]
}

export const median = (values: number[]): number => percentile(values, 0.5)

export async function timed(action: () => Promise<unknown>): Promise<number> {
  const start = performance.now()
  await action()
  return performance.now() - start
}

/** Of all its threads, and to the nanosecond, where `ps` counts hundredths of a second. It needs Linux. */
export function cpuMs(pid: number): number {
  const ofThread = (id: string) => Number.parseInt(readFileSync(`/proc/${pid}/task/${id}/schedstat`, 'utf8'), 10)
  return readdirSync(`/proc/${pid}/task`).reduce((sum, id) => sum + ofThread(id), 0) / 1e6
}

export function residentMiB(pid: number): number {
  return Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)])) / 1024
}

/** Measures each subject in turn, round after round, so that a slow moment of the machine touches them all. */
export async function interleave<Subject>(
  subjects: Subject[],
  rounds: number,
  measure: (subject: Subject) => Promise<number>,
): Promise<number[]> {
  const samples = subjects.map((): number[] => [])
  for (let round = 0; round < rounds; round++) {
    for (const [index, subject] of subjects.entries()) samples[index].push(await measure(subject))
  }
  return samples.map(median)
}

export const figure = (value: number): string =>
  value.toLocaleString(
    'en',
    value < 100 ? { maximumSignificantDigits: value < 10 ? 3 : 2 } : { maximumFractionDigits: 0 },
  )

export const atMost = (value: number, target: number): string =>
  `at most ${target}: ${value <= target ? 'met' : 'missed'}`

export const atLeast = (value: number, target: number): string =>
  `at least ${target}: ${value >= target ? 'met' : 'missed'}`

export function printTable(head: string[], rows: (string | number)[][]): void {
  const line = (cells: (string | number)[]) =>
    `| ${cells.map((cell) => (typeof cell === 'number' ? figure(cell) : cell)).join(' | ')} |`
  console.log([line(head), line(head.map(() => '---')), ...rows.map(line)].join('\n'))
}
