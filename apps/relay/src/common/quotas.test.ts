import { quotas } from '@beckon/contract'
import { expect, test } from 'vitest'
import { png } from '../../../../tests/support/images.ts'
import { seedToken } from '../testing/accounts.ts'
import { createTestClock } from '../testing/clock.ts'
import { answer, ask } from '../testing/questions.ts'
import { startRelay } from '../testing/relay.ts'
import { recountUsage } from './quotas.ts'

async function setUp(options?) {
  const relay = await startRelay(options)
  const ada = await relay.addUser('ada')
  return { relay, ada, otherAgent: await relay.addToken(ada) }
}

const times = (count, send) => Promise.all(Array.from({ length: count }, send))

function expectRefusal(reply, code, words) {
  expect(reply).toMatchObject({ status: 429, body: { error: { code, message: expect.stringContaining(words) } } })
  expect(Number(reply.headers.get('retry-after'))).toBeGreaterThan(0)
}

async function flood(agent) {
  const replies = []
  for (let round = 0; round < 21; round++) {
    replies.push(
      ...(await times(quotas.openQuestionsPerToken / 20, () => agent.post('/questions', { message: 'Again?' }))),
    )
  }
  return replies
}

test('a token has only so many questions open, and an answer makes room', async () => {
  const { ada, otherAgent } = await setUp()
  const replies = await flood(ada.agent)
  expect(replies.filter((reply) => reply.status === 201)).toHaveLength(quotas.openQuestionsPerToken)
  expectRefusal(replies.at(-1), 'quota_exceeded', 'open questions')
  await ask(otherAgent)
  await answer(ada, replies[0].body, { text: 'Stop' })
  await ask(ada.agent)
})

test('switching quotas off lifts that', async () => {
  const { ada } = await setUp({ config: { quotas: false } })
  expect(new Set((await flood(ada.agent)).map((reply) => reply.status))).toEqual(new Set([201]))
})

test('a token that spends its burst is slowed down, alone, until time passes', async () => {
  let now = Date.now()
  const { ada, otherAgent } = await setUp({ clock: { ...createTestClock(), monotonic: () => now } })
  for (let round = 0; round < 20; round++) await times(quotas.requestBurstPerToken / 20, () => ada.agent.get('/agent'))
  expectRefusal(await ada.agent.get('/agent'), 'rate_limited', 'requests a second')
  expect((await otherAgent.get('/agent')).status).toBe(200)
  now += 1000
  expect((await ada.agent.get('/agent')).status).toBe(200)
})

test('a token holds only so many connections, and gets them back', async () => {
  const { ada } = await setUp()
  const question = await ask(ada.agent)
  const poll = () => ada.agent.get(`/questions/${question.id}?wait=60`)
  const polls = Array.from({ length: quotas.heldConnectionsPerToken + 1 }, poll)
  expectRefusal(await Promise.race(polls), 'quota_exceeded', 'held connections')
  await answer(ada, question)
  expect((await Promise.all(polls)).filter((reply) => reply.status === 200)).toHaveLength(
    quotas.heldConnectionsPerToken,
  )
  expect((await poll()).status).toBe(200)
})

test('a user is near the quota by what is stored, and not by what was', async () => {
  const { relay, ada } = await setUp()
  const nearQuota = async () => (await ada.get('/storage')).body.nearQuota
  await ada.agent.post('/attachments', png())
  expect(await nearQuota()).toBeNull()
  const bytes = Math.round(0.9 * quotas.storedBytesPerUser)
  await relay.db.write(async ({ orm, tables }) => {
    for (const table of [tables.attachments, tables.usage]) await orm.update(table).set({ bytes })
  })
  expect(await nearQuota()).toEqual({ bytes, limit: quotas.storedBytesPerUser })
  await relay.db.write(({ orm, tables }) => orm.delete(tables.attachments))
  expect(await nearQuota()).toBeNull()
})

test('a user who is out of room can still answer with an image, and deleting makes room again', async () => {
  const { relay, ada } = await setUp()
  const question = await ask(ada.agent)
  await ada.agent.post('/attachments', png())
  await relay.db.write(async ({ orm, tables }) => {
    for (const table of [tables.attachments, tables.usage])
      await orm.update(table).set({ bytes: quotas.storedBytesPerUser })
  })
  expectRefusal(await ada.agent.post('/questions', { message: 'More?' }), 'quota_exceeded', 'stored')
  expectRefusal(await ada.agent.post('/attachments', png()), 'quota_exceeded', 'stored')
  await answer(ada, question, { attachments: [(await ada.post('/attachments', png())).body.id] })

  await relay.db.write(({ orm, tables }) => orm.delete(tables.attachments))
  relay.clock.advance(10_000)
  await ask(ada.agent)
})

test('a user has only so many tokens and invitations', async () => {
  const relay = await startRelay()
  const ada = await relay.addUser('ada', { admin: true })
  await times(quotas.tokensPerUser - 2, () => seedToken(relay, ada))
  expect((await ada.post('/tokens', {})).status).toBe(201)
  expectRefusal(await ada.post('/tokens', {}), 'quota_exceeded', 'tokens')
  const { user_code: code } = (await relay.anyone.post('/device/code')).body
  expectRefusal(await ada.post('/device/approve', { code }), 'quota_exceeded', 'tokens')

  await times(quotas.invitationsPerUser, () => ada.post('/invitations', {}))
  expectRefusal(await ada.post('/invitations', {}), 'quota_exceeded', 'invitations')
})

test('notes and what runs say of themselves count as stored, as they come and when counted afresh', async () => {
  const { relay, ada } = await setUp()
  const used = async () => (await relay.db.read(({ orm, tables }) => orm.select().from(tables.usage)))[0].bytes
  const note = () => ada.post('/runs/run/notes', { text: '长'.repeat(10_000) })
  await ask(ada.agent, { run: { id: 'run' } })
  await ask(ada.agent, { run: { id: 'run', host: '长'.repeat(1_000), branch: '长'.repeat(1_000) } })
  expect((await note()).status).toBe(201)
  // Four rows, the long context in the run and in a question, and the note.
  const least = 4 * 1_000 + 2 * 6_000 + 30_000
  expect(await used()).toBeGreaterThan(least)
  expect(await relay.db.write((tx) => recountUsage(tx, ada.id, 0))).toBeGreaterThan(least)

  await relay.db.write(async ({ orm, tables }) => {
    await orm.update(tables.questions).set({ bytes: quotas.storedBytesPerUser * 0.625 })
    await orm.update(tables.usage).set({ bytes: quotas.storedBytesPerUser * 1.25 })
  })
  expectRefusal(await note(), 'quota_exceeded', 'stored')
})

test('late answers to large questions are listed a page at a time', async () => {
  const { ada } = await setUp()
  const large = { message: '长'.repeat(800_000), run: { id: 'run' } }
  const questions = [await ask(ada.agent, large), await ask(ada.agent, large)]
  for (const question of questions) await answer(ada, question, { text: 'Yes' })
  for (const { id } of questions) {
    expect((await ada.agent.get('/runs/run/pending')).body.questions.map((question) => question.id)).toEqual([id])
    await ada.agent.post(`/questions/${id}/received`)
  }
})
