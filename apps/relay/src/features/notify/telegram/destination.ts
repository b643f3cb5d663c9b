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

const actions = ['send', 'on', 'off', 'done'] as const
/** `send` answers with these choices, `on` and `off` tick and untick them, and `done` answers with what is ticked. */
type Button = { action: (typeof actions)[number]; choices: number[] }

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
    note: 'Reply to this message to tell the agent what to do next.',
    send: 'Send',
  },
  'zh-CN': {
    tapOrReply: '点按一个选项，或回复这条消息。',
    reply: '回复这条消息即可作答。',
    inApp: '这个问题需要在 Beckon 中回答。',
    note: '回复这条消息，告诉智能体接下来做什么。',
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
    retraction(tag, reworded) {
      const message = { ...chat, message_id: Number(tag), reply_markup: { inline_keyboard: [] } }
      return reworded
        ? call('editMessageText', { ...message, ...content(reworded) })
        : call('editMessageReplyMarkup', message)
    },
  }
}

function content({
  type,
  title,
  body,
  url,
  language,
  questionId,
  answer,
  takesNote,
  outcome,
  footer = '',
}: Notice): object {
  const t = strings[language]
  const howToAnswer = !answer ? t.inApp : answer.buttons.length > 0 ? t.tapOrReply : t.reply
  const advice = outcome ?? (questionId ? howToAnswer : takesNote && type === 'stall' && t.note)
  const ending = advice ? `\n${advice}\n${url}` : url
  const shown = body.length <= maxChatBodyLength ? body : shorten(body, maxChatBodyLength)
  return {
    text: `${title}\n${shown}${footer}\n${ending}`,
    entities: [{ type: 'bold', offset: 0, length: title.length }],
    link_preview_options: { is_disabled: true },
  }
}

/** A quick second tap is made on the keyboard as it was before the first, so a button speaks only of its own option. */
export function keyboard(
  { buttons, multiple }: { buttons: string[]; multiple?: boolean },
  ticked: number[],
  language: Language,
): object {
  const rows = buttons.map((label, index) => {
    const text = shorten(`${index + 1}. ${label}`, maxButtonBytes)
    if (!multiple) return row(text, { action: 'send', choices: [index] })
    return ticked.includes(index)
      ? row(`☑ ${text}`, { action: 'off', choices: [index] })
      : row(`☐ ${text}`, { action: 'on', choices: [index] })
  })
  const send = multiple ? [row(strings[language].send, { action: 'done', choices: [] })] : []
  return { inline_keyboard: [...rows, ...send] }
}

/** A button's data has room for 64 bytes, so its choices are the bits of one number. */
function row(text: string, { action, choices }: Button): object[] {
  const bits = choices.reduce((all, choice) => all | (1n << BigInt(choice)), 0n)
  return [{ text, callback_data: `${action} ${bits.toString(16)}` }]
}

export function readButton(data: string | undefined): Button | undefined {
  const [, name, hex] = /^(\w+) ([\da-f]{1,59})$/.exec(data ?? '') ?? []
  const action = actions.find((each) => each === name)
  if (!action || !hex) return undefined
  const bits = [...BigInt(`0x${hex}`).toString(2)].reverse()
  return { action, choices: bits.flatMap((bit, index) => (bit === '1' ? index : [])) }
}

function read(response: OutboundResponse): Rejection | undefined {
  const rejection = formats.telegram.read(response)
  const { error_code: status, description } = membersOf(response)
  // The message already reads as it should, or the person has deleted it.
  if (/message is not modified|message to edit not found/.test(String(description))) return undefined
  if (status === 401 || status === 404) return { code: 'telegram_token' }
  if (status === 403) return { ...rejection, code: 'telegram_blocked' }
  return status === 409 ? { code: 'telegram_conflict' } : rejection
}
