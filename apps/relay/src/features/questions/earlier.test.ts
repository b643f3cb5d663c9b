import { expect, test } from 'vitest'
import { answer, ask, newRun, reread } from '../../testing/questions.ts'
import { startTeamRelay } from '../../testing/teams.ts'
import { indexEarlierAnswers } from './earlier.ts'

const options = (...labels) => labels.map((label) => ({ label }))
const cache = { message: 'Which cache 用于会话?', options: options('Redis', 'Memcached'), run: newRun() }

test('a question that was asked before shows its latest reply, whatever the case, spacing and order', async () => {
  const { relay, ada } = await startTeamRelay()
  await answer(ada, await ask(ada.agent, cache), { choices: [1] })
  await relay.clock.advance(1000)
  const latest = await answer(ada, await ask(ada.agent, cache), { choices: [0], text: 'As in staging' })
  await answer(ada, await ask(ada.agent, cache), { kind: 'decline' })

  const again = await ask(ada.agent, {
    message: ' which\n  CACHE用于会话?',
    options: options('memcached', 'REDIS'),
    run: newRun({ branch: 'next' }),
  })
  const earlier = { questionId: latest.id, by: 'ada', at: latest.answer.at, choices: [1], text: 'As in staging' }
  expect((await ada.get('/questions?state=open')).body.items).toMatchObject([{ earlier, answer: null }])
  expect([again.earlier, (await reread(ada.agent, again)).earlier], 'for the agent').toEqual([undefined, undefined])

  for (const change of [
    { run: newRun({ project: 'blog' }) },
    { title: 'Production' },
    { options: options('Redis', 'None') },
    { multiple: true },
    { approvals: 1 },
    { kind: 'permission' },
  ]) {
    expect((await reread(ada, await ask(ada.agent, { ...cache, ...change }))).earlier).toBeUndefined()
  }
  await ada.agent.post(`/questions/${latest.id}/received`)
  expect((await ada.delete(`/history/${latest.id}`)).status).toBe(204)
  expect((await reread(ada, again)).earlier.choices).toEqual([0])
})

test('only an answer that the user may see counts, and never a permission or a vote', async () => {
  const { relay, ada, bob, eve } = await startTeamRelay()
  await answer(bob, await ask(ada.agent, { ...cache, to: 'platform' }), { choices: [0] })
  await relay.clock.advance(1000)
  await answer(ada, await ask(ada.agent, cache), { choices: [1] })
  const shared = await ask(ada.agent, { ...cache, to: 'platform' })
  expect([(await reread(ada, shared)).earlier.by, (await reread(bob, shared)).earlier.by]).toEqual(['ada', 'bob'])

  const run = newRun()
  for (const rule of [{ kind: 'permission' }, { approvals: 1 }]) {
    await answer(eve, await ask(eve.agent, { ...cache, run, ...rule }))
    for (const next of [rule, {}])
      expect((await reread(eve, await ask(eve.agent, { ...cache, run, ...next }))).earlier).toBeUndefined()
  }
})

test('a form is filled field by field, unless it has a secret', async () => {
  const { ada } = await startTeamRelay()
  const form = (labels, ...more) => ({
    options: [],
    fields: [
      { kind: 'choice', label: 'Cache', options: options(...labels) },
      { kind: 'boolean', label: 'Now?' },
      ...more,
    ],
  })
  const values = [{ choices: [0], text: 'Small' }, { choices: [1] }]
  await answer(ada, await ask(ada.agent, form(['Redis', 'None'])), { values })
  expect((await reread(ada, await ask(ada.agent, form(['none', 'redis'])))).earlier.values).toEqual([
    { choices: [1], text: 'Small' },
    { choices: [1] },
  ])

  const secret = {
    kind: 'secret',
    label: 'Key',
    publicKey: { kty: 'EC', crv: 'P-256', x: 'A'.repeat(43), y: 'A'.repeat(43) },
  }
  await answer(ada, await ask(ada.agent, form(['Redis'], secret)), { values: [...values, {}] })
  expect((await reread(ada, await ask(ada.agent, form(['Redis'], secret)))).earlier).toBeUndefined()
})

test('answers that an earlier release stored are found once they are indexed', async () => {
  const { relay, ada } = await startTeamRelay()
  await answer(ada, await ask(ada.agent, cache))
  await relay.db.write(async ({ orm, tables }) => void (await orm.update(tables.questions).set({ repeatKey: null })))
  await indexEarlierAnswers({ db: relay.db, lifecycle: {} })
  expect((await reread(ada, await ask(ada.agent, cache))).earlier.choices).toEqual([0])
})
