import { quotas } from '@beckon/contract'
import pg from 'pg'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { addBark, addWebPush } from '../../apps/relay/src/testing/channels.ts'
import { answer, ask, newCall, newRun, reread } from '../../apps/relay/src/testing/questions.ts'
import { apiCaller } from '../support/api.ts'
import { connectOverHttp, openQuestion } from '../support/mcp.ts'
import { startPostgres } from '../support/postgres.ts'
import { linkCredential } from '../support/push.ts'
import { launchReplicas, via } from '../support/replicas.ts'

const scene = {}

// Both start together on an empty database, so every test also shows that they migrated it once.
beforeAll(async () => {
  scene.postgres = await startPostgres({ durable: false })
  scene.replicas = await launchReplicas(scene.postgres.url, { env: { BECKON_PUBLIC_URL: 'https://beckon.example' } })
})

afterAll(async () => {
  await Promise.all(scene.replicas?.map((replica) => replica.remove()) ?? [])
  await scene.postgres?.remove()
})

/** One user, as the first replica and as the second sees them. */
async function addUser(name) {
  const here = await scene.replicas[0].addUser(name)
  return [here, via(scene.replicas[1], here)]
}

async function query(text) {
  const client = new pg.Client(scene.postgres.url)
  await client.connect()
  return client.query(text).finally(() => client.end())
}

/** A poll that has reached its relay: a later request has come back. Without a wake-up it outlasts `expect.poll`. */
async function hold(agent, { id }) {
  const poll = { reply: undefined }
  agent.get(`/questions/${id}?wait=60`).then(
    (reply) => (poll.reply = reply),
    () => {},
  )
  await agent.get(`/questions/${id}?wait=0.1`)
  return poll
}

test("a run's changes are asked for at one replica, and given at the other", async () => {
  const [here, there] = await addUser('reviewer')
  await here.patch('/settings', { remoteMode: true })
  const run = newRun()
  await there.agent.post(`/runs/${run.id}/progress`, { run, sequence: 1, state: 'working' })
  const watching = there.agent.post(`/runs/${run.id}/watch?wait=60`, { known: { remoteMode: true } })
  const asking = here.get(`/runs/${run.id}/changes`)
  const diff = {
    patch: '+a line\n'.repeat(400_000),
    warnings: [],
    from: 1,
    late: false,
    shared: false,
    olderCommits: false,
  }
  await there.agent.put(`/changes/${(await watching).body.changes[0].id}`, { diff })
  expect((await asking).body).toEqual({ diff })
  expect((await query('select id from change_requests')).rows).toEqual([])
})

test('a launch that is sent to both replicas is made once, and one taker at either may start it', async () => {
  const both = await addUser('launcher')
  const [here, there] = both
  await here.patch('/settings', { remoteMode: true })
  const machine = { name: 'laptop', folders: ['/src/shop'], clients: ['codex'] }
  const watch = async (wait) => (await there.agent.post(`/machines/laptop/watch?wait=${wait}`, machine)).body.requests
  const race = (send) => Promise.all(Array.from({ length: 20 }, (_, n) => send(both[n % 2], n)))
  await watch(0)
  const held = watch(60)
  await watch(0.1)
  const task = { machineId: 'laptop', folder: '/src/shop', client: 'codex', prompt: 'Paint the shed' }
  const keyed = (key) => ({ headers: { 'idempotency-key': key } })
  const { id } = (await here.post('/launches', task, keyed('first'))).body
  expect(await held).toMatchObject([{ id }])

  const made = await race(async (user) => (await user.post('/launches', task, keyed('second'))).body.id)
  expect((await watch(0)).map((request) => request.id)).toEqual([id, ...new Set(made)])
  expect(new Set(made).size).toBe(1)
  const taken = await race((user, n) => user.agent.post(`/launches/${id}/take`, { taker: `taker${n}` }))
  expect(taken.filter(({ body }) => body.seconds > 0)).toHaveLength(1)

  const run = newRun({ host: 'laptop' })
  await here.agent.post(`/runs/${run.id}/progress`, { run, sequence: 1, state: 'idle' })
  const continued = await race((user) => user.post('/launches', { runId: run.id, prompt: 'Go on' }))
  expect(continued.map(({ status }) => status).sort()).toEqual([201, ...Array(19).fill(409)])
})

test('50 answers that race across both replicas have one winner', async () => {
  const both = await addUser('racer')
  const question = await ask(both[0].agent)
  const replies = await Promise.all(
    Array.from({ length: 50 }, (_, n) => both[n % 2].post(`/questions/${question.id}/answer`, { text: `answer ${n}` })),
  )
  expect(replies.map((reply) => reply.status).sort()).toEqual([200, ...Array(49).fill(409)])
  expect((await reread(both[0], question)).answer.text).toBe(
    `answer ${replies.findIndex((reply) => reply.status === 200)}`,
  )
})

test('50 votes that race across both replicas close a question exactly once', async () => {
  const [first, second] = scene.replicas
  const asker = await first.addUser('asker')
  const crowd = []
  for (let n = 0; n < 50; n++) crowd.push(await first.addUser(`voter${n}`))
  await first.command([
    'team',
    'add',
    'crowd',
    ...['asker', ...crowd.map(({ name }) => name)].flatMap((name) => ['--member', name]),
  ])
  for (const approvals of [2, 50]) {
    const { id, label } = await ask(asker.agent, { to: 'crowd', approvals, excludeOwner: true })
    const replies = await Promise.all(
      crowd.map((user, n) => (n % 2 ? user : via(second, user)).post(`/questions/${id}/answer`, { choices: [0] })),
    )
    expect(replies.map(({ body }) => body.state ?? body.error.code).sort()).toEqual([
      'answered',
      ...Array(approvals - 1).fill('open'),
      ...Array(50 - approvals).fill('question_closed'),
    ])
    expect((await reread(asker.agent, { id })).votes).toHaveLength(approvals)
    const closings = await query(`select detail from audit_entries where action = 'question.answered'`)
    expect(closings.rows.filter(({ detail }) => detail.startsWith(label))).toHaveLength(1)
  }
}, 240_000)

test('a poll and a stream on one replica wake for an answer on the other', async () => {
  const [here, there] = await addUser('waker')
  const question = await ask(here.agent)
  const [poll, stream] = [await hold(here.agent, question), await here.events()]
  await expect.poll(() => stream.events).toHaveLength(1)
  await answer(there, question)
  await expect.poll(() => poll.reply?.body.state).toBe('answered')
  await expect.poll(() => stream.events).toContainEqual({ type: 'question', id: question.id })
})

test('a listener that lost its connection comes back, and catches up on what it missed', async () => {
  const [here] = await addUser('sleeper')
  const question = await ask(here.agent)
  const poll = await hold(here.agent, question)
  // A change that no notification tells of stands for one that was sent while the listener was away.
  await query(`update questions set state = 'withdrawn' where id = '${question.id}'`)
  await query("select pg_terminate_backend(pid) from pg_stat_activity where query ilike 'listen%'")
  await expect.poll(() => poll.reply?.body.state).toBe('withdrawn')
  for (const replica of scene.replicas) await expect.poll(() => replica.output).toContain('LISTEN/NOTIFY works again')
})

test("revoking on one replica ends the other's polls and streams", async () => {
  const [here, there] = await addUser('revoker')
  const [poll, stream] = [await hold(here.agent, await ask(here.agent)), await here.events()]
  await there.agent.delete('/tokens/current')
  await expect.poll(() => poll.reply?.status).toBe(401)
  await there.delete('/sessions/current')
  await expect.poll(() => stream.ended).toBe(true)
})

test('a watch that breaks on one replica shows on the other', async () => {
  const [here, there] = await addUser('beater')
  const [run, abort] = [newRun(), new AbortController()]
  const watching = { run, watcher: { id: 'shim', sequence: 1 }, known: { remoteMode: false } }
  here.agent.post(`/runs/${run.id}/watch?wait=50`, watching, { signal: abort.signal }).catch(() => {})
  await expect.poll(async () => (await there.get(`/runs/${run.id}`)).body.live).toBe(true)
  const question = await ask(there.agent, { run, call: newCall() })
  abort.abort()
  await expect.poll(async () => (await reread(there, question)).agent.state).toBe('gone')
})

test('each question is delivered once, under keys that both replicas share', async () => {
  const both = await addUser('notified')
  const [bark, push] = [await addBark(both[0], { answerLinks: true }), await addWebPush(both[1])]
  const questions = await Promise.all(Array.from({ length: 20 }, (_, n) => ask(both[n % 2].agent)))
  for (const { id } of questions) {
    const deliveries = async () =>
      (await both[0].get(`/questions/${id}/deliveries`)).body.items.filter((item) => !item.reminder)
    await expect.poll(deliveries).toMatchObject(Array(2).fill({ state: 'accepted', attempts: 1 }))
  }
  expect([bark.requests.length, push.requests.length]).toEqual([20, 20])
  expect(new Set(push.requests.map(({ headers }) => headers.authorization.split('k=')[1])).size).toBe(1)
  for (const { json } of bark.requests) {
    const path = new URL(json.url).pathname.replace('/q/', '/questions/')
    for (const { url } of scene.replicas)
      expect((await apiCaller(url, linkCredential(json.url)).get(path)).status).toBe(200)
  }
})

test('escalation and expiry each happen once', async () => {
  const [[owner], [cover]] = [await addUser('owner'), await addUser('cover')]
  await scene.replicas[1].command(['team', 'add', 'pair', '--member', 'owner', '--member', 'cover'])
  const bark = await addBark(cover)
  await owner.patch('/escalation', { cover: 'cover', afterMinutes: 0.001 })
  const escalating = await Promise.all(Array.from({ length: 10 }, () => ask(owner.agent)))
  for (const question of escalating) {
    await expect
      .poll(async () => (await reread(owner, question)).recipients)
      .toMatchObject([{ name: 'cover', reason: 'escalated' }])
  }
  await bark.request(9)

  await owner.patch('/escalation', { cover: null, afterMinutes: null })
  const expiring = await ask(owner.agent, { lifeSeconds: 0.1 })
  expect((await owner.agent.get(`/questions/${expiring.id}?wait=60`)).body.state).toBe('expired')
  expect(bark.requests).toHaveLength(10)
})

test('failed sign-ins on both replicas count together', async () => {
  await addUser('guessed')
  const guess = (n) =>
    apiCaller(scene.replicas[n % 2].url).post('/sessions', { username: 'guessed', password: 'wrong' })
  for (let n = 0; n < quotas.failedSignInsPerAccountAndAddress; n++) expect((await guess(n)).status).toBe(401)
  expect([(await guess(0)).status, (await guess(1)).status]).toEqual([429, 429])
})

test('on /mcp, one replica hears of a cancel that the other got, and either serves the next call', async () => {
  const [first, second] = scene.replicas
  const ada = await first.addUser('ada')
  // Only the question goes to the first replica. The handshake, the cancel and the update go to the second.
  const route = (_, request) => fetch(`${(request.body?.includes('Push?') ? first : second).url}/mcp`, request)
  const agent = await connectOverHttp({ url: first.url, token: ada.agent.token, name: 'cloud-agent', fetch: route })
  onTestFinished(agent.close)

  const abort = new AbortController()
  agent.ask({ message: 'Push?' }, { signal: abort.signal }).catch(() => {})
  const { id, run } = await openQuestion(ada, 'Push?')
  expect(run.client).toBe('cloud-agent')
  abort.abort()
  await expect.poll(async () => (await ada.get(`/questions/${id}`)).body.agent.state).toBe('gone')

  await ada.post(`/questions/${id}/answer`, { text: 'Not yet' })
  expect((await agent.notify({ message: 'Done' })).text).toMatch(/^SENT.*earlier question.*Not yet/s)
})
