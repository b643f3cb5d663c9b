import { Hono } from 'hono'
import { expect, test } from 'vitest'
import { apiCaller } from '../../../../tests/support/api.ts'
import { png } from '../../../../tests/support/images.ts'
import { mountAnswerLinks } from '../features/accounts/index.ts'
import { createRouter } from '../platform/router.ts'
import { answer, ask, newRun, reread } from '../testing/questions.ts'
import { startTeamRelay } from '../testing/teams.ts'

const upload = async (caller, name?) =>
  (await caller.post(name ? `/attachments?name=${name}` : '/attachments', name ? Buffer.from('PRIVATE_LINE') : png()))
    .body.id

const statuses = (caller, ids) => Promise.all(ids.map(async (id) => (await caller.get(`/attachments/${id}`)).status))

async function setUp(fields = {}) {
  const team = await startTeamRelay()
  const { agent } = team.ada
  await team.ada.patch('/escalation', { cover: 'bob', afterMinutes: 10 })
  const ids = [await upload(agent), await upload(agent), await upload(agent, 'PRIVATE_NAME')]
  return { ...team, ids, question: await ask(agent, { attachments: ids, shared: ids.slice(0, 1), ...fields }) }
}

async function escalate({ relay, bob, question }) {
  relay.clock.advance(10 * 60_000)
  await expect.poll(async () => (await bob.get(`/questions/${question.id}`)).status).toBe(200)
}

test.each([
  ['is asked', { to: 'bob' }, () => {}],
  ['is in the team', { to: 'platform' }, () => {}],
  ['covers for the owner', {}, ({ ada }) => ada.patch('/escalation', { cover: 'bob', away: true })],
  ['is reached by an escalation', {}, escalate],
  ['is handed the question', {}, ({ ada, question }) => ada.post(`/questions/${question.id}/hand-over`, { to: 'bob' })],
])('someone who %s gets only the shared attachments, and is told of the rest', async (_, fields, passOn) => {
  const scene = await setUp(fields)
  const { ada, bob, ids, question } = scene
  await passOn(scene)
  expect(await reread(bob, question)).toMatchObject({ attachments: [{ id: ids[0] }], withheld: 2 })
  expect(await statuses(bob, ids)).toEqual([200, 404, 404])
  for (const owner of [ada, ada.agent]) {
    const { attachments, withheld } = await reread(owner, question)
    expect([attachments.map(({ shared }) => shared), withheld]).toEqual([[true, false, false], undefined])
    expect(await statuses(owner, ids)).toEqual([200, 200, 200])
  }
})

test('an answer link gives what its user may have', async () => {
  const { relay, ada, bob, ids, question } = await setUp({ to: 'platform' })
  const links = await mountAnswerLinks({ ...relay, http: new Hono(), router: createRouter(new Hono(), relay) })
  async function linkOf(user) {
    const channel = (await user.post('/channels', { kind: 'bark', url: 'https://bark.example/key', answerLinks: true }))
      .body
    const grant = await links.issue({ userId: user.id, channelId: channel.id, question })
    return apiCaller(relay.url, { authorization: `Link ${grant}` })
  }
  const link = await linkOf(bob)
  expect((await reread(link, question)).withheld).toBe(2)
  expect(await statuses(link, ids)).toEqual([200, 404, 404])
  expect(await statuses(await linkOf(ada), ids)).toEqual([200, 200, 200])
})

test("the owner's answer shows others neither a quoted line nor a marked-up picture, in any record", async () => {
  const { ada, bob, ids, question } = await setUp({ to: 'platform' })
  const markedUp = await upload(ada)
  const comments = [{ path: 'a', line: 1, quote: 'PRIVATE_LINE', text: 'Not this' }]
  const send = () =>
    ada.post(
      `/questions/${question.id}/answer`,
      { comments, attachments: [markedUp] },
      { headers: { 'idempotency-key': 'one' } },
    )
  expect([(await send()).status, (await send()).status]).toEqual([200, 200])
  expect([await statuses(bob, [markedUp]), await statuses(ada.agent, [markedUp])]).toEqual([[404], [200]])
  for (const path of [`/questions/${question.id}`, '/history', '/history/export.json', '/history/export.csv']) {
    const { body } = await bob.get(path)
    const text = Buffer.isBuffer(body) ? String(body) : JSON.stringify(body)
    expect(text).toContain('Not this')
    expect(text).not.toMatch(new RegExp(['PRIVATE', markedUp, ...ids.slice(1)].join('|')))
  }
  expect((await bob.get('/history?search=PRIVATE_LINE')).body.items).toEqual([])
})

test("what an earlier release's tools attached is the owner's, and what a script attached is for all", async () => {
  const { ada, bob } = await startTeamRelay()
  const [byTool, byScript, icon, reply] = [
    ...(await Promise.all([1, 2, 3].map(() => upload(ada.agent)))),
    await upload(bob),
  ]
  const old = await ask(ada.agent, { to: 'bob', attachments: [byTool], fingerprint: 'f', run: newRun({ icon }) })
  await ask(ada.agent, { to: 'bob', attachments: [byScript] })
  expect(await statuses(bob, [byTool, byScript, icon])).toEqual([404, 200, 200])
  expect(old.attachments).toMatchObject([{ shared: false }])
  expect(await answer(bob, old, { attachments: [reply] })).toMatchObject({
    withheld: 1,
    answer: { attachments: [{ id: reply }] },
  })
})
