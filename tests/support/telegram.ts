import { once } from 'node:events'
import { createServer } from 'node:http'
import { isDeepStrictEqual } from 'node:util'

export const botToken = '123456:ExampleBotToken-0123456789'

const refusal = (error_code, description) => ({ ok: false, error_code, description })
/** As Telegram does, which makes a reply in Chinese six times as long. */
const asAscii = (value) =>
  JSON.stringify(value).replace(/[^ -~]/g, (each) => `\\u${each.charCodeAt(0).toString(16).padStart(4, '0')}`)

/**
 * A loopback stand-in for one bot, with the rules and limits of https://core.telegram.org/bots/api. `messages` holds the
 * bot's messages as they now read, `alerts` its replies to taps, and `account(id)` is a person with the Telegram app.
 */
export async function startTelegram(now = Date.now) {
  let [updates, lastMessageId, waiting, allowed] = [[], 0, undefined, undefined]
  const blockedBy = new Set()
  const expiries = new Map()

  function shaped({ text, reply_markup }) {
    const buttons = reply_markup?.inline_keyboard.flat() ?? []
    if (text.length > 4096) throw refusal(400, 'Bad Request: message is too long')
    if (buttons.some(({ callback_data }) => Buffer.byteLength(callback_data) > 64)) {
      throw refusal(400, 'Bad Request: BUTTON_DATA_INVALID')
    }
    return { text, reply_markup: buttons.length > 0 ? reply_markup : undefined }
  }

  function edit({ chat_id, message_id, text, reply_markup }) {
    const message = bot.messages.find((each) => each.chat.id === chat_id && each.message_id === message_id)
    if (!message) throw refusal(400, 'Bad Request: message to edit not found')
    const edited = shaped({ text: text ?? message.text, reply_markup })
    if (isDeepStrictEqual(edited, shaped(message))) throw refusal(400, 'Bad Request: message is not modified')
    return Object.assign(message, edited)
  }

  const methods = {
    getMe: () => ({ id: 123456, is_bot: true, first_name: 'Beckon', username: 'example_beckon_bot' }),
    getWebhookInfo: () => ({ url: bot.webhook }),
    async getUpdates({ offset = 0, limit = 100, timeout = 0, allowed_updates = allowed }, response) {
      allowed = allowed_updates
      if (bot.webhook) throw refusal(409, "Conflict: can't use getUpdates method while webhook is active")
      if (waiting) bot.conflicts++
      waiting?.reject(refusal(409, 'Conflict: terminated by other getUpdates request'))
      const unconfirmed = () => {
        updates = updates.filter(({ update_id }) => update_id >= offset && expiries.get(update_id) > now())
        return updates.slice(0, limit)
      }
      if (unconfirmed().length > 0 || timeout === 0) return unconfirmed()
      await new Promise((resolve, reject) => {
        const poll = { resolve, reject }
        waiting = poll
        response.on('close', () => waiting === poll && bot.endPoll())
      })
      if (bot.down.includes('getUpdates')) throw refusal(502, 'Bad Gateway')
      return unconfirmed()
    },
    sendMessage(parameters) {
      const message = { message_id: ++lastMessageId, chat: { id: parameters.chat_id, type: 'private' } }
      bot.messages.push(Object.assign(message, shaped(parameters), { silent: parameters.disable_notification }))
      return message
    },
    editMessageText: edit,
    editMessageReplyMarkup: edit,
    answerCallbackQuery({ text = '' }) {
      if (text.length > 200) throw refusal(400, 'Bad Request: MESSAGE_TOO_LONG')
      return bot.alerts.push(text) > 0
    },
  }

  const server = createServer(async (incoming, response) => {
    const parameters = JSON.parse(Buffer.concat(await incoming.toArray().catch(() => [])).toString() || '{}')
    const [, token, method] = /^\/bot([^/]+)\/(\w+)$/.exec(incoming.url) ?? []
    try {
      if (token !== bot.token) throw refusal(401, 'Unauthorized')
      if (bot.down.includes(method)) throw refusal(502, 'Bad Gateway')
      if (blockedBy.has(parameters.chat_id)) throw refusal(403, 'Forbidden: bot was blocked by the user')
      await bot.before[method]?.()
      response.end(asAscii({ ok: true, result: await methods[method](parameters, response) }))
    } catch (error) {
      response.writeHead(error.error_code ?? 500).end(asAscii(error))
    }
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')

  const bot = {
    url: `http://127.0.0.1:${server.address().port}`,
    token: botToken,
    webhook: '',
    nextUpdateId: 5_000,
    messages: [],
    alerts: [],
    conflicts: 0,
    /** The methods that fail. */
    down: [],
    /** By method: what a request waits for before it takes effect. */
    before: {},
    /** With no argument, every method fails. */
    fail(names = Object.keys(methods)) {
      bot.down = names
      bot.endPoll()
    },
    /** Whether a poll is held, with every update confirmed. */
    isIdle: () => waiting !== undefined,
    /** As when its timeout passes. */
    endPoll() {
      waiting?.resolve()
      waiting = undefined
    },
    deliver(content) {
      const update = structuredClone({ update_id: bot.nextUpdateId++, ...content })
      if (allowed && !allowed.some((kind) => kind in content)) return update
      // The lifetimes are those of tdlib/telegram-bot-api.
      expiries.set(update.update_id, now() + (content.callback_query ? 150_000 : 86_400_000))
      updates.push(update)
      bot.endPoll()
      return update
    },
    account(id, username = undefined) {
      const from = { id, is_bot: false, first_name: 'Someone', username }
      const chat = { id, type: 'private' }
      const sent = () => ({ from, chat, date: Math.floor(now() / 1000) })
      return {
        /** Cuts a long text into several messages, as the apps do, and gives the last. */
        write: (text, more = {}) =>
          (text?.match(/.{1,4096}/gs) ?? [text])
            .map((part) => bot.deliver({ message: { message_id: ++lastMessageId, ...sent(), text: part, ...more } }))
            .at(-1),
        block(blocked = true) {
          blockedBy[blocked ? 'add' : 'delete'](id)
          bot.deliver({ my_chat_member: { ...sent(), new_chat_member: { status: blocked ? 'kicked' : 'member' } } })
        },
        tap(message, label) {
          const { callback_data: data } = message.reply_markup.inline_keyboard.flat().find(({ text }) => text === label)
          return bot.deliver({ callback_query: { id: `${bot.nextUpdateId}`, from, message, chat_instance: '1', data } })
        },
      }
    },
    close() {
      server.close()
      server.closeAllConnections()
    },
  }
  return bot
}
