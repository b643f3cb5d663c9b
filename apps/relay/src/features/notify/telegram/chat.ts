import { errorStatus, NewAnswer } from '@beckon/contract'
import { oneLine } from '@beckon/markdown/plain-text'
import { readSettings } from '../../../common/settings.ts'
import type { LinkCaller } from '../../../platform/caller.ts'
import { RelayError } from '../../../platform/errors.ts'
import type { Platform } from '../../../platform/platform.ts'
import type { AnswerLinks } from '../../accounts/index.ts'
import { type Questions, requireQuestion } from '../../questions/index.ts'
import type { Language } from '../channels/failures.ts'
import { type ChannelRow, channelsOfBot } from '../channels/store.ts'
import { findMessage } from '../outbox-store.ts'
import { recordAct } from '../presence.ts'
import type { Message, Posted, Tap, Update, User } from './bot-api.ts'
import { keyboard, readButton } from './destination.ts'
import type { Pairing } from './pairing.ts'
import type { Bot } from './store.ts'

type Call = [method: string, parameters: object]
/** The bot's replies. They are sent after the update is recorded as handled, so never twice. */
export type Reaction = { calls: Call[]; paired?: ChannelRow }

/** An update may come again after a crash. Its answer is then a retry, and its code is spent. */
export type Chat = { react(bot: Bot, update: Update): Promise<Reaction> }

type Features = { questions: Questions; answerLinks: AnswerLinks; pairing: Pairing }
/** The channels of the account that wrote. Two users may have paired one account. */
type Account = { channels: ChannelRow[]; language: Language }

const refusals: Partial<Record<RelayError['code'], Remark>> = {
  question_closed: 'closed',
  empty_answer: 'empty',
  quota_exceeded: 'tooManyChannels',
}

/** A refusal is told to the person. Any other fault is thrown on, so that the update is handled again. */
function remarkOn(error: unknown): Remark {
  if (error instanceof RelayError && errorStatus[error.code] < 500) return refusals[error.code] ?? 'inApp'
  throw error
}

const isPrivate = ({ chat }: Posted, from: User): boolean => chat.type === 'private' && chat.id === from.id

/** What a question of several choices shows as ticked. */
function tickedIn({ reply_markup }: Posted): number[] {
  const buttons = reply_markup?.inline_keyboard.flat().map(({ callback_data }) => readButton(callback_data)) ?? []
  return buttons.some((button) => button?.sends === false) ? (buttons.at(-1)?.choices ?? []) : []
}

const languageOf = ({ language_code }: User): Language => (language_code?.startsWith('zh') ? 'zh-CN' : 'en')

function alert(tapId: string, language: Language, remark?: Remark): Call {
  const said = remark && { text: strings[language][remark], show_alert: remark !== 'sent' }
  return ['answerCallbackQuery', { callback_query_id: tapId, ...said }]
}

function reply({ chat, message_id }: Message, language: Language, remark: Remark): Call {
  const reply_parameters = { message_id, allow_sending_without_reply: true }
  const disable_notification = remark === 'sent'
  return ['sendMessage', { chat_id: chat.id, text: strings[language][remark], reply_parameters, disable_notification }]
}

/** For an update that is given up. It reads nothing stored, since that may be what fails. */
export function failureReaction({ message, callback_query: tap }: Update): Reaction {
  if (message) return { calls: [reply(message, languageOf(message.from), 'failed')] }
  return { calls: tap ? [alert(tap.id, languageOf(tap.from), 'failed')] : [] }
}

export function createChat(platform: Platform, { questions, answerLinks, pairing }: Features): Chat {
  const { db } = platform

  function findAccount(bot: Bot, from: User): Promise<Account | undefined> {
    return db.read(async (tx) => {
      const channels = (await channelsOfBot(tx, bot.id)).filter(
        ({ config }) => config.kind === 'telegram' && config.chatId === from.id,
      )
      return channels[0] && { channels, language: (await readSettings(tx, channels[0].ownerId)).language }
    })
  }

  /** A message of the bot's grants what an answer link would, and only if it showed the whole question. */
  async function callerOf({ channels }: Account, { message_id }: Posted): Promise<LinkCaller | Remark> {
    for (const { id: channelId, ownerId: userId, answering } of channels) {
      const { questionId, grantedAt: at } = (await db.read((tx) => findMessage(tx, channelId, `${message_id}`))) ?? {}
      if (!questionId) continue
      if (answering !== 'on') return answering === 'signed_out' ? 'signedOut' : 'answeringOff'
      if (!at) return 'inApp'
      const holder = await answerLinks.holderOf({ userId, channelId, questionId, at })
      return holder === 'turned_off' ? 'turnedOff' : holder
    }
    return 'noQuestion'
  }

  async function answer(caller: LinkCaller, given: { choices: number[]; text?: string }, key: string): Promise<Remark> {
    const body = NewAnswer.safeParse(given).data
    if (!body) return 'inApp'
    const remark = await questions.answer(caller, caller.questionId, body, key).then(() => 'sent' as const, remarkOn)
    // Telegram does not say what the person holds. If they are at the desk, their next key shows it.
    if (remark === 'sent') await recordAct(platform, caller.userId, { onPhone: true })
    return remark
  }

  async function onTap(account: Account, { id, message, data }: Tap): Promise<Call[]> {
    const acknowledge = (remark?: Remark): Call => alert(id, account.language, remark)
    const [button, caller] = [readButton(data), await callerOf(account, message)]
    if (typeof caller === 'string') return [acknowledge(caller)]
    if (!button) return [acknowledge('inApp')]
    const shown = { chat_id: message.chat.id, message_id: message.message_id }
    // The same for both taps of a double tap, so that the second is a retry.
    const key = `telegram ${message.chat.id} ${message.message_id} ${data}`
    if (button.sends) return [acknowledge(await answer(caller, { choices: button.choices }, key))]

    const { state, options } = await db.read((tx) => requireQuestion(tx, caller, caller.questionId))
    if (state !== 'open') return [acknowledge('closed')]
    const offer = { buttons: options.map(({ label }) => oneLine(label)), multiple: true }
    const reply_markup = keyboard(offer, button.choices, account.language)
    return [['editMessageReplyMarkup', { ...shown, reply_markup }], acknowledge()]
  }

  /**
   * Text answers a question only as a reply to its message. The latest question is never assumed, since a newer one may
   * have just arrived.
   */
  async function onWords(account: Account, { chat, message_id, text, reply_to_message }: Message): Promise<Remark> {
    if (!reply_to_message) return 'noQuestion'
    const caller = await callerOf(account, reply_to_message)
    if (typeof caller === 'string') return caller
    if (text === undefined) return 'onlyText'
    return answer(caller, { choices: tickedIn(reply_to_message), text }, `telegram ${chat.id} ${message_id}`)
  }

  async function onMessage(bot: Bot, message: Message): Promise<Reaction> {
    const { from, text, reply_to_message } = message
    const code = reply_to_message ? undefined : /^\/start\s+(\S+)\s*$/.exec(text ?? '')?.[1]
    const pairedOrNot = code && ((await pairing.finish(bot, code, from).catch(remarkOn)) ?? 'wrongCode')
    const account = await findAccount(bot, from)
    const say = (remark: Remark): Call => reply(message, account?.language ?? languageOf(from), remark)
    if (typeof pairedOrNot === 'object') return { calls: [say('paired')], paired: pairedOrNot }
    if (pairedOrNot) return { calls: [say(pairedOrNot)] }
    return { calls: account ? [say(await onWords(account, message))] : [] }
  }

  return {
    async react(bot, { message, callback_query: tap }) {
      if (message && isPrivate(message, message.from)) return onMessage(bot, message)
      const account = tap && isPrivate(tap.message, tap.from) ? await findAccount(bot, tap.from) : undefined
      return { calls: tap && account ? await onTap(account, tap) : [] }
    },
  }
}

const en = {
  paired: "Paired with Beckon. Your agents' questions will arrive here: tap an option, or reply to the message.",
  wrongCode: "This code has expired or was used. Get a new one in Beckon's settings, under Notifications.",
  tooManyChannels: 'You have as many channels as the relay allows. Remove one in Beckon, then send the code again.',
  sent: 'Your answer was sent.',
  closed: 'Not sent: this question has already closed.',
  lapsed: 'Not sent: this message no longer takes an answer. Open Beckon to see the question.',
  signedOut:
    'Not sent: answering here was turned off by a sign-out or a change of password. Answer in Beckon, where you can turn it on again.',
  answeringOff:
    "Not sent: answering here is off. Answer in Beckon, or turn it on in Beckon's settings, under Notifications.",
  turnedOff: 'Not sent: this message is from before answering was turned off. Open Beckon to see the question.',
  inApp: 'Not sent: this question can only be answered in Beckon.',
  noQuestion: "Not sent. To answer in words, use Reply on the question's latest message.",
  onlyText: 'Not sent: only text can be sent from here. Add images in Beckon.',
  empty: 'Tick at least one option first.',
  failed: 'The relay could not handle this. Open Beckon to see the question.',
}

/** Something that the bot says in return. */
type Remark = keyof typeof en

const strings: Record<Language, typeof en> = {
  en,
  'zh-CN': {
    paired: '已与 Beckon 配对。智能体的问题会发到这里：点按选项，或回复那条消息即可作答。',
    wrongCode: '此配对码已过期或已被使用。请在 Beckon 设置的“通知”中重新获取。',
    tooManyChannels: '你的通知渠道已达上限。请先在 Beckon 中移除一个，再重新发送配对码。',
    sent: '回答已发送。',
    closed: '未发送：这个问题已经结束。',
    lapsed: '未发送：这条消息已不能用于回答。请打开 Beckon 查看问题。',
    signedOut: '未发送：因退出登录或密码变更，这里的回答功能已关闭。请在 Beckon 中回答，也可以在那里重新开启。',
    answeringOff: '未发送：这里的回答功能已关闭。请在 Beckon 中回答，或在 Beckon 设置的“通知”中开启。',
    turnedOff: '未发送：这条消息是在回答功能关闭之前发出的。请打开 Beckon 查看问题。',
    inApp: '未发送：这个问题只能在 Beckon 中回答。',
    noQuestion: '未发送。要用文字作答，请对该问题最新的那条消息使用“回复”。',
    onlyText: '未发送：这里只能发送文字。图片请在 Beckon 中添加。',
    empty: '请先勾选至少一个选项。',
    failed: '中继无法处理这条消息。请打开 Beckon 查看问题。',
  },
}
