import { expect, test } from 'vitest'
import { png } from '../../../../../tests/support/images.ts'
import { addBark, addNtfy, addWebPush, expectDeliveries } from '../../testing/channels.ts'
import { answer, ask, reread } from '../../testing/questions.ts'
import { refusal, route, startTeamRelay } from '../../testing/teams.ts'
import { createWording } from '../notify/wording.ts'
import { authoriseAnswer } from './closing.ts'
import { findQuestionById } from './store.ts'

const gate = { to: 'platform', approvals: 2 }
const voters = ({ votes }) => votes.map(({ by }) => by)
const send = (user, { id }, body, key?) =>
  user.post(`/questions/${id}/answer`, body, { headers: key ? { 'idempotency-key': key } : {} })

async function startGate() {
  const scene = await startTeamRelay()
  const root = await scene.relay.addUser('root', { admin: true })
  const disable = async (user, disabled = true) =>
    expect((await root.patch(`/users/${user.id}`, { disabled })).status).toBe(200)
  const log = async () =>
    (await root.get('/audit?about=question')).body.items.map(({ action, actor }) => `${action} ${actor}`).reverse()
  return { ...scene, root, disable, log }
}

test('it takes different people, each of whom sees the votes, and may take theirs back until it closes', async () => {
  const { ada, bob, cyd, log } = await startGate()
  const question = await ask(ada.agent, { ...gate, excludeOwner: true })
  expect(question).toMatchObject({ approvals: 2, excludeOwner: true, votes: [], warnings: [] })
  for (const body of [{ choices: [0] }, { choices: [1] }, { kind: 'decline' }])
    expect(refusal(await send(ada, question, body))).toBe('403 forbidden')

  await answer(bob, question)
  expect(await answer(bob, question, { choices: [0, 0], text: 'Fine' })).toMatchObject({
    state: 'open',
    answer: null,
    votes: [{ by: 'bob', text: 'Fine' }],
  })
  const views = await Promise.all([ada, bob, cyd].map((user) => reread(user, question)))
  expect(views.map(({ forMe }) => forMe)).toEqual([false, false, true])

  expect(voters((await bob.delete(`/questions/${question.id}/vote`)).body)).toEqual([])
  expect((await answer(cyd, question)).state).toBe('open')
  await answer(bob, question)
  const closed = await reread(ada.agent, question)
  expect([closed.state, closed.answer.choices, voters(closed)]).toEqual(['answered', [0], ['cyd', 'bob']])
  expect(refusal(await cyd.delete(`/questions/${question.id}/vote`))).toBe('409 question_closed')
  expect(await log()).toEqual(
    ['voted bob', 'unvoted bob', 'voted cyd', 'voted bob', 'answered bob'].map((end) => `question.${end}`),
  )
})

test('another option, Finish or a dismissal closes it, and nothing but enough votes closes it with option 0', async () => {
  const { ada, bob, cyd } = await startTeamRelay()
  for (const body of [{ choices: [1] }, { kind: 'finish' }, { kind: 'decline' }]) {
    const question = await ask(ada.agent, { ...gate, approvals: 3 })
    for (const user of [bob, cyd]) await answer(user, question)
    const closed = await answer(bob, question, body)
    expect([closed.state, closed.answer.choices, voters(closed)]).toEqual(['answered', body.choices ?? [], ['cyd']])
  }
  const question = await ask(ada.agent, gate)
  await answer(bob, question)
  const image = (await bob.post('/attachments', png({ width: 2, height: 2 }))).body.id
  for (const [body, expected] of [
    [{ kind: 'finish', choices: [0] }, '400 invalid_choice'],
    [{ choices: [0, 1] }, '400 invalid_choice'],
    [{ choices: [7] }, '400 invalid_choice'],
    [{ choices: [0], attachments: [image] }, '400 invalid_request'],
    [{ choices: [0], text: 'x'.repeat(2001) }, '400 limit_exceeded'],
  ]) {
    expect(refusal(await send(bob, question, body))).toBe(expected)
  }
  expect(await reread(ada.agent, question)).toMatchObject({ state: 'open', votes: [{ by: 'bob' }] })
})

test('a retried vote counts once, even after it was taken back or the question closed', async () => {
  const { ada, bob, cyd } = await startTeamRelay()
  const question = await ask(ada.agent, gate)
  await send(bob, question, { choices: [0] }, 'first')
  expect(refusal(await send(bob, question, { choices: [1] }, 'first'))).toBe('409 idempotency_conflict')
  await bob.delete(`/questions/${question.id}/vote`)
  expect(voters((await send(bob, question, { choices: [0] }, 'first')).body)).toEqual([])
  await send(bob, question, { choices: [0] }, 'second')
  await answer(cyd, question)
  expect((await send(bob, question, { choices: [0] }, 'second')).body.state).toBe('answered')
  expect(refusal(await send(ada, question, { choices: [0] }))).toBe('409 question_closed')

  const askOnce = (rule) =>
    ada.agent.post(
      '/questions',
      { message: 'Go?', options: [{ label: 'Yes' }], to: 'platform', ...rule },
      { headers: { 'idempotency-key': 'gate' } },
    )
  const statuses = []
  for (const rule of [{ approvals: 2 }, { approvals: 2 }, {}, { approvals: 2, excludeOwner: true }])
    statuses.push((await askOnce(rule)).status)
  expect(statuses).toEqual([201, 201, 409, 409])
})

test('the vote of someone who is disabled or leaves is gone for good, but a closed question keeps its names', async () => {
  const { ada, bob, cyd, team, disable } = await startGate()
  const [closed, question] = [await ask(ada.agent, gate), await ask(ada.agent, gate)]
  for (const user of [bob, cyd]) await answer(user, closed)
  await answer(bob, question)
  await disable(bob)
  await disable(bob, false)
  expect(voters(await answer(cyd, question))).toEqual(['cyd'])
  await ada.delete(`/teams/${team.id}/members/${cyd.id}`)
  expect(await answer(ada, question)).toMatchObject({ state: 'open', votes: [{ by: 'ada' }] })
  expect(voters(await reread(ada, closed))).toEqual(['bob', 'cyd'])
})

test('it waits for its owner when it needs their vote, and is withdrawn when nobody may answer', async () => {
  const { ada, bob, disable } = await startGate()
  expect(route(await ask(ada.agent, { to: 'bob', approvals: 2 }))).toEqual(['asked bob', 'asked ada'])
  const shrinking = await ask(ada.agent, { to: ['bob', 'cyd'], approvals: 2 })
  const hopeless = await ask(ada.agent, { to: 'bob', excludeOwner: true })
  expect((await reread(ada, shrinking)).forMe).toBe(false)
  await disable(bob)
  expect((await reread(ada, shrinking)).forMe).toBe(true)
  expect((await reread(ada.agent, hopeless)).state).toBe('withdrawn')
})

const needsBoth = { ...gate, excludeOwner: true }

test.each([
  ['leaves', ({ bob, team }) => bob.delete(`/teams/${team.id}/members/${bob.id}`)],
  ['is removed', ({ ada, bob, team }) => ada.delete(`/teams/${team.id}/members/${bob.id}`)],
  ['is disabled', ({ bob, disable }) => disable(bob)],
  ['is deleted', ({ bob, root }) => root.delete(`/users/${bob.id}`)],
  ['deletes their account', ({ bob }) => bob.delete('/me', { password: bob.password })],
  ['loses the team', ({ ada, team }) => ada.delete(`/teams/${team.id}`)],
])('when a voter %s, their vote is dropped in the log, and a gate that cannot pass ends at once', async (_, go) => {
  const scene = await startGate()
  const { ada, bob, root } = scene
  const doomed = [await ask(ada.agent, needsBoth), await ask(ada.agent, { ...needsBoth, to: ['bob', 'cyd'] })]
  const viable = await ask(ada.agent, { ...gate, approvals: 1 })
  await answer(bob, doomed[0])
  await go(scene)
  for (const question of doomed) {
    const ended = { state: 'withdrawn', gate: 'not_approved', withdrawalCause: 'too_few_voters', votes: [] }
    expect(await reread(ada.agent, question)).toMatchObject(ended)
  }
  expect((await reread(ada.agent, viable)).gate).toBe('pending')
  const dropped = (await root.get('/audit')).body.items.filter(({ action }) => action === 'question.vote_dropped')
  expect(dropped).toMatchObject([{ user: 'bob', detail: `${doomed[0].label} (0/2)` }])
})

test('a gate that loses a voter notifies its asker and the others of the cause', async () => {
  const { ada, bob, cyd, disable } = await startGate()
  const phones = [await addBark(ada), await addBark(cyd)]
  const ended = ({ requests }) => requests.map(({ json }) => json).filter(({ body }) => body?.includes('Not approved'))
  await ada.post(`/questions/${(await ask(ada.agent, needsBoth)).id}/withdraw`)
  const question = await ask(ada.agent, needsBoth)
  await answer(cyd, question)
  await disable(bob)
  for (const phone of phones) {
    const body = 'Not approved · Too few people can still decide it\nShip it?'
    await expect.poll(() => ended(phone)).toMatchObject([{ body, url: expect.stringContaining(question.id) }])
    expect(ended(phone)[0].id).not.toBe(question.id)
  }
})

const closeWith = (body) => (scene, question) => answer(scene.cyd, question, body)
const withdrawAs = (who) => (scene, question) => who(scene).post(`/questions/${question.id}/withdraw`)

test.each([
  ['approved', 'approved', 'Approved by bob, cyd', closeWith({ choices: [0] })],
  ['not_approved', 'not approved', 'Not approved · Closed by cyd', closeWith({ choices: [1] })],
  ['not_approved', 'not approved', 'Not approved · Closed by cyd', closeWith({ kind: 'decline', text: 'Not today' })],
  ['not_approved', 'not approved', 'Not approved · Closed by cyd', closeWith({ kind: 'finish' })],
  ['not_approved', 'agent', 'Not approved · Withdrawn by the agent', withdrawAs(({ ada }) => ada.agent)],
  ['not_approved', 'owner', 'Not approved · Withdrawn by the person', withdrawAs(({ ada }) => ada)],
  ['not_approved', 'expired', 'Not approved · Too few approved', ({ relay }) => relay.clock.advance(61_000)],
  ['not_approved', 'too_few_voters', 'Not approved · Too few people', ({ cyd, disable }) => disable(cyd)],
  ['not_approved', 'owner_disabled', "agent's user was disabled", ({ ada, disable }) => disable(ada)],
  [
    'not_approved',
    'token_ended',
    'token was revoked',
    async ({ ada }) => ada.delete(`/tokens/${(await ada.get('/tokens')).body.items[0].id}`),
  ],
])('the API, history, its export, a chat and the log agree on a gate: %s (%s)', async (stands, logged, told, end) => {
  const scene = await startGate()
  const { relay, ada, bob, root } = scene
  const question = await ask(ada.agent, { ...needsBoth, lifeSeconds: 60 })
  expect((await answer(bob, question)).gate).toBe('pending')
  await end(scene, question)
  await expect.poll(async () => (await reread(bob, question)).gate).toBe(stands)
  expect((await bob.get('/history')).body.items).toMatchObject([{ gate: stands }])
  expect(String((await bob.get('/history/export.csv')).body)).toContain(`"${stands}"`)
  expect((await root.get('/audit?about=question')).body.items[0].detail).toBe(`${question.label} (${logged})`)
  const subject = { type: 'question', question: await relay.db.read((tx) => findQuestionById(tx, question.id)) }
  const word = (hideContent) => createWording()(subject, { ownerId: bob.id, language: 'en', hideContent }).outcome
  expect(word(false)).toContain(told)
  expect(word(true)).toBe(stands === 'approved' ? 'Approved' : 'Not approved')
})

const offering = (...labels) => ({ to: 'bob', excludeOwner: true, options: labels.map((label) => ({ label })) })

test.each([gate, offering('Yes', 'No')])('a comment alone decides nothing, and is told how to: %j', async (rule) => {
  const { ada, bob } = await startTeamRelay()
  const question = await ask(ada.agent, rule)
  const reply = await send(bob, question, { text: 'LGTM' })
  expect([refusal(reply), reply.body.error?.message]).toEqual([
    '400 invalid_choice',
    expect.stringContaining('decline'),
  ])
  expect((await reread(ada.agent, question)).gate).toBe('pending')
  expect((await answer(bob, question, { kind: 'decline', text: 'Not today' })).gate).toBe('not_approved')
  expect(refusal(await send(bob, question, { text: 'LGTM' }))).toBe('409 question_closed')
})

test.each([
  [offering('Yes', 'No'), { choices: [0] }, 'approved', 'approved', 'Approved by bob'],
  [offering('No', 'Deploy'), { choices: [0] }, 'not_approved', 'not approved', 'Not approved · Closed by bob'],
  [offering('Reject', 'Approve'), { choices: [1] }, 'approved', 'approved', 'Approved by bob'],
  [
    offering('Approve', 'Later', 'No'),
    { choices: [1] },
    'not_approved',
    'not approved',
    'Not approved · Closed by bob',
  ],
  [
    offering('是', '否'),
    { kind: 'finish', choices: [0] },
    'not_approved',
    'not approved',
    'Not approved · Closed by bob',
  ],
  [offering('eu', 'us'), { choices: [1] }, null, 'reply', 'Answered by bob: us'],
  [offering(), { text: 'Friday' }, null, 'reply', 'Answered by bob'],
])('with excludeOwner alone, only a yes or no is a gate: %j, %j', async (rule, body, stands, logged, told) => {
  const { relay, ada, bob, root } = await startGate()
  const question = await ask(ada.agent, rule)
  expect((await answer(bob, question, body)).gate).toBe(stands)
  expect((await bob.get('/history')).body.items).toMatchObject([{ gate: stands }])
  expect((await root.get('/audit?about=question')).body.items[0].detail).toBe(`${question.label} (${logged})`)
  const subject = { type: 'question', question: await relay.db.read((tx) => findQuestionById(tx, question.id)) }
  expect(createWording()(subject, { ownerId: bob.id, language: 'en' }).outcome).toBe(told)
})

test('a yes or no with excludeOwner alone that nobody decides is logged as not approved', async () => {
  const { ada, log } = await startGate()
  for (const rule of [offering('Yes', 'No'), offering('eu', 'us')])
    await ada.post(`/questions/${(await ask(ada.agent, rule)).id}/withdraw`)
  expect(await log()).toEqual(['question.unapproved ada'])
})

test('only its asker withdraws a gate in the app, twice if need be, and a late voter is told why it closed', async () => {
  const { ada, bob } = await startTeamRelay()
  const question = await ask(ada.agent, needsBoth)
  const withdraw = (user) => user.post(`/questions/${question.id}/withdraw`)
  expect(refusal(await withdraw(bob))).toBe('403 forbidden')
  for (const reply of [await withdraw(ada), await withdraw(ada)]) expect(reply.body.withdrawalCause).toBe('owner')
  expect((await send(bob, question, { choices: [0] })).body.error.message).toContain("withdrawn by the token's user")
})

test('no hand-over, claim or cover adds to those who decide', async () => {
  const { ada, bob, cyd } = await startTeamRelay()
  await bob.patch('/escalation', { cover: 'cyd', away: true })
  const question = await ask(ada.agent, { to: 'bob', approvals: 1, excludeOwner: true })
  expect(route(question)).toEqual(['asked bob'])
  expect((await bob.get('/escalation/staying')).body.items).toMatchObject([{ reason: 'vote' }])
  expect(refusal(await ada.post(`/questions/${question.id}/hand-over`, { to: 'cyd' }))).toBe('400 invalid_request')
  expect(refusal(await bob.put(`/questions/${question.id}/claim`))).toBe('400 invalid_request')
  expect(refusal(await send(cyd, question, { choices: [0] }))).toBe('404 not_found')
})

test('a rule that could never be met is refused, with the numbers', async () => {
  const { ada } = await startTeamRelay()
  for (const [rule, words] of [
    [{ to: 'platform', approvals: 3, excludeOwner: true }, 'needs 3 people, but only 2 could vote (ada is excluded)'],
    [{ to: ['bob', 'platform'], approvals: 4 }, 'needs 4 people, but only 3'],
    [{ excludeOwner: true }, 'needs 1 person, but 0'],
    [{ ...gate, options: [] }, 'there are no options'],
    [{ ...gate, multiple: true }, 'one choice'],
    [{ ...gate, fields: [{ kind: 'text', label: 'Why?' }] }, 'cannot be a form'],
    [{ ...gate, approvals: 0 }, 'approvals'],
    [{ approvals: 1, kind: 'permission' }, 'alone'],
  ]) {
    const reply = await ada.agent.post('/questions', { message: 'Go?', options: [{ label: 'Yes' }], ...rule })
    expect([reply.status, reply.body.error.message]).toEqual([400, expect.stringContaining(words)])
  }
  expect((await ada.get('/questions')).body.items).toEqual([])
})

test('its notification has no link or button that answers, and an excluded owner gets none', async () => {
  const { ada, bob } = await startTeamRelay()
  const [own, ntfy] = [await addNtfy(ada, { answerLinks: true }), await addNtfy(bob, { answerLinks: true })]
  const question = await ask(ada.agent, { ...gate, excludeOwner: true })
  const notice = (await ntfy.request(0)).json
  expect([notice.click, notice.actions ?? []]).toEqual([expect.stringMatching(`/q/${question.id}$`), []])
  await expectDeliveries(ada, question).toContainEqual(expect.objectContaining({ reason: 'not_needed' }))
  expect(own.requests).toEqual([])

  await ask(ada.agent, { to: 'bob' })
  expect((await ntfy.request(1)).json.actions.length, 'any other question has them').toBeGreaterThan(0)
})

test.each([{ approvals: 1 }, { excludeOwner: true }])('with %j, even a valid link would be refused', async (rule) => {
  const answerAs = (kind) =>
    authoriseAnswer(undefined, { kind, userId: 'bob' }, { ownerId: 'ada', ...rule }, { answer: { choices: [1] } })
  await expect(answerAs('link')).rejects.toThrow('Sign in')
  await expect(answerAs('user')).resolves.toBeUndefined()
})

test('50 simultaneous votes close a question exactly once', async () => {
  const { relay, ada, log } = await startGate()
  const crowd = await Promise.all(Array.from({ length: 50 }, (_, n) => relay.addUser(`voter${n}`)))
  await relay.addTeam('crowd', [ada, ...crowd])
  const question = await ask(ada.agent, { to: 'crowd', approvals: 20 })
  const replies = await Promise.all(crowd.map((user) => send(user, question, { choices: [0] })))
  expect(replies.map(({ body }) => body.state ?? body.error.code).sort()).toEqual([
    'answered',
    ...Array(19).fill('open'),
    ...Array(30).fill('question_closed'),
  ])
  expect(new Set(voters(await reread(ada.agent, question))).size).toBe(20)
  expect((await log()).filter((entry) => entry.startsWith('question.answered'))).toHaveLength(1)
})

test("a push's badge counts what the app's does: the questions that wait for that person", async () => {
  const { ada, bob } = await startTeamRelay()
  await answer(bob, await ask(ada.agent, gate))
  await ask(bob.agent, { to: 'platform', excludeOwner: true })
  await ask(bob.agent, { to: 'ada' })
  const push = await addWebPush(bob)
  await ask(ada.agent, { to: 'platform' })
  expect((await push.push()).app_badge).toBe(1)
})
