import { expect, onTestFinished } from 'vitest'
import { startTelegram } from '../../../../tests/support/telegram.ts'
import { settled, stoppedClock } from './channels.ts'
import { ask, reread } from './questions.ts'
import { startRelay } from './relay.ts'

export const soon = (read) => expect.poll(read, { interval: 2 })
export const buttonsOf = (message) => message.reply_markup?.inline_keyboard.flat().map(({ text }) => text) ?? []

/** A relay whose clock is stopped, a user, and a bot that is not paired yet. */
export async function setUp() {
  const clock = stoppedClock()
  const bot = await startTelegram(clock.now)
  onTestFinished(bot.close)
  const relay = await startRelay({ clock })
  const ada = await relay.addUser('ada')
  /** Waits until the relay has handled all that was written, and sent all that is due. */
  async function idle() {
    await soon(bot.isIdle).toBe(true)
    await settled(relay)
  }
  const startPairing = (user = ada, token = bot.token) => user.post('/telegram/pairing', { token, server: bot.url })
  async function pair(user, account) {
    account.write(`/start ${(await startPairing(user)).body.code}`)
    await idle()
  }
  return {
    ...{ bot, relay, ada, idle, startPairing, pair },
    phone: bot.account(42, 'ada_l'),
    channels: async () => (await ada.get('/channels')).body.items,
    said: () => bot.messages.at(-1).text,
    async asked(body = {}) {
      const question = await ask(ada.agent, body)
      await settled(relay)
      return { question, message: bot.messages.at(-1), now: () => reread(ada, question) }
    },
  }
}

export async function paired() {
  const scene = await setUp()
  await scene.pair(scene.ada, scene.phone)
  return scene
}
