import { expect, test } from 'vitest'
import { setNotifications, settled } from '../../../testing/channels.ts'
import { newRun } from '../../../testing/questions.ts'
import { paired } from '../../../testing/telegram.ts'

async function setUp() {
  const scene = await paired()
  const { bot, relay, ada, phone, idle } = scene
  await ada.patch('/settings', { remoteMode: true, awaySeconds: 0 })
  const run = newRun()
  let sequence = 0
  return {
    ...scene,
    run,
    async stalled(kind = 'turn_ended') {
      const stall = { id: `stall-number-${++sequence}`, kind, message: 'The tests pass.' }
      const state = kind === 'turn_ended' ? 'idle' : 'stuck'
      await ada.agent.post(`/runs/${run.id}/progress`, { run, sequence, state, stall })
      await settled(relay)
      return bot.messages.at(-1)
    },
    async replied(message, text = 'Now the docs') {
      const update = phone.write(text, { reply_to_message: message })
      await idle()
      return update
    },
    notes: async () => (await ada.agent.get(`/runs/${run.id}/pending`)).body.notes,
    reports: async () => (await ada.get('/reports')).body.items,
  }
}

test.each(['turn_ended', 'error'])('a reply to %s is one note, whose receipt follows it', async (kind) => {
  const { bot, relay, ada, run, idle, stalled, replied, notes, reports, said } = await setUp()
  const report = await stalled(kind)
  expect(report.text).toContain('Reply to this message')
  await setNotifications(ada, { paused: true })
  const { message } = await replied(report)
  const count = bot.messages.length
  bot.deliver({ message })
  await idle()
  // A note by link would start no turn.
  expect(await notes()).toMatchObject([{ text: 'Now the docs', by: 'ada', byLink: false }])
  expect([await reports(), bot.messages.length]).toEqual([[], count])
  expect([report.text, said()]).toEqual([
    expect.stringContaining('no longer waits'),
    expect.stringMatching(/^Note queued/),
  ])

  await ada.agent.post(`/runs/${run.id}/received`, { notes: [(await notes())[0].id] })
  await settled(relay)
  expect(said()).toMatch(/^Note delivered/)
  await replied(bot.messages.at(-1), 'And the changelog')
  expect(await notes()).toMatchObject([{ text: 'And the changelog' }])
})

test('a reply to an earlier report leaves a later one in the inbox', async () => {
  const { stalled, replied, reports } = await setUp()
  const first = await stalled()
  await stalled('error')
  await replied(first)
  expect(await reports()).toMatchObject([{ kind: 'error', earlier: 0 }])
})

test('a report whose client cannot be woken invites no reply', async () => {
  const { run, stalled } = await setUp()
  run.missing = ['wake']
  expect((await stalled()).text).not.toContain('Reply to this message')
})

test('a run that ends leaves its note undelivered, and takes no other', async () => {
  const { relay, ada, run, stalled, replied, notes, said } = await setUp()
  const report = await stalled()
  await replied(report)
  await ada.agent.post(`/runs/${run.id}/end`)
  await settled(relay)
  expect(said()).toMatch(/^Note not delivered/)
  await replied(report, 'Hello?')
  expect([said(), (await notes()).length]).toEqual([expect.stringContaining('this run has ended'), 1])
})

test('after a reply, the next stall is told without the wait for the desk', async () => {
  const { ada, stalled, replied } = await setUp()
  const report = await stalled()
  await ada.patch('/settings', { awaySeconds: 60 })
  expect(await stalled('error')).toBe(report)
  await replied(report)
  expect((await stalled('terminal')).text).toContain('Waiting at the terminal')
})

test('with answering off a reply is refused, and the message stays dead once it is on again', async () => {
  const { relay, ada, stalled, replied, notes, reports, said, channels } = await setUp()
  const before = await stalled()
  const path = `/channels/${(await channels())[0].id}`
  await ada.patch(path, { answerLinks: false })
  expect((await stalled()).text).not.toContain('Reply to this message')
  await replied(before)
  expect(said()).toContain('answering here is off')
  relay.clock.advance(1)
  await ada.patch(path, { answerLinks: true })
  await replied(before)
  expect(said()).toContain('from before answering was turned off')
  expect([await notes(), (await reports()).length]).toEqual([[], 1])
})

test.each([
  ['a prompt at the terminal', 'terminal', false],
  ['a hidden report', 'turn_ended', true],
])('%s takes no note', async (_what, kind, hideContent) => {
  const { ada, stalled, replied, notes, said } = await setUp()
  await setNotifications(ada, { hideContent })
  await replied(await stalled(kind))
  expect([await notes(), said()]).toEqual([[], expect.stringContaining('takes no reply')])
})
