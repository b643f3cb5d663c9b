import { readdirSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { parseArgs } from 'node:util'
import { buildRelease, today } from '../../tests/release/build.ts'
import { startPostgres } from '../../tests/support/postgres.ts'
import { figure, median, printTable, residentMiB } from '../support/figures.ts'
import { type Stage, startStage } from './stage.ts'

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
  ? { agents: 20, people: 4, kills: 10, minutes: 0 }
  : { agents: 200, people: 20, kills: values.postgres ? 100 : 300, minutes: 20 }
const size = Object.fromEntries(Object.entries(usual).map(([name, count]) => [name, Number(values[name] ?? count)]))

// The seed fixes the sequence of choices. Which request meets which choice still depends on timing.
let state = Number(values.seed) >>> 0
function random(): number {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0
  return state / 2 ** 32
}

function report(passed: boolean, finding: string, details: string[] = []): void {
  console.log(
    [`${passed ? 'ok  ' : 'FAIL'} ${finding}`, ...details.slice(0, 10).map((line) => `       ${line}`)].join('\n'),
  )
  if (!passed) process.exitCode = 1
}

/** Kills a relay, each time just after something was acknowledged, and now and then a shim. */
async function killRepeatedly(
  { relays, agents, totals }: Stage,
  kills: number,
  between = async (_kill: number) => {},
): Promise<number> {
  const acknowledged = () => totals().questions + totals().answers
  const shimKills = []
  for (let kill = 0; kill < kills; kill++) {
    await sleep(random() * 2_000)
    const [before, deadline] = [acknowledged(), Date.now() + 20_000]
    while (acknowledged() === before && Date.now() < deadline) await sleep(2)
    const relay = relays[kill % relays.length]
    await relay.kill('SIGKILL')
    await between(kill)
    if (random() < 0.5) shimKills.push(agents[Math.floor(random() * agents.length)].killShim())
    await relay.start()
  }
  return (await Promise.all(shimKills)).length
}

async function watchSteadyState({ relays: [relay], faults }: Stage, minutes: number): Promise<void> {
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
  // The first quarter is the warm-up of the heap and of SQLite's cache.
  for (const [name, [, second, , last]] of Object.entries({ memory, 'file handles': handles })) {
    report(
      last <= second * 1.1,
      `${name}: the last quarter of ${minutes} minutes is ${figure(last / second)} times the second`,
    )
  }
}

console.log(`Seed ${values.seed}: ${size.agents} agents, ${size.people} people, ${size.kills} kills of the relay.`)
const postgres = values.postgres ? await startPostgres() : undefined
const release = values.upgrade ? buildRelease(values.upgrade) : undefined
const stage = await startStage({
  agents: size.agents,
  people: size.people,
  random,
  databaseUrl: postgres?.url,
  release,
})
const shimKills = await killRepeatedly(stage, size.kills, async (kill) => {
  if (release && kill >= size.kills / 2) stage.relays[0].program = today.relay
  if (postgres && kill % 10 === 5) await postgres.stop('immediate').then(postgres.start)
})
console.log(`Through the kills, ${stage.totals().questions} questions were acknowledged.`)
if (size.minutes > 0) await watchSteadyState(stage, size.minutes)
const problems = await stage.finish()
await postgres?.remove()
const totals = Object.entries(stage.totals()).map(([name, count]) => `${count} ${name}`)
report(
  problems.length === 0 && stage.totals().deliveries >= size.agents / 2,
  `${totals.join(', ')}, through ${stage.faults.count} network faults and ${shimKills} kills of shims: ` +
    `${problems.length} lost, duplicated or misdelivered`,
  problems,
)

const control = await startStage({ agents: 10, people: 2, random })
const [faulty] = control.relays
await faulty.kill()
faulty.env.NODE_OPTIONS = `--require ${JSON.stringify(fileURLToPath(new URL('late-commit.cjs', import.meta.url)))}`
await faulty.start()
await killRepeatedly(control, 6)
const losses = (await control.finish()).filter((problem) => problem.startsWith('lost'))
report(losses.length > 0, `a relay that replies before it commits is caught: ${losses.length} losses`)
