import { expect, test } from 'vitest'
import { addWebPush, expectDeliveries, settled, startWithBark, stoppedClock } from '../../testing/channels.ts'
import { ask, newRun } from '../../testing/questions.ts'

const iPhone = { 'user-agent': 'Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) Mobile/15E148 Safari/604.1' }

async function setUp() {
  const { relay, ada, bark } = await startWithBark({ clock: stoppedClock() })
  await ada.patch('/settings', { remoteMode: true })
  function startAgent(host?) {
    const run = newRun({ aliveSeconds: 86_400, host })
    let sequence = 0
    const report = (news) => ada.agent.post(`/runs/${run.id}/progress`, { run, sequence: ++sequence, ...news })
    return {
      run,
      typed: () => report({ state: 'working', typed: true }),
      ends: () => report({ state: 'idle', stall: { id: `stall-${sequence}`, kind: 'turn_ended', message: 'Done' } }),
      idleFor: (idleMs, lagMs = 0) => ada.agent.put('/agent/presence', { runId: run.id, idleMs, lagMs, locked: false }),
      noteFromPhone: () => ada.post(`/runs/${run.id}/notes`, { text: 'Go on' }, { headers: iPhone }),
    }
  }
  async function sentAfter(seconds) {
    await settled(relay)
    relay.clock.advance(seconds * 1000)
    await settled(relay)
    return bark.requests.splice(0).length
  }
  return { relay, ada, bark, startAgent, sentAfter }
}

test('ten prompts at the desk make no notification, and the last report makes one', async () => {
  const { startAgent, sentAfter } = await setUp()
  const agent = startAgent()
  for (let turn = 0; turn < 10; turn++) {
    await agent.typed()
    await agent.ends()
    expect(await sentAfter(59)).toBe(0)
  }
  expect([await sentAfter(1), await sentAfter(3600)]).toEqual([1, 0])
})

test('after an hour of typing, it comes a minute after the last key, though the machine says no more', async () => {
  const { relay, startAgent, sentAfter } = await setUp()
  const agent = startAgent()
  await agent.ends()
  for (let seconds = 0; seconds < 3600; seconds += 50) {
    expect(await sentAfter(50)).toBe(0)
    await agent.idleFor(5_000)
  }
  await relay.restart()
  expect([await sentAfter(54), await sentAfter(1), await sentAfter(3600)]).toEqual([0, 1, 0])
})

test("keys on one machine do not put off another machine's stall", async () => {
  const { startAgent, sentAfter } = await setUp()
  const [here, there] = [startAgent(), startAgent()]
  await Promise.all([here.ends(), there.ends()])
  await sentAfter(30)
  await here.idleFor(0)
  expect([await sentAfter(30), await sentAfter(30)]).toEqual([1, 1])
})

test.each([
  ['laptop', [0, 1]],
  ['server', [1, 0]],
])('an exited client tells of no keys, so those at another agent on its machine count: %s', async (host, counts) => {
  const { ada, startAgent, sentAfter } = await setUp()
  const [script, open] = [startAgent('laptop'), startAgent(host)]
  await Promise.all([script.ends(), open.typed()])
  await ada.agent.post(`/runs/${script.run.id}/end`)
  await sentAfter(30)
  await open.idleFor(0)
  expect([await sentAfter(30), await sentAfter(30)]).toEqual(counts)
})

test.each([
  ['nothing', () => {}, 1],
  ['a key that may have come before it', (other) => other.idleFor(0, 5_000), 1],
  ['a key on another machine', (other) => other.idleFor(0), 0],
  ['a prompt typed to another agent', (other) => other.typed(), 0],
])('after a note from a phone and then %s, the next stall makes this many at once: $2', async (_, then, count) => {
  const { startAgent, sentAfter } = await setUp()
  const [agent, other] = [startAgent(), startAgent()]
  await agent.typed()
  await agent.noteFromPhone()
  await sentAfter(1)
  await then(other)
  await agent.ends()
  expect(await sentAfter(0)).toBe(count)
})

test('a machine hears that the person is away by the same rule, an act from a phone included', async () => {
  const { startAgent, sentAfter } = await setUp()
  const agent = startAgent()
  const isAway = async (idleMs) => (await agent.idleFor(idleMs)).body.isAway
  await agent.typed()
  expect([await isAway(59_000), await isAway(60_000)]).toEqual([false, true])
  await agent.noteFromPhone()
  await sentAfter(1)
  expect([await isAway(5_000), await isAway(0), await isAway(5_000)]).toEqual([true, false, false])
})

test.each(['after', 'while'])('a stall that leaves the inbox %s it is told is taken off the phone', async (when) => {
  const { relay, bark, startAgent } = await setUp()
  const agent = startAgent()
  await agent.ends()
  await settled(relay)
  if (when === 'while') bark.replies.push('hang')
  relay.clock.advance(60_000)
  const { id } = (await bark.request()).json
  if (when === 'after') await settled(relay)
  await agent.typed()
  for (const accept of bark.hanging) accept()
  expect((await bark.request(1)).json).toMatchObject({ id, delete: '1' })
})

test("a client's prompt waits, on an open page too, while a question through the tool is told at once", async () => {
  const { ada, startAgent, sentAfter } = await setUp()
  const { run } = startAgent()
  const prompt = await ask(ada.agent, { run, fromClient: true })
  await expectDeliveries(ada, prompt).toMatchObject([{ state: 'queued', reason: 'at_desk' }])
  const page = await ada.get(`/notifications/page?about=question&id=${prompt.id}`)
  expect(page.body).toEqual({ notification: null, askAgainMs: 60_000 })
  await ask(ada.agent, { run })
  expect([await sentAfter(0), await sentAfter(60)]).toEqual([1, 1])
})

test('a notification is silent on the kind of device where the app is in front, and only while it is', async () => {
  const { relay, ada, bark } = await setUp()
  const desktop = await addWebPush(ada, { desktop: true })
  await ada.put('/notifications/presence', { active: true, phone: true })
  await ask(ada.agent)
  expect([(await bark.request()).json.level, (await desktop.push()).notification.silent]).toEqual(['passive', false])
  await settled(relay)
  relay.clock.advance(15_000)
  await ask(ada.agent)
  expect((await bark.request(1)).json.level).toBeUndefined()
  await settled(relay)
  await ada.put('/notifications/presence', { active: true })
  await ask(ada.agent)
  expect((await desktop.push(2)).notification.silent).toBe(true)
})
