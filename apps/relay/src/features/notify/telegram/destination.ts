import { parseWebUrl, type TelegramBot, type TelegramChannel } from '@beckon/contract'
import type { OutboundRequest, OutboundResponse } from '../../../platform/outbound.ts'
import {
  type Destination,
  type Endpoint,
  membersOf,
  type Notice,
  postJson,
  type Rejection,
  secretsOf,
  shorten,
} from '../channels/destination.ts'
import { invalidChannel, type Language } from '../channels/failures.ts'
import { formats } from '../channels/kinds/webhook.ts'

export type BotApi = Endpoint & { call(method: string, parameters?: object): OutboundRequest }

/** A tap either sends these choices as the answer, or shows them ticked. */
type Button = { sends: boolean; choices: number[] }

/** Telegram takes 4,096 characters. This leaves room for the title, the outcome or footer, and the link. */
export const maxChatBodyLength = 3_400
const maxButtonBytes = 60
/** A reply quotes whole messages, in which Telegram writes each Chinese character as six bytes. */
const maxReplyBytes = 512 * 1024
const telegramHost = 'api.telegram.org'

const strings = {
  en: {
    tapOrReply: 'Tap an option, or reply to this message.',
    reply: 'Reply to this message to answer.',
    inApp: 'Answer this one in Beckon.',
    send: 'Send',
  },
  'zh-CN': {
    tapOrReply: '点按一个选项，或回复这条消息。',
    reply: '回复这条消息即可作答。',
    inApp: '这个问题需要在 Beckon 中回答。',
    send: '发送',
  },
} satisfies Record<Language, object>

export function botApi({ token: pasted, server }: TelegramBot): BotApi {
  const token = pasted.trim()
  if (!/^\d+:[\w-]+$/.test(token)) throw invalidChannel('bot_token')
  const base = parseWebUrl(server ?? `https://${telegramHost}`)
  if (!base) throw invalidChannel('bot_server')
  const url = new URL(base)
  url.pathname = `${base.pathname.replace(/\/$/, '')}/bot${token}/`
  return {
    url,
    secrets: [token, token.split(':')[1], ...secretsOf(base)],
    // The relay polls it without end, so only the operator may name another.
    hostKnown: url.host === telegramHost,
    call: (method, parameters = {}) => ({
      ...postJson(new URL(method, url), JSON.stringify(parameters)),
      maxReplyBytes,
    }),
    read,
  }
}

/** A private chat with a bot. Its messages are plain text, so nothing that an agent writes is read as markup. */
export function telegram(channel: TelegramChannel): Destination {
  const { call, ...endpoint } = botApi(channel)
  const chat = { chat_id: channel.chatId }
  return {
    ...endpoint,
    service: 'Telegram',
    // A bot keeps its number when its token is replaced.
    identity: `${endpoint.url.host} ${Number.parseInt(channel.token, 10)} ${channel.chatId}`,
    options: {},
    canBeSilent: true,
    answersByDefault: true,
    request(notice) {
      const { answer, language, silent } = notice
      const buttons = answer?.buttons.length ? { reply_markup: keyboard(answer, [], language) } : {}
      return call('sendMessage', { ...chat, ...content(notice), ...buttons, disable_notification: silent })
    },
    messageIdOf: (response) => Object(membersOf(response).result).message_id?.toString(),
    retraction(tag, closed) {
      const message = { ...chat, message_id: Number(tag), reply_markup: { inline_keyboard: [] } }
      return closed
        ? call('editMessageText', { ...message, ...content(closed) })
        : call('editMessageReplyMarkup', message)
    },
  }
}

function content({ title, body, url, language, questionId, answer, outcome, footer = '' }: Notice): object {
  const t = strings[language]
  const advice = !answer ? t.inApp : answer.buttons.length > 0 ? t.tapOrReply : t.reply
  const ending = questionId ? `\n${outcome ?? advice}\n${url}` : url
  const shown = body.length <= maxChatBodyLength ? body : shorten(body, maxChatBodyLength)
  return {
    text: `${title}\n${shown}${footer}\n${ending}`,
    entities: [{ type: 'bold', offset: 0, length: title.length }],
    link_preview_options: { is_disabled: true },
  }
}

/** Each button carries the choices that it stands for, so what is sent is what was ticked on screen. */
export function keyboard(
  { buttons, multiple }: { buttons: string[]; multiple?: boolean },
  ticked: number[],
  language: Language,
): object {
  const rows = buttons.map((label, index) => {
    const text = shorten(`${index + 1}. ${label}`, maxButtonBytes)
    if (!multiple) return row(text, { sends: true, choices: [index] })
    return ticked.includes(index)
      ? row(`☑ ${text}`, { sends: false, choices: ticked.filter((other) => other !== index) })
      : row(`☐ ${text}`, { sends: false, choices: [...ticked, index] })
  })
  const send = multiple ? [row(strings[language].send, { sends: true, choices: ticked })] : []
  return { inline_keyboard: [...rows, ...send] }
}

/** A button's data has room for 64 bytes, so its choices are the bits of one number. */
function row(text: string, { sends, choices }: Button): object[] {
  const bits = choices.reduce((all, choice) => all | (1n << BigInt(choice)), 0n)
  return [{ text, callback_data: `${sends ? 'send' : 'tick'} ${bits.toString(16)}` }]
}

export function readButton(data: string | undefined): Button | undefined {
  const [, action, hex] = /^(send|tick) ([\da-f]{1,59})$/.exec(data ?? '') ?? []
  if (!hex) return undefined
  const bits = [...BigInt(`0x${hex}`).toString(2)].reverse()
  return { sends: action === 'send', choices: bits.flatMap((bit, index) => (bit === '1' ? index : [])) }
}

function read(response: OutboundResponse): Rejection | undefined {
  const rejection = formats.telegram.read(response)
  const { error_code: status } = membersOf(response)
  if (status === 401 || status === 404) return { code: 'telegram_token' }
  if (status === 403) return { ...rejection, code: 'telegram_blocked' }
  return status === 409 ? { code: 'telegram_conflict' } : rejection
}
