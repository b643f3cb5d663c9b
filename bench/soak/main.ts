import { readdirSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { parseArgs } from 'node:util'
import { buildRelease } from '../../tests/release/build.ts'
import { startPostgres } from '../../tests/support/postgres.ts'
import { figure, median, printTable, residentMiB } from '../support/figures.ts'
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
    if (random() < 0.5) replacing.push(agents[Math.floor(random() * agents.length)].killShim())
    const starting = relay.start()
    // Clients that met every outage would back off for so long that the kills found little to harm.
    if (kill % 5 !== 4) stage.holdRequests(starting)
    await starting
  }
  faults.shims += (await Promise.all(replacing)).length
}

async function watchSteadyState({ relays: [relay], agents, faults }: Stage, minutes: number): Promise<void> {
  faults.share = 0
  const { pid } = relay.child
  const samples: { memory: number; handles: number }[] = []
  while (samples.length < minutes * 6) {
    await sleep(10_000)
    samples.push({ memory: residentMiB(pid), handles: readdirSync(`/proc/${pid}/fd`).length })
  }
  const quarters = (key: 'memory' | 'handles') =>
    [0, 1, 2, 3].map((n) =>
      median(samples.slice((n * samples.length) / 4, ((n + 1) * samples.length) / 4).map((sample) => sample[key])),
    )
  const [memory, handles] = [quarters('memory'), quarters('handles')]
  printTable(
    ['Median in each quarter', '1', '2', '3', '4'],
    [
      ['Resident MiB', ...memory],
      ['File handles', ...handles],
    ],
  )
  // The first quarter is the warm-up of the heap. SQLite's cache of 16 MiB goes on filling for longer.
  // Idle connections come and go, which in a small run is more than a tenth of the handles.
  const slack = { memory: 16, 'file handles': agents.length / 2 }
  for (const [name, [, second, , last]] of Object.entries({ memory, 'file handles': handles })) {
    report(
      last <= second * 1.1 + slack[name],
      `${name}: the last quarter of ${minutes} minutes is ${figure(last / second)} times the second`,
    )
  }
}

/** The control: a ledger that finds nothing wrong with this relay proves nothing about the real one. */
async function catchLateCommits(): Promise<void> {
  const control = await startStage({ agents: 4, random })
  const [faulty] = control.relays
  await faulty.kill()
  faulty.env.NODE_OPTIONS = `--require ${JSON.stringify(fileURLToPath(new URL('late-commit.cjs', import.meta.url)))}`
  await faulty.start()
  await killRepeatedly(control, 3)
  const losses = (await control.finish()).filter((problem) => problem.startsWith('lost'))
  report(losses.length > 0, `a relay that replies before it commits is caught: ${losses.length} losses`)
}

console.log(`Seed ${values.seed}: ${size.agents} agents, ${size.kills} kills of the relay.`)
const postgres = values.postgres ? await startPostgres() : undefined
// PostgreSQL detaches itself, and would outlive an interrupted run.
for (const signal of ['SIGINT', 'SIGTERM'])
  process.once(signal, () => Promise.resolve(postgres?.remove()).then(() => process.exit(1)))
const release = values.upgrade ? buildRelease(values.upgrade) : undefined
const stage = await startStage({
  agents: size.agents,
  random,
  databaseUrl: postgres?.url,
  release,
})
if (release) {
  await killRepeatedly(stage, Math.floor(size.kills / 2))
  await untilAcknowledged(stage)
  const open = await stage.upgrade()
  report(open > 0, `upgraded from ${values.upgrade} with ${open} questions open`)
}
await killRepeatedly(stage, size.kills - stage.faults.relays, postgres)
const listTotals = () =>
  Object.entries(stage.totals())
    .map(([name, count]) => `${count} ${name}`)
    .join(', ')
console.log(`Through the kills, which ended at ${Math.round(process.uptime())} s: ${listTotals()}.`)
// A release's shims ask only plain questions.
const expected = Object.keys(stage.totals()).filter((name) => !release || !['forms', 'secrets'].includes(name))
await until('example of each kind', () => expected.every((name) => stage.totals()[name] > 0))
if (size.minutes > 0) await watchSteadyState(stage, size.minutes)
const problems = await stage.finish()
await postgres?.remove()
const { relays, shims, database, network } = stage.faults
console.log(`In all, at ${Math.round(process.uptime())} s: ${listTotals()}.`)
console.log(
  `Faults: ${relays} kills of a relay, ${shims} of shims, ${database} of PostgreSQL, ${network} on the network.`,
)
report(problems.length === 0, `${problems.length} broken promises`, oneOfEachKind(problems))

if (!postgres && !release) await catchLateCommits()
