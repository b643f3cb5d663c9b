import { EventEmitter, once } from 'node:events'
import { describe, expect, test } from 'vitest'
import { minutes, setNotifications, settled } from '../../../testing/channels.ts'
import { answer, ask } from '../../../testing/questions.ts'
import { buttonsOf, paired, soon } from '../../../testing/telegram.ts'

async function setUp() {
  const scene = await paired()
  const { bot, relay, ada, idle, channels } = scene
  await setNotifications(ada, { remindAfterMinutes: null })
  const ticking = (read) => soon(() => relay.clock.advance(1_000) ?? read())
  async function cutOff(methods?) {
    bot.fail(methods)
    await ticking(channels).toMatchObject([{ state: 'failing' }])
  }
  async function reconnect() {
    bot.fail([])
    await ticking(bot.isIdle).toBe(true)
    await idle()
  }
  async function summarised(...messages) {
    await setNotifications(ada, { paused: true })
    const questions = []
    for (const message of messages) questions.push(await ask(ada.agent, { message }))
    await settled(relay)
    await setNotifications(ada, { paused: false })
    return questions
  }
  return { ...scene, cutOff, reconnect, summarised }
}

describe('messages follow the state', () => {
  test('a question that is answered during an outage of days and a restart loses its buttons', async () => {
    const { relay, ada, asked, cutOff, reconnect } = await setUp()
    const { question, message } = await asked()
    await cutOff()
    await answer(ada, question, { choices: [0] })
    for (const ms of [minutes(90), minutes(3 * 24 * 60)]) {
      await settled(relay)
      relay.clock.advance(ms)
    }
    await relay.restart()
    await settled(relay)
    await reconnect()
    // An edit that failed just before the bot came back waits for its next try.
    await soon(() => relay.clock.advance(minutes(1)) ?? [message.text, buttonsOf(message)]).toEqual([
      expect.stringContaining('Answered by ada: Yes'),
      [],
    ])
  })

  test('a chat that is unblocked works again, and catches up', async () => {
    const { relay, ada, phone, idle, asked, said, channels } = await setUp()
    const { question, message } = await asked()
    phone.block()
    await idle()
    expect(await channels()).toMatchObject([{ state: 'failing', problem: { code: 'telegram_blocked' } }])
    await answer(ada, question, { choices: [0] })
    await ask(ada.agent, { message: 'Meanwhile?' })
    await settled(relay)
    phone.block(false)
    await idle()
    expect(await channels()).toMatchObject([{ state: 'working' }])
    expect([buttonsOf(message), said()]).toEqual([[], expect.stringContaining('Meanwhile?')])
  })

  test('a summary lists only what still waits', async () => {
    const { relay, ada, said, summarised } = await setUp()
    const [first, second] = await summarised('First?', 'Second?')
    await soon(said).toContain('2 questions waiting')
    await answer(ada, first, { choices: [0] })
    await soon(said).toMatch(/^1 question waiting\n• [^\n]*Second\?\nhttp/)
    await answer(ada, second, { choices: [0] })
    await settled(relay)
    expect(said()).toContain('Nothing that was listed here waits')
  })

  test.each(['sendMessage', 'editMessageText'])('a summary is put right after a slow %s', async (method) => {
    const { bot, ada, said, summarised } = await setUp()
    const steps = new EventEmitter()
    const arrived = once(steps, 'arrived')
    bot.before[method] = () => {
      bot.before = {}
      steps.emit('arrived')
      return once(steps, 'released')
    }
    const [first, second] = await summarised('First?', 'Second?')
    const isEdit = method === 'editMessageText'
    await (isEdit ? soon(said).toContain('2 questions') : arrived)
    await answer(ada, first, { choices: [0] })
    await arrived
    await answer(ada, second, { choices: [0] })
    if (isEdit) await soon(said).toContain('Nothing')
    const corrected = new Promise((resolve) => {
      bot.before.editMessageText = () => resolve(undefined)
    })
    steps.emit('released')
    await corrected
    await soon(said).toContain('Nothing that was listed here waits')
  })
})

describe('health', () => {
  test('a chat fails while its polling does, although notifications arrive', async () => {
    const { asked, channels, cutOff, reconnect } = await setUp()
    await cutOff(['getUpdates'])
    expect((await asked()).message.text).toContain('Ship it?')
    expect(await channels()).toMatchObject([{ state: 'failing', problem: { code: 'service_error' } }])
    await reconnect()
    expect(await channels()).toMatchObject([{ state: 'working', problem: null }])
  })

  test('a failure to send ends with the next poll, once no retry is left to show it', async () => {
    const { bot, ada, idle, asked, channels } = await setUp()
    bot.fail(['sendMessage'])
    const { question } = await asked()
    bot.endPoll()
    await idle()
    expect(await channels()).toMatchObject([{ state: 'failing' }])
    await answer(ada, question, { choices: [0] })
    bot.fail([])
    await soon(() => bot.endPoll() ?? channels()).toMatchObject([{ state: 'working' }])
  })
})

describe('a gap in polling', () => {
  test('is told with what still waits, after the replies that Telegram kept', async () => {
    const { relay, ada, phone, asked, said, cutOff, reconnect } = await setUp()
    const [tapped, replied] = [await asked({ message: 'Tapped?' }), await asked({ message: 'Replied?' })]
    await cutOff()
    phone.tap(tapped.message, '1. Yes')
    phone.write('Go on', { reply_to_message: replied.message })
    relay.clock.advance(151_000)
    await relay.restart()
    await reconnect()
    expect([(await tapped.now()).state, (await replied.now()).state]).toEqual(['open', 'answered'])
    expect(said()).toMatch(/^1 question waiting\n• [^\n]*Tapped\?\n\n.*answer again/)
    await answer(ada, tapped.question, { choices: [0] })
    await settled(relay)
    expect(said()).toContain('Nothing that was listed here waits')
  })

  test('is noticed after a sleep, in which no poll failed, and sounds only once', async () => {
    const { bot, relay, idle, asked } = await setUp()
    await asked()
    const count = bot.messages.length
    for (const ms of [minutes(2), minutes(60), minutes(60)]) {
      relay.clock.advance(ms)
      bot.endPoll()
      await idle()
    }
    const text = expect.stringContaining('answer again')
    expect(bot.messages.slice(count)).toMatchObject([
      { text, silent: false },
      { text, silent: true },
    ])
  })

  test('is not told if nothing in the chat could have been answered', async () => {
    const { bot, relay, idle, asked } = await setUp()
    await asked({ message: 'word '.repeat(760) })
    const count = bot.messages.length
    relay.clock.advance(minutes(60))
    bot.endPoll()
    await idle()
    expect(bot.messages).toHaveLength(count)
  })
})
