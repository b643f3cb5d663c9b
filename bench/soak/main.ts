import { setMaxListeners } from 'node:events'
import { readdirSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { parseArgs } from 'node:util'
import { buildRelease } from '../../tests/release/build.ts'
import { startPostgres } from '../../tests/support/postgres.ts'
import { figure, median, printTable } from '../support/figures.ts'
import { type Stage, startStage } from './stage.ts'

type Postgres = Awaited<ReturnType<typeof startPostgres>>

const { values } = parseArgs({
  options: {
    short: { type: 'boolean' },
    postgres: { type: 'boolean' },
    upgrade: { type: 'string' },
    seed: { type: 'string', default: '1' },
    ...Object.fromEntries(['agents', 'kills', 'minutes'].map((name) => [name, { type: 'string' }])),
  },
})
const usual = values.short
  ? { agents: 10, kills: 10, minutes: 0 }
  : {
      agents: 40,
      kills: values.upgrade ? 20 : values.postgres ? 100 : 300,
      minutes: values.upgrade || values.postgres ? 0 : 4,
    }
const size = Object.fromEntries(Object.entries(usual).map(([name, count]) => [name, Number(values[name] ?? count)]))

// The seed fixes the sequence of choices. Which request meets which choice still depends on timing.
let state = Number(values.seed) >>> 0
function random(): number {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0
  return state / 2 ** 32
}

const preload = (name: string): string => `--require ${JSON.stringify(fileURLToPath(new URL(name, import.meta.url)))}`

function report(passed: boolean, finding: string, details: string[] = []): void {
  console.log([`${passed ? 'ok  ' : 'FAIL'} ${finding}`, ...details.map((line) => `       ${line}`)].join('\n'))
  if (!passed) process.exitCode = 1
}

/** One fault often breaks the same promise many times, which would hide the others. */
const oneOfEachKind = (problems: string[]): string[] => [
  ...new Map(problems.map((text) => [text.split(':')[0], text])).values(),
]

async function until(what: string, holds: () => boolean): Promise<void> {
  const deadline = Date.now() + 90_000
  while (!holds() && Date.now() < deadline) await sleep(2)
  if (!holds()) report(false, `no ${what} for 90 s`)
}

/** A fault does most harm just after a promise. Counting them gives a slow machine as much work between two faults. */
async function untilAcknowledged({ acknowledged, agents }: Stage): Promise<void> {
  const goal = acknowledged() + random() * agents.length
  await until('acknowledgement', () => acknowledged() > goal)
}

/** Kills the relays in turn, now and then a shim, and PostgreSQL once for ten of them. */
async function killRepeatedly(stage: Stage, kills: number, postgres?: Postgres): Promise<void> {
  const { relays, agents, faults } = stage
  const replacing = []
  for (let kill = 0; kill < kills; kill++) {
    if (postgres && kill % 10 === 5) {
      await untilAcknowledged(stage)
      await postgres.stop('immediate')
      await postgres.start()
      faults.database++
    }
    await untilAcknowledged(stage)
    const relay = relays[kill % relays.length]
    await relay.kill('SIGKILL')
    faults.relays++
    const agent = agents[Math.floor(random() * agents.length)]
    if (random() < 0.5 && !agent.isAsleep()) replacing.push(agent.killShim())
    const starting = relay.start()
    // Clients that met every outage would back off for so long that the kills found little to harm.
    if (kill % 5 !== 4) stage.holdRequests(starting)
    await starting
  }
  await Promise.all(replacing)
  faults.shims += replacing.length
}

/** What the relay uses just after a collection. Until one, its memory shows only how long ago the last was. */
async function sample({ relays: [relay] }: Stage) {
  const from = relay.output.length
  const printed = () => /^memory (.+)\n/m.exec(relay.output.slice(from))?.[1]
  relay.child.kill('SIGUSR2')
  await until('figure for memory', () => printed() !== undefined)
  const { heapUsed, heapTotal, external, rss, compiled } = JSON.parse(printed())
  return {
    'Heap in use, MiB': (heapUsed + external) / 2 ** 20,
    'Data in the heap, MiB': (heapUsed + external - compiled) / 2 ** 20,
    'Compiled code, MiB': compiled / 2 ** 20,
    // V8 reserves more when it is busier, whatever it keeps.
    'Heap reserved, MiB': heapTotal / 2 ** 20,
    'Outside the heap, MiB': (rss - heapTotal) / 2 ** 20,
    'File handles': readdirSync(`/proc/${relay.child.pid}/fd`).length,
  }
}

async function watchSteadyState(stage: Stage, minutes: number): Promise<void> {
  stage.calmDown()
  const quarters: Record<string, number>[] = []
  while (quarters.length < 4) {
    const samples = []
    while (samples.length < 5) samples.push(await sleep(minutes * 3_000).then(() => sample(stage)))
    const medians = Object.keys(samples[0]).map((name) => [name, median(samples.map((one) => one[name]))])
    quarters.push({ ...Object.fromEntries(medians), 'Questions so far': stage.totals().questions })
  }
  printTable(
    ['Median in each quarter', '1', '2', '3', '4'],
    Object.keys(quarters[0]).map((name) => [name, ...quarters.map((one) => String(Number(one[name].toFixed(1))))]),
  )
  // In the first quarter, the relay is still warming up.
  const [, second, , last] = quarters
  const limits = {
    'Heap in use, MiB': second['Heap in use, MiB'] * 1.05,
    'Data in the heap, MiB': second['Data in the heap, MiB'] * 1.05,
    'Outside the heap, MiB': second['Outside the heap, MiB'] * 1.1,
    // Idle connections come and go, which in a small run is more than a tenth of the handles.
    'File handles': second['File handles'] * 1.1 + stage.agents.length / 2,
  }
  for (const [name, limit] of Object.entries(limits)) {
    report(last[name] <= limit, `${name}: the last quarter is ${figure(last[name] / second[name])} times the second`)
  }
}

/** The control: a ledger that finds nothing wrong with this relay proves nothing about the real one. */
async function catchLateCommits(): Promise<void> {
  const control = await startStage({ agents: 4, random, onlyQuestions: true })
  const [faulty] = control.relays
  await faulty.kill()
  faulty.env.NODE_OPTIONS = preload('late-commit.cjs')
  await faulty.start()
  await killRepeatedly(control, 4)
  const losses = (await control.abandon()).filter((problem) => problem.startsWith('lost'))
  report(losses.length > 0, `a relay that replies before it commits is caught: ${losses.length} losses`)
}

console.log(`Seed ${values.seed}: ${size.agents} agents, ${size.kills} kills of the relay.`)
// Each launcher and each sleeping machine has something to undo at the exit.
setMaxListeners(0, process)
const postgres = values.postgres ? await startPostgres() : undefined
// PostgreSQL detaches itself, and would outlive an interrupted run.
for (const signal of ['SIGINT', 'SIGTERM'])
  process.once(signal, () => Promise.resolve(postgres?.remove()).then(() => process.exit(1)))
const release = values.upgrade ? buildRelease(values.upgrade) : undefined
const stage = await startStage({
  agents: size.agents,
  random,
  longestSleepMs: values.short ? 4_000 : 40_000,
  env: size.minutes > 0 ? { NODE_OPTIONS: `--expose-gc ${preload('memory.cjs')}` } : {},
  databaseUrl: postgres?.url,
  release,
})
const listed = (counts: Record<string, number>): string =>
  Object.entries(counts)
    .map(([name, count]) => `${count} ${name}`)
    .join(', ')
process.once('exit', () => {
  console.log(`In all, at ${Math.round(process.uptime())} s: ${listed(stage.totals())}.`)
  console.log(`Faults: ${listed(stage.faults)}.`)
})
if (release) {
  await killRepeatedly(stage, Math.floor(size.kills / 2))
  await untilAcknowledged(stage)
  const open = await stage.upgrade()
  report(open > 0, `upgraded from ${values.upgrade} with ${open} questions open`)
}
await killRepeatedly(stage, size.kills - stage.faults.relays, postgres)
await until('example of each kind', () => stage.hasComplaints() || Object.values(stage.totals()).every(Boolean))
console.log(`Through the faults, which ended at ${Math.round(process.uptime())} s: ${listed(stage.totals())}.`)
if (size.minutes > 0) await watchSteadyState(stage, size.minutes)
// The two run together, since most of the finish is a wait for notifications that a kill cut short.
const [problems] = await Promise.all([stage.finish(), !postgres && !release && catchLateCommits()])
await postgres?.remove()
report(problems.length === 0, `${problems.length} broken promises`, oneOfEachKind(problems))
