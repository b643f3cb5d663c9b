import { expect, test } from 'vitest'
import { createQuestionCache } from './cache.ts'

const question = (fields = {}) => ({ id: 'a', state: 'open', message: 'Ship it?', seenAt: null, ...fields })

test('a slow reply does not replace a newer one, nor does a stale list drop a new question', () => {
  const cache = createQuestionCache({})
  const slow = cache.ticket()
  cache.put([question({ seenAt: 5 })])
  cache.put([question()], slow)
  cache.drop(['a'], slow)
  expect(cache.open.value).toEqual([question({ seenAt: 5 })])
})

test('the reply that closed a question gives way to a read that finds it closed, whichever comes first', () => {
  const [reply, read] = [null, 5].map((receivedAt) => question({ state: 'answered', answer: { receivedAt } }))
  for (const replyFirst of [true, false]) {
    const cache = createQuestionCache({})
    const ticket = cache.ticket()
    const steps = [() => cache.putReply(reply), () => cache.put([read], ticket)]
    for (const step of replyFirst ? steps : steps.toReversed()) step()
    expect(cache.questions.value.get('a')).toBe(read)
  }
})

test("a vote's late reply does not hide a later vote for long", async () => {
  const both = question({ votes: ['ada', 'bob'] })
  const cache = createQuestionCache({ call: async () => both })
  cache.put([both])
  cache.putReply(question({ votes: ['ada'] }))
  await expect.poll(() => cache.open.value).toEqual([both])
})

test('a closed question never reopens', () => {
  const cache = createQuestionCache({})
  cache.put([question({ state: 'answered' })])
  cache.put([question()])
  expect(cache.open.value).toEqual([])
})

test('an unchanged question keeps its object', () => {
  const cache = createQuestionCache({})
  const first = question()
  cache.put([first])
  cache.put([question()])
  expect(cache.open.value[0]).toBe(first)
})
