import { expect, test } from 'vitest'
import { ask, newRun } from '../../testing/questions.ts'
import { startRelay } from '../../testing/relay.ts'

test('an answer or a note is passed on once, and only by someone who can see it', async () => {
  const relay = await startRelay()
  const [ada, bob] = [await relay.addUser('ada'), await relay.addUser('bob')]
  const [ended, next, bobs] = [1, 2, 3].map(() => newRun({ aliveSeconds: 600 }))
  const question = await ask(ada.agent, { run: ended })
  await ask(ada.agent, { run: next })
  await ask(bob.agent, { run: bobs })
  await ada.post(`/questions/${question.id}/answer`, { text: 'Use Redis' })
  const note = (await ada.post(`/runs/${ended.id}/notes`, { text: 'Add docs' })).body
  await ada.agent.post(`/runs/${ended.id}/end`)

  for (const source of [{ passOn: question.id, questionId: question.id }, { passOn: note.id }]) {
    const pass = async (user, run, key) => {
      const headers = { 'idempotency-key': key + source.passOn }
      return (await user.post(`/runs/${run.id}/notes`, { text: 'Again', ...source }, { headers })).status
    }
    expect(await pass(bob, bobs, 'a')).toBe(404)
    expect([await pass(ada, next, 'a'), await pass(ada, next, 'a'), await pass(ada, next, 'b')]).toEqual([
      201, 201, 409,
    ])
  }
  expect((await ada.agent.get(`/runs/${next.id}/pending`)).body.notes).toHaveLength(2)
  const { items } = (await ada.get(`/runs/${ended.id}/thread`)).body
  const times = items.map((entry) => (entry.note ?? entry.question.answer).passedOnAt)
  expect(times).toEqual([expect.any(Number), expect.any(Number)])
})
