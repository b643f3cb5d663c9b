import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { startShim } from '../tests/support/mcp.ts'
import { startProxy } from '../tests/support/mcp-proxy.ts'
import { startPushService } from '../tests/support/push.ts'
import { launchRelay } from '../tests/support/relay-process.ts'
import { question } from './peers/index.ts'
import { atMost, printTable } from './support/figures.ts'
import { startCountingPostgres } from './support/postgres-totals.ts'

const userCount = 10
const questionsEach = 30
const waitersEach = 40
const context = { client: 'codex', host: 'laptop', directory: '/home/me/shop', project: 'shop', branch: 'main' }

const times = <Item>(length: number, make: (n: number) => Item): Item[] => Array.from({ length }, (_, n) => make(n))

async function succeeded(request: Promise<{ status: number; body: unknown }>) {
  const { status, body } = await request
  if (status >= 300) throw new Error(`The relay answered ${status}: ${JSON.stringify(body)}`)
  return body
}

async function ask(user, runId: string): Promise<string> {
  const call = { id: randomUUID(), waitSeconds: 50 }
  const body = { ...JSON.parse(question), run: { ...context, id: runId }, call, fingerprint: randomUUID() }
  return (await succeeded(user.agent.post('/questions', body, { headers: { 'idempotency-key': randomUUID() } }))).id
}

function renewWatch(user, runId: string, questions: string[]) {
  const body = { watcher: { id: runId, sequence: Date.now(), renews: true }, questions, known: { remoteMode: false } }
  return user.agent.post(`/runs/${runId}/watch?wait=1`, body)
}

async function until(holds: () => boolean): Promise<void> {
  while (!holds()) await sleep(1)
}

/** A real shim asks, and the person does what the app does after a notification. */
async function wholeQuestion({ user, service, proxy, shim }, round: number): Promise<void> {
  const receipts = () => proxy.seen.filter((line) => line.endsWith('/received')).length
  const result = shim.ask({ message: `Question ${randomUUID()}?`, predefined_options: ['By cursor', 'By page number'] })
  const { notification } = await service.push(round)
  const path = `/questions/${notification.navigate.match(/\/q\/(\w+)/)[1]}`
  await succeeded(user.get(path))
  await succeeded(user.post(`${path}/seen`))
  await succeeded(user.post(`${path}/answer`, { choices: [0] }))
  await result
  await until(() => receipts() > round && proxy.held().length === 1)
}

/** One relay with its quotas on, and users who each have one Web Push subscription. */
export async function run(): Promise<void> {
  const postgres = await startCountingPostgres()
  const relay = await launchRelay({ env: { BECKON_DATABASE_URL: postgres.url } })
  const services = await Promise.all(times(userCount, startPushService))
  const desks = []
  try {
    for (const [n, service] of services.entries()) {
      const user = await relay.addUser(`user${n}`)
      await succeeded(user.post('/channels', { kind: 'webpush', subscription: service.subscription }))
      const proxy = await startProxy(relay.port)
      const shim = await startShim({ url: proxy.url, token: user.agent.token, env: { BECKON_WAIT_SECONDS: '600' } })
      desks.push({ user, service, proxy, shim })
    }

    const requestsSoFar = () => desks.reduce((sum, { proxy }) => sum + proxy.seen.length, 0)
    for (const desk of desks) await wholeQuestion(desk, 0)
    const firstRequests = requestsSoFar()
    const count = userCount * questionsEach
    const whole = await postgres.costOf(count, async () => {
      for (let round = 1; round <= questionsEach; round++) for (const desk of desks) await wholeQuestion(desk, round)
    })
    const requests = (requestsSoFar() - firstRequests) / count
    for (const { shim } of desks) await shim.close()

    const waiters = []
    for (const { user, service } of desks) {
      for (const runId of times(waitersEach, () => randomUUID()))
        waiters.push({ user, runId, id: await ask(user, runId) })
      await service.request(questionsEach + waitersEach)
    }
    const costOfEach = (request) =>
      postgres.costOf(waiters.length, () => Promise.all(waiters.map((waiter) => succeeded(request(waiter)))))
    const leg = await costOfEach(({ user, id }) => user.agent.get(`/questions/${id}?wait=1`))
    const held = await costOfEach(({ user, runId, id }) => renewWatch(user, runId, [id]))

    printTable(
      ['', 'Statements', 'Commits', 'Bytes of WAL', 'Rows kept', 'Bytes kept, with indexes'],
      [
        [
          'A question, from the call to "received"',
          whole.statements,
          whole.commits,
          whole.wal,
          whole.rows,
          whole.bytes,
        ],
        ['A long-poll that ends unanswered', leg.statements, leg.commits, leg.wal, '', ''],
        ["A run's watch that ends with no news", held.statements, held.commits, held.wal, '', ''],
      ],
    )
    printTable(
      ['For one question', 'Figure', 'Target'],
      [
        ['Statements', whole.statements, atMost(whole.statements, 45)],
        ['Requests from the shim', requests, ''],
        ["The same for a shim's first, which also starts its run", firstRequests / userCount, ''],
      ],
    )
  } finally {
    for (const { shim, proxy } of desks) await shim.close().then(proxy.close)
    for (const service of services) service.close()
    await relay.remove()
    await postgres.remove()
  }
}
