import { expect, test } from 'vitest'
import { answer, ask } from '../testing/questions.ts'
import { startRelay } from '../testing/relay.ts'

async function follow(user) {
  const stream = await user.events()
  await expect.poll(() => stream.events).toMatchObject([{ type: 'hello' }])
  return stream
}

const questionIds = (stream) => stream.events.filter((event) => event.type === 'question').map((event) => event.id)

test("a stream names the user's and their teams' questions, and no others", async () => {
  const relay = await startRelay()
  const [ada, bo] = [await relay.addUser('ada'), await relay.addUser('bo')]
  await relay.addTeam('web', [ada, bo])
  const [adas, bos] = [await follow(ada), await follow(bo)]
  const own = await ask(ada.agent)
  const shared = await ask(ada.agent, { to: 'web' })
  await answer(bo, shared)
  await expect.poll(() => questionIds(bos)).toEqual([shared.id, shared.id])
  await expect.poll(() => new Set(questionIds(adas))).toEqual(new Set([own.id, shared.id]))
})

test('a stream pings, asks for a resync while wake-ups are being lost, and ends when the relay stops', async () => {
  const relay = await startRelay()
  const stream = await follow(await relay.addUser('ada'))
  relay.clock.advance(20_000)
  await expect.poll(() => stream.events.at(-1).type).toBe('ping')
  relay.db.wakeups.deaf = true
  relay.clock.advance(20_000)
  await expect.poll(() => stream.events.at(-1).type).toBe('resync')
  await relay.restart()
  await expect.poll(() => stream.ended).toBe(true)
})

test('a stream ends at its next ping if its sign-in went without a wake-up', async () => {
  const relay = await startRelay()
  const stream = await follow(await relay.addUser('ada'))
  await relay.db.write(({ orm, tables }) => orm.delete(tables.sessions))
  relay.clock.advance(20_000)
  await expect.poll(() => stream.ended).toBe(true)
  expect(stream.events).toHaveLength(1)
})
