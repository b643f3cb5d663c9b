import { eq } from 'drizzle-orm'
import { describe, expect, onTestFinished, test } from 'vitest'
import { png } from '../../../../../../tests/support/images.ts'
import { botToken } from '../../../../../../tests/support/telegram.ts'
import { createApp } from '../../../app.ts'
import { createLog } from '../../../platform/log.ts'
import { createOutbound } from '../../../platform/outbound.ts'
import { minutes, setNotifications, settled } from '../../../testing/channels.ts'
import { answer, newRun, reread } from '../../../testing/questions.ts'
import { buttonsOf, paired, setUp, soon } from '../../../testing/telegram.ts'
import { nextPartMs } from './polling.ts'

describe('pairing', () => {
  test('a code pairs one private chat, once', async () => {
    const { bot, ada, phone, idle, startPairing, channels, said } = await setUp()
    const { id, code, url } = (await startPairing()).body
    expect(url).toBe(`https://t.me/example_beckon_bot?start=${code}`)
    phone.write(`/start ${code}`, { chat: { id: -100, type: 'group' } })
    phone.write('/start 0123456789')
    await idle()
    expect([await channels(), bot.messages.length]).toEqual([[], 1])

    phone.write(`/start ${code}`)
    bot.account(66).write(`/start ${code}`)
    await idle()
    expect(said()).toContain('has expired or was used')
    expect(await channels()).toMatchObject([{ kind: 'telegram', label: 'Telegram @ada_l', state: 'working' }])
    expect(JSON.stringify(await channels())).not.toContain(botToken)
    expect((await ada.get('/telegram/pairing')).body).toEqual({ id, account: '@ada_l' })
  })

  test('a code ends with a newer one, and after ten minutes, when the token is forgotten', async () => {
    const { bot, relay, ada, phone, idle, startPairing, channels } = await setUp()
    const { code } = (await startPairing()).body
    await startPairing()
    phone.write(`/start ${code}`)
    await idle()
    expect(await channels()).toEqual([])

    relay.clock.advance(minutes(10))
    expect((await ada.get('/telegram/pairing')).body.id).toBeNull()
    await soon(() => relay.db.read(async ({ orm, tables }) => orm.select().from(tables.telegramBots))).toEqual([])
    relay.clock.advance(minutes(1))
    await soon(bot.isIdle).toBe(false)
  })

  test('what cannot work is refused with its cause, and a chat cannot be added without a code', async () => {
    const { bot, ada, startPairing } = await setUp()
    const refusal = async (reply) => (await reply).body.error.message
    expect(await refusal(startPairing(ada, 'my bot'))).toContain("not a bot's token")
    expect(await refusal(startPairing(ada, '1:wrong'))).toContain('does not know this token')
    bot.webhook = 'https://other.example/hook'
    expect(await refusal(startPairing())).toContain('Another program')
    expect((await ada.post('/channels', { kind: 'telegram', token: botToken, chatId: 42 })).status).toBe(400)
  })

  test('pairing again with a new token mends the same channel', async () => {
    const { bot, ada, phone, pair, channels } = await paired()
    const [{ id }] = await channels()
    await ada.patch(`/channels/${id}`, { label: 'Phone' })
    bot.token = '123456:ReplacedToken'
    bot.endPoll()
    await soon(channels).toMatchObject([{ problem: { code: 'telegram_token' } }])
    await pair(ada, phone)
    expect(await channels()).toMatchObject([{ id, label: 'Phone', state: 'working' }])
  })
})

describe('answering', () => {
  test('a button answers, a double tap is one answer, and the message then says so', async () => {
    const { bot, phone, idle, asked } = await paired()
    const { message, now } = await asked({ message: 'Ship **@shop/cart** at `5*1024`?', run: newRun() })
    expect(message.text).toMatch(/^shop\nShip @shop\/cart at 5\*1024\?\n1\. Yes\n2\. No\n\nTap an option/)
    for (const label of ['2. No', '2. No', '1. Yes']) phone.tap(message, label)
    await idle()
    expect((await now()).answer).toMatchObject({ choices: [1], text: '', by: 'ada' })
    expect(bot.alerts).toEqual(['Your answer was sent.', 'Your answer was sent.', expect.stringContaining('closed')])
    expect([message.text, buttonsOf(message)]).toEqual([expect.stringContaining('\n\nAnswered by ada: No\n'), []])
  })

  test('a reply that the app cuts into parts is one answer, to the question that it replies to', async () => {
    const { bot, relay, phone, idle, asked } = await paired()
    const [first, second] = [await asked({ message: '问'.repeat(3_300) }), await asked()]
    const start = '答'.repeat(4_096 * 7)
    const fetched = new Promise((resolve) => {
      const { after } = relay.clock
      relay.clock.after = (ms, callback) => {
        if (ms === nextPartMs) resolve(undefined)
        return after(ms, callback)
      }
    })
    phone.write(start, { reply_to_message: first.message })
    await fetched
    const count = bot.messages.length
    phone.write('TAIL the real error', { reply_to_message: first.message })
    relay.clock.advance(nextPartMs)
    await idle()
    expect((await first.now()).answer).toMatchObject({ choices: [], text: `${start}TAIL the real error` })
    expect(bot.messages.slice(count).map(({ text }) => text)).toEqual(['Your answer was sent.'])
    expect((await second.now()).state).toBe('open')
  })

  test.each([
    [4_096, 'answered', 'was sent'],
    [4_096 * 49, 'open', 'over 200000 characters'],
  ])('a reply of %i characters that nothing follows leaves the question %s', async (length, state, remark) => {
    const { relay, phone, asked, said } = await paired()
    const { message, now } = await asked()
    phone.write('x'.repeat(length), { reply_to_message: message })
    await soon(() => relay.clock.advance(500) ?? said()).toContain(remark)
    expect((await now()).state).toBe(state)
  })

  test('a reply keeps the part that it quotes, and the address behind its words', async () => {
    const { phone, idle, asked } = await paired()
    const { message, now } = await asked({ message: 'I will drop these:\n\n- tmp_import\n- audit_2021' })
    phone.write('Keep this one', {
      reply_to_message: message,
      quote: { text: 'audit_2021', position: 45, is_manual: true },
      entities: [{ type: 'text_link', offset: 5, length: 8, url: 'https://docs.example/guide' }],
    })
    await idle()
    expect((await now()).answer.text).toBe('> audit_2021\n\nKeep this one (https://docs.example/guide)')
  })

  test('ticks that are made before the keyboard is redrawn all count', async () => {
    const { phone, idle, asked } = await paired()
    const options = ['A', 'B', 'C'].map((label) => ({ label }))
    const { message, now } = await asked({ options, multiple: true })
    const onScreen = structuredClone(message)
    for (const label of ['☐ 3. C', '☐ 1. A', '☐ 1. A']) phone.tap(onScreen, label)
    await idle()
    expect(buttonsOf(message)).toEqual(['☑ 1. A', '☐ 2. B', '☑ 3. C', 'Send'])
    phone.tap(onScreen, 'Send')
    await idle()
    expect((await now()).answer.choices).toEqual([0, 2])
  })

  test('a tick that is drawn after its question has closed leaves no buttons', async () => {
    const { bot, relay, ada, phone, idle, asked } = await paired()
    const { question, message } = await asked({ multiple: true })
    bot.before.editMessageReplyMarkup = async () => {
      await answer(ada, question, { choices: [1] })
      await settled(relay)
    }
    phone.tap(message, '☐ 1. Yes')
    await idle()
    expect(buttonsOf(message)).toEqual([])
  })

  test('several choices are ticked, and sent by their button or with a reply', async () => {
    const { bot, phone, idle, asked } = await paired()
    const options = Array.from({ length: 50 }, (_, index) => ({ label: `Check ${index}` }))
    const { message, now } = await asked({ options, multiple: true })
    for (const label of ['Send', '☐ 1. Check 0', '☐ 2. Check 1', '☐ 50. Check 49', '☑ 1. Check 0', 'Send']) {
      phone.tap(message, label)
      await idle()
    }
    expect(bot.alerts[0]).toBe('Tick at least one option first.')
    expect((await now()).answer.choices).toEqual([1, 49])

    const other = await asked({ multiple: true })
    phone.tap(other.message, '☐ 2. No')
    await idle()
    phone.write('Not yet', { reply_to_message: other.message })
    await idle()
    expect((await other.now()).answer).toMatchObject({ choices: [1], text: 'Not yet' })
  })

  test('loose words, a photo and another account answer nothing', async () => {
    const { bot, relay, phone, idle, asked, pair, said } = await paired()
    const [bob, bobsPhone] = [await relay.addUser('bob'), bot.account(77)]
    await pair(bob, bobsPhone)
    const { message, now } = await asked()
    for (const account of [bobsPhone, bot.account(66)]) {
      account.tap(message, '1. Yes')
      account.write('Yes', { reply_to_message: message })
    }
    bot.deliver({ message: { unknown: true } })
    phone.write('Yes')
    await idle()
    expect(said()).toContain('use Reply')
    phone.write(undefined, { photo: [{}], caption: 'Yes', reply_to_message: message })
    await idle()
    expect(said()).toContain('only text')
    expect((await now()).state).toBe('open')
  })

  const attaching =
    (query, bytes) =>
    async ({ agent }) => ({ attachments: [(await agent.post(`/attachments${query}`, bytes)).body.id] })
  const publicKey = { kty: 'EC', crv: 'P-256', x: 'x'.repeat(43), y: 'y'.repeat(43) }
  test.each([
    ['is a permission', () => ({ kind: 'permission' })],
    ['is too long', () => ({ message: 'word '.repeat(760) })],
    ['hides the address of a link', () => ({ message: 'Run [this](https://example.com/x)?' })],
    ['has an image', attaching('', png())],
    ['has a file', attaching('?name=change.diff', Buffer.from('+one'))],
    [
      'is a vote',
      async (ada, relay) => {
        await relay.addTeam('core', [ada, await relay.addUser('bob')])
        return { to: 'core', approvals: 2 }
      },
    ],
    ['is a form', () => ({ options: [], fields: [{ kind: 'text', label: 'Name?' }] })],
    ['asks for a secret', () => ({ options: [], fields: [{ kind: 'secret', label: 'Key', publicKey }] })],
    ['is hidden', (ada) => setNotifications(ada, { hideContent: true })],
  ])('a question that %s has no buttons, and takes no reply', async (_what, prepare) => {
    const { relay, ada, phone, idle, asked, said } = await paired()
    await ada.patch('/settings', { remoteMode: true, awaySeconds: 0 })
    const { message, now } = await asked(await prepare(ada, relay))
    expect([message.text, buttonsOf(message)]).toEqual([expect.stringContaining('Answer this one in Beckon.'), []])
    phone.write('Yes', { reply_to_message: message })
    await idle()
    expect([said(), (await now()).state]).toEqual([expect.stringContaining('only be answered in Beckon'), 'open'])
  })

  test('a change of password turns answering off, and turning it on again revives no message', async () => {
    const { bot, relay, ada, phone, idle, asked, said, channels } = await paired()
    const before = await asked()
    await ada.put('/me/password', { currentPassword: ada.password, password: 'another long password' })
    relay.clock.advance(1)
    const meanwhile = await asked()
    expect(meanwhile.message.text).toContain('Answering here is off since')
    expect(buttonsOf(meanwhile.message)).toEqual([])
    phone.tap(before.message, '1. Yes')
    phone.write('Yes', { reply_to_message: meanwhile.message })
    await idle()
    for (const text of [bot.alerts[0], said()])
      expect(text).toContain('turned off by a sign-out or a change of password')

    const [channel] = await channels()
    expect(channel).toMatchObject({ answeringOff: 'signed_out', options: { answerLinks: false } })
    await ada.patch(`/channels/${channel.id}`, { answerLinks: true })
    relay.clock.advance(1)
    const after = await asked()
    for (const { message } of [before, after]) phone.tap(message, '1. Yes')
    await idle()
    expect(bot.alerts[1]).toContain('from before answering was turned off')
    const states = await Promise.all([before, meanwhile, after].map(async ({ now }) => (await now()).state))
    expect(states).toEqual(['open', 'open', 'answered'])
  })

  test('a chat whose answering the user turned off refuses a tap, until it is paired again', async () => {
    const { bot, ada, phone, idle, asked, pair, channels } = await paired()
    const { message, now } = await asked()
    await ada.patch(`/channels/${(await channels())[0].id}`, { answerLinks: false })
    phone.tap(message, '1. Yes')
    await idle()
    expect([bot.alerts[0], (await now()).state]).toEqual([expect.stringContaining('answering here is off'), 'open'])
    await pair(ada, phone)
    expect(await channels()).toMatchObject([{ options: { answerLinks: true } }])
  })

  test.each([
    ['ada 已回答：Yes', (ada, question) => answer(ada, question, { choices: [0] })],
    ['智能体已撤回', (ada, { id }) => ada.agent.post(`/questions/${id}/withdraw`)],
  ])('a question that closes elsewhere and its reminder both change to %s', async (outcome, close) => {
    const { bot, relay, ada, asked } = await paired()
    await ada.patch('/settings', { language: 'zh-CN' })
    const { question } = await asked()
    relay.clock.advance(minutes(15))
    await settled(relay)
    await close(ada, question)
    await settled(relay)
    const closed = [expect.stringContaining(`Ship it?\n1. Yes\n2. No\n\n${outcome}\n`), []]
    expect(bot.messages.slice(1).map((message) => [message.text, buttonsOf(message)])).toEqual([closed, closed])
  })
})

describe('polling', () => {
  test('an update counts once across restarts, even if it comes again', async () => {
    const { bot, relay, ada, phone, idle, asked } = await paired()
    const { question, message, now } = await asked()
    const restarted = relay.restart()
    const update = phone.write('Go on', { reply_to_message: message })
    await restarted
    await soon(async () => (await now()).state).toBe('answered')
    await idle()
    const count = bot.messages.length
    await relay.restart()
    await soon(() => bot.isIdle()).toBe(true)
    expect(bot.messages.length).toBe(count)

    // As after a crash between storing the answer and recording the update.
    const answered = await reread(ada, question)
    bot.deliver({ message: update.message })
    await idle()
    expect([bot.messages.at(-1).text, (await now()).answer]).toEqual(['Your answer was sent.', answered.answer])
  })

  test('one of two replicas polls, and the other takes over when it stops', async () => {
    const { bot, relay, phone, idle, asked } = await paired()
    const outbound = createOutbound({ allow: ['127.0.0.1'] })
    const assets = { web: 'dist/web', agentPackage: 'dist/cli/beckon.tgz' }
    const second = await createApp({ ...relay, outbound, assets, log: createLog({ level: 'silent' }) })
    onTestFinished(second.stop)
    for (const step of [() => relay.clock.advance(5_000), () => relay.restart(), second.stop]) {
      await step()
      const { message, now } = await asked()
      phone.tap(message, '1. Yes')
      relay.clock.advance(5_000)
      await soon(async () => (await now()).state).toBe('answered')
      await idle()
    }
    expect([bot.alerts.length, bot.conflicts]).toEqual([3, 0])
  })

  test('after a quiet week, an update with a lower id is not lost', async () => {
    const { bot, phone, idle, asked } = await paired()
    const { message, now } = await asked()
    bot.endPoll()
    await idle()
    bot.nextUpdateId = 7
    phone.tap(message, '1. Yes')
    await idle()
    expect((await now()).state).toBe('answered')
  })

  test('an update that always fails is given up, its sender is told, and the next one counts', async () => {
    const { bot, relay, phone, asked } = await paired()
    const [damaged, sound] = [await asked({ multiple: true }), await asked()]
    await relay.db.write(async ({ orm, tables: { questions } }) => {
      await orm.update(questions).set({ options: {} }).where(eq(questions.id, damaged.question.id))
    })
    phone.tap(damaged.message, '☐ 1. Yes')
    phone.tap(sound.message, '1. Yes')
    await soon(() => relay.clock.advance(1_000) ?? bot.alerts).toHaveLength(2)
    expect(bot.alerts).toEqual([expect.stringContaining('could not handle'), 'Your answer was sent.'])
    expect((await sound.now()).state).toBe('answered')
  })

  test('a bot that another program takes shows as failing until it is free again', async () => {
    const { bot, relay, channels } = await paired()
    bot.webhook = 'https://other.example/hook'
    bot.endPoll()
    await soon(channels).toMatchObject([{ state: 'failing', problem: { code: 'telegram_conflict' } }])
    bot.webhook = ''
    await soon(() => relay.clock.advance(minutes(1)) ?? channels()).toMatchObject([{ state: 'working' }])
  })
})
