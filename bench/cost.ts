import { randomUUID } from 'node:crypto'
import { startPushService } from '../tests/support/push.ts'
import { launchRelay } from '../tests/support/relay-process.ts'
import { question } from './peers/index.ts'
import { printTable } from './support/figures.ts'
import { startCountingPostgres } from './support/postgres-totals.ts'

const userCount = 10
const questionsEach = 100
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

function watch(user, runId: string, questions: string[], seconds: number) {
  const body = {
    watcher: { id: runId, sequence: Date.now(), renews: questions.length > 0 && seconds < 50 },
    questions,
    known: { remoteMode: false },
  }
  return user.agent.post(`/runs/${runId}/watch?wait=${seconds}`, body)
}

/** The requests that a shim and the app make for one question, from the call to "received". */
async function wholeQuestion(user, runId: string, pushed: Promise<unknown>): Promise<void> {
  await succeeded(user.agent.get('/agent'))
  const id = await ask(user, runId)
  const poll = succeeded(watch(user, runId, [id], 50))
  await pushed
  await succeeded(user.get(`/questions/${id}`))
  await succeeded(user.post(`/questions/${id}/seen`))
  await succeeded(user.post(`/questions/${id}/answer`, { choices: [0] }))
  await poll
  await succeeded(watch(user, runId, [], 0))
  await succeeded(user.agent.get(`/runs/${runId}/pending`))
  await succeeded(user.agent.post(`/questions/${id}/received`))
}

/** One relay with its quotas on, and users who each have one Web Push subscription. */
export async function run(): Promise<void> {
  const postgres = await startCountingPostgres()
  const relay = await launchRelay({ env: { BECKON_DATABASE_URL: postgres.url } })
  const services = await Promise.all(times(userCount, startPushService))
  try {
    const users = []
    for (const [n, { subscription }] of services.entries()) {
      users.push(await relay.addUser(`user${n}`))
      await succeeded(users[n].post('/channels', { kind: 'webpush', subscription }))
    }

    const runIds = times(userCount, () => randomUUID())
    const whole = await postgres.costOf(userCount * questionsEach, async () => {
      for (let round = 0; round < questionsEach; round++) {
        for (const [n, user] of users.entries()) await wholeQuestion(user, runIds[n], services[n].request(round))
      }
    })

    const waiters = []
    for (const [n, user] of users.entries()) {
      for (const runId of times(waitersEach, () => randomUUID()))
        waiters.push({ user, runId, id: await ask(user, runId) })
      await services[n].request(questionsEach + waitersEach - 1)
    }
    const costOfEach = (request) =>
      postgres.costOf(waiters.length, () => Promise.all(waiters.map((waiter) => succeeded(request(waiter)))))
    const leg = await costOfEach(({ user, id }) => user.agent.get(`/questions/${id}?wait=1`))
    const held = await costOfEach(({ user, runId, id }) => watch(user, runId, [id], 1))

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
  } finally {
    for (const service of services) service.close()
    await relay.remove()
    await postgres.remove()
  }
}
