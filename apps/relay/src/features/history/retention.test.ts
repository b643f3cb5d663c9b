import { randomBytes } from 'node:crypto'
import { statSync } from 'node:fs'
import { join } from 'node:path'
import { eq } from 'drizzle-orm'
import { expect, test } from 'vitest'
import { png } from '../../../../../tests/support/images.ts'
import { answer, ask, newRun } from '../../testing/questions.ts'
import { startRelay } from '../../testing/relay.ts'

const day = 86_400_000
const month = { lifeSeconds: 30 * 86_400 }

async function start(config) {
  const relay = await startRelay({ config: { quotas: false, ...config } })
  const ada = await relay.addUser('ada')
  const passes = () => relay.logs.filter(({ msg }) => msg === 'applied retention').length
  await expect.poll(passes).toBe(1)
  return {
    relay,
    ada,
    upload: async (bytes = png()) => (await ada.agent.post('/attachments', bytes)).body.id,
    ids: async (table) =>
      (await relay.db.read(({ orm, tables }) => orm.select().from(tables[table]))).map(({ id }) => id),
    /** Starts the relay again with its clock set that far ahead. */
    async jumpDays(days) {
      const before = passes()
      relay.clock.setBack(-days * day)
      await relay.restart()
      await expect.poll(passes).toBeGreaterThan(before)
    },
    async passDays(days) {
      const before = passes()
      relay.clock.advance(days * day)
      await expect.poll(passes).toBeGreaterThan(before)
    },
  }
}

test('by default, history, attachments and the audit log are kept for ever', async () => {
  const { ada, upload, ids, passDays } = await start({})
  const image = await upload()
  const question = await answer(ada, await ask(ada.agent, { attachments: [image], run: newRun() }))
  const audit = await ids('auditEntries')
  await passDays(4000)
  expect([await ids('questions'), await ids('attachments')]).toEqual([[question.id], [image]])
  expect(await ids('auditEntries')).toEqual(audit)
  expect(audit).not.toEqual([])
})

test.each([
  ['is put right', -400],
  ['stays', 0],
])('a jump of the clock that %s deletes nothing, and the days around it count', async (_, correction) => {
  const { ada, upload, ids, passDays, jumpDays } = await start({ keepHistoryDays: 30, keepAuditDays: 30 })
  await answer(ada, await ask(ada.agent, { attachments: [await upload()] }))
  const counts = () => Promise.all(['questions', 'attachments', 'auditEntries'].map(async (t) => (await ids(t)).length))
  await passDays(20)
  const before = await counts()
  expect(before).not.toContain(0)

  await jumpDays(400)
  expect(await ids('sessions')).toHaveLength(1)
  await jumpDays(correction)
  await passDays(9)
  expect(await counts()).toEqual(before)
  await passDays(2)
  expect(await counts()).toEqual([0, 0, 0])
})

test('a jump is skipped while the relay runs, and at the first start after an upgrade', async () => {
  const { relay, ada, ids, passDays, jumpDays } = await start({ keepHistoryDays: 30 })
  await answer(ada, await ask(ada.agent))
  await relay.db.write(({ orm, tables: { keys } }) => orm.delete(keys).where(eq(keys.name, 'clock-jumps')))
  await jumpDays(400)
  relay.clock.setBack(-400 * day)
  await passDays(1)
  expect(await ids('questions')).toHaveLength(1)
})

test("a user deletes their old attachments, but nobody else's and none that is in use", async () => {
  const { relay, ada, upload, ids, passDays } = await start({})
  const bob = await relay.addUser('bob')
  const [old, open, unreceived] = [await upload(), await upload(), await upload()]
  const bobs = (await bob.agent.post('/attachments', png())).body.id
  const closed = await answer(ada, await ask(ada.agent, { attachments: [old] }))
  await answer(bob, await ask(bob.agent, { attachments: [bobs] }))
  await ask(ada.agent, { ...month, attachments: [open] })
  await answer(ada, await ask(ada.agent, month), { attachments: [(await ada.post('/attachments', png())).body.id] })
  await answer(ada, await ask(ada.agent, { ...month, attachments: [unreceived] }))
  await passDays(10)
  await answer(ada, await ask(ada.agent, { attachments: [await upload()] }))

  const offered = (await ada.get('/storage/attachments')).body.items.filter(({ count }) => count > 0)
  expect(offered).toEqual([7, 1].map((olderThanDays) => ({ olderThanDays, count: 1, bytes: png().length })))
  expect((await ada.delete('/storage/attachments')).status).toBe(400)
  const others = (await ids('attachments')).filter((id) => id !== old)
  expect((await ada.delete('/storage/attachments?olderThanDays=7')).body).toEqual({ deleted: 1 })
  expect((await ids('attachments')).sort()).toEqual(others.sort())
  expect((await ada.get(`/questions/${closed.id}`)).body.state).toBe('answered')
})

test('closed questions and ended runs go after their time, counted from their end, and open ones stay', async () => {
  const { ada, ids, passDays } = await start({ keepHistoryDays: 10 })
  const [ended, waiting] = [newRun(), newRun()]
  await answer(ada, await ask(ada.agent, { run: ended }))
  await ada.agent.post('/updates', { message: 'Half way', run: ended })
  const closedLate = await ask(ada.agent, month)
  const open = await ask(ada.agent, { ...month, run: waiting })

  await passDays(9)
  expect(await ids('questions')).toHaveLength(3)
  await answer(ada, closedLate)
  await passDays(2)
  expect((await ids('questions')).sort()).toEqual([closedLate.id, open.id].sort())
  expect(await ids('runs')).toEqual([waiting.id])
  expect(await ids('updates')).toEqual([])
})

test("unused uploads go first, then closed questions' images, and an open question keeps its own", async () => {
  const { ada, upload, ids, passDays } = await start({ keepUnusedUploadsDays: 1, keepImagesDays: 5 })
  const [unused, old, needed] = [await upload(), await upload(), await upload()]
  const closed = await answer(ada, await ask(ada.agent, { attachments: [old] }))
  await ask(ada.agent, { ...month, attachments: [needed] })

  await passDays(2)
  expect(await ids('attachments')).not.toContain(unused)
  expect(await ids('attachments')).toContain(old)
  await passDays(4)
  expect(await ids('attachments')).toEqual([needed])
  expect((await ada.get(`/questions/${closed.id}`)).body.state).toBe('answered')
  expect((await ada.get(`/attachments/${old}`)).status).toBe(404)
})

test('the audit log and deliveries have times of their own, and 0 keeps history for ever', async () => {
  const { relay, ada, ids, passDays } = await start({ keepHistoryDays: 0, keepAuditDays: 20, keepDeliveriesDays: 10 })
  const question = await answer(ada, await ask(ada.agent))
  await ada.post('/tokens', { label: 'audited' })
  const channel = (await ada.post('/channels', { kind: 'webhook', url: `${relay.url}/unused` })).body
  const now = relay.clock.now()
  const summary = { id: 'summary', channelId: channel.id, purpose: 'summary', state: 'sent', attempts: 1 }
  await relay.db.write(({ orm, tables }) =>
    orm.insert(tables.deliveries).values({ ...summary, deadline: now, createdAt: now }),
  )

  await passDays(9)
  expect(await ids('deliveries')).toEqual(['summary'])
  await passDays(10)
  expect(await ids('deliveries')).toEqual([])
  expect(await ids('auditEntries')).not.toEqual([])
  await passDays(4000)
  expect(await ids('auditEntries')).toEqual([])
  expect(await ids('questions')).toEqual([question.id])
})

test('a backlog of several batches is cleared, and the file stops growing', async () => {
  const { relay, ada, upload, ids, passDays } = await start({
    keepHistoryDays: 1,
    keepImagesDays: 1,
    databaseUrl: null,
  })
  const sizes = []
  for (let round = 0; round < 3; round++) {
    for (let n = 0; n < 12; n++) {
      const image = await upload(Buffer.concat([png(), randomBytes(200_000)]))
      await answer(ada, await ask(ada.agent, { attachments: [image] }))
    }
    await passDays(2)
    expect(await ids('attachments')).toEqual([])
    // Closing folds the write-ahead log into the file.
    const passes = relay.logs.length
    await relay.restart()
    await expect.poll(() => relay.logs.slice(passes).some(({ msg }) => msg === 'applied retention')).toBe(true)
    sizes.push(statSync(join(relay.config.dataDir, 'beckon.db')).size)
  }
  expect(sizes[2]).toBeLessThan(sizes[0] * 1.1)
})
