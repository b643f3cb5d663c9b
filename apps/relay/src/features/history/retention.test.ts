import { randomBytes } from 'node:crypto'
import { statSync } from 'node:fs'
import { join } from 'node:path'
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
    async passDays(days) {
      const before = passes()
      relay.clock.advance(days * day)
      await expect.poll(passes).toBeGreaterThan(before)
    },
  }
}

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
