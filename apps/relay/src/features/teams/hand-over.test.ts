import { expect, test } from 'vitest'
import { answer, ask, reread } from '../../testing/questions.ts'
import { refusal, route, startTeamRelay } from '../../testing/teams.ts'

const claim = (user, question) => user.put(`/questions/${question.id}/claim`)
const release = (user, question) => user.delete(`/questions/${question.id}/claim`)
const hand = (user, question, to, comment?) => user.post(`/questions/${question.id}/hand-over`, { to, comment })

test('of several who claim at once one gets it, and the others are told who', async () => {
  const { ada, bob, cyd, eve } = await startTeamRelay()
  const question = await ask(ada.agent, { to: 'platform' })
  const replies = await Promise.all([ada, bob, cyd].map((user) => claim(user, question)))
  const { by } = (await reread(ada, question)).claim
  const refused = replies.filter((reply) => reply.status !== 200)
  expect(refused.map(refusal)).toEqual(['409 already_claimed', '409 already_claimed'])
  expect(refused[0].body.error.message).toContain(by)
  expect(refusal(await claim(eve, question))).toBe('404 not_found')
})

test('a claim is renewed and released by its holder alone, lapses, and stops nobody from answering', async () => {
  const { relay, ada, bob, cyd } = await startTeamRelay()
  const question = await ask(ada.agent, { to: 'platform' })
  await claim(bob, question)
  expect(refusal(await release(cyd, question))).toBe('409 already_claimed')
  expect((await release(bob, question)).body.claim).toBeNull()

  await claim(bob, question)
  relay.clock.advance(10 * 60_000)
  await claim(bob, question)
  relay.clock.advance(10 * 60_000)
  expect((await reread(cyd, question)).claim.by).toBe('bob')
  relay.clock.advance(5 * 60_000)
  expect((await claim(cyd, question)).body.claim.by).toBe('cyd')

  await answer(ada, question)
  expect((await claim(cyd, question)).body.error).toMatchObject({
    code: 'question_closed',
    message: expect.stringContaining('answered by ada'),
  })
})

test('a hand-over moves the question with a comment that the agent does not see, and can be undone', async () => {
  const { ada, bob } = await startTeamRelay()
  const question = await ask(ada.agent)
  await claim(ada, question)
  expect((await hand(ada, question, 'Bob', 'You wrote this module')).body).toMatchObject({ forMe: false, claim: null })
  expect(await reread(bob, question)).toMatchObject({
    forMe: true,
    recipients: [{ name: 'bob', reason: 'handed', by: 'ada', comment: 'You wrote this module' }],
  })
  expect(JSON.stringify(await reread(ada.agent, question))).not.toContain('You wrote')

  expect((await hand(bob, question, 'ada')).body.forMe).toBe(false)
  expect((await reread(ada, question)).forMe).toBe(true)
})

test('a question is handed only to those whom both its owner and the caller know', async () => {
  const { relay, ada, bob, eve } = await startTeamRelay()
  await relay.addTeam('bobs', [bob, eve])
  await relay.addTeam('adas', [ada, await relay.addUser('fay')])
  const question = await ask(ada.agent, { to: 'bob' })
  const { items } = (await bob.get(`/questions/${question.id}/hand-over`)).body
  expect(items.map((item) => item.name)).toEqual(['ada', 'cyd', 'platform'])
  for (const name of ['eve', 'bobs', 'fay', 'adas', 'bob', 'nobody']) {
    expect((await hand(bob, question, name)).body.error).toEqual({
      code: 'unknown_recipient',
      message: expect.stringContaining('Use one of: ada, cyd, platform (team).'),
    })
  }
})

test("a permission question, a closed one and another's claimed one are not handed over", async () => {
  const { ada, bob } = await startTeamRelay()
  expect(refusal(await hand(ada, await ask(ada.agent, { kind: 'permission' }), 'bob'))).toBe('400 invalid_request')
  expect(refusal(await hand(ada, await answer(ada, await ask(ada.agent)), 'bob'))).toBe('409 question_closed')
  const question = await ask(ada.agent, { to: 'platform' })
  await claim(bob, question)
  expect(refusal(await hand(ada, question, 'cyd'))).toBe('409 already_claimed')
})

test('a question handed to someone who is away goes to their cover, even one who had it before', async () => {
  const { ada, bob, cyd } = await startTeamRelay()
  await bob.patch('/escalation', { cover: 'platform', away: true })
  const question = await ask(ada.agent, { to: 'platform' })
  expect(route((await hand(ada, question, 'bob')).body)).toEqual(['asked platform', 'handed bob', 'escalated platform'])
  expect((await reread(cyd, question)).forMe).toBe(true)
})
