import { setTimeout as sleep } from 'node:timers/promises'
import { launchRelay } from '../tests/support/relay-process.ts'
import { launchReplicas } from '../tests/support/replicas.ts'
import { beckonPair } from './peers/index.ts'
import { openConnection } from './support/connection.ts'
import { cycle, cyclesPerSecond, wakeTime } from './support/cycles.ts'
import { atLeast, atMost, interleave, printTable } from './support/figures.ts'
import { startCountingPostgres } from './support/postgres-totals.ts'

export async function run(): Promise<void> {
  const postgres = await startCountingPostgres()
  const replicas = await launchReplicas(postgres.url, { env: { BECKON_QUOTAS: 'off' } })
  const alone = await launchRelay({ env: { BECKON_QUOTAS: 'off' } })
  const pairs = []
  try {
    const user = await replicas[0].addUser('bench')
    const connect = async (agentAt: number, personAt?: number) => {
      const person = replicas[personAt] && (await openConnection(replicas[personAt].port, user.headers))
      const pair = beckonPair(await openConnection(replicas[agentAt].port, user.agent.headers), person)
      pairs.push(pair)
      return pair
    }

    const crowd = await Promise.all(Array.from({ length: 64 }, (_, n) => connect(n % 2, (n + 1) % 2)))
    const own = await alone.addUser('bench')
    const onSqlite = await Promise.all(
      crowd.map(async () =>
        beckonPair(await openConnection(alone.port, own.agent.headers), await openConnection(alone.port, own.headers)),
      ),
    )
    pairs.push(...onSqlite)
    for (const clients of [crowd, onSqlite]) await cyclesPerSecond(clients, 4)
    const [rate, sqliteRate] = await interleave([crowd, onSqlite], 5, (clients) => cyclesPerSecond(clients, 2))
    const [local, across] = await interleave([await connect(0, 0), await connect(0, 1)], 5, (pair) =>
      wakeTime(pair, 30),
    )

    await postgres.untilIndexed()
    const ofCycle = await postgres.costOf(crowd.length, () => Promise.all(crowd.map(cycle)))
    const perSecond = async () => (await postgres.costOf(5, () => sleep(5_000))).statements
    await postgres.untilIndexed()
    const idle = await perSecond()
    const hold = async (_, n: number) => {
      const pair = await connect(n % 2)
      pair.wait(await pair.ask()).catch(() => {})
    }
    for (let held = 0; held < 2_000; held += 50) await Promise.all(Array.from({ length: 50 }, hold))
    await sleep(1_000)
    const holding = await perSecond()
    const busy = await postgres.busyConnections()

    printTable(
      ['Two replicas', 'Figure', 'Target'],
      [
        ['Answer to woken poll on the same replica, p50, ms', local, ''],
        ['The same on the other replica', across, ''],
        ['Ratio', across / local, atMost(across / local, 2)],
        ['Cycles a second across replicas, 64 clients', rate, ''],
        ['The same on one relay with SQLite', sqliteRate, ''],
        ['Ratio', rate / sqliteRate, atLeast(rate / sqliteRate, 0.2)],
        ['Statements in a cycle', ofCycle.statements, ''],
        ['Statements a second, idle', idle, ''],
        ['Statements a second, with 2,000 held polls', holding, ''],
        ['Database connections in use, with 2,000 held polls', busy, ''],
      ],
    )
  } finally {
    for (const pair of pairs) pair.close()
    await Promise.all([...replicas, alone].map((relay) => relay.remove()))
    await postgres.remove()
  }
}
