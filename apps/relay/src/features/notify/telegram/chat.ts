import { errorStatus, NewAnswer } from '@beckon/contract'
import { oneLine } from '@beckon/markdown/plain-text'
import { readSettings } from '../../../common/settings-store.ts'
import type { LinkCaller } from '../../../platform/caller.ts'
import { RelayError } from '../../../platform/errors.ts'
import type { Platform } from '../../../platform/platform.ts'
import type { AnswerLinks } from '../../accounts/index.ts'
import { type Questions, requireQuestion } from '../../questions/index.ts'
import type { Language } from '../channels/destination.ts'
import { type ChannelRow, channelsOfBot } from '../channels/store.ts'
import { findMessage } from '../outbox-store.ts'
import type { Message, Posted, Tap, Update, User } from './bot-api.ts'
import { keyboard, readButton } from './destination.ts'
import type { Pairing } from './pairing.ts'
import type { Bot } from './store.ts'
import { type Remark, strings } from './strings.ts'

type Call = [method: string, parameters: object]
/** What the bot does in return. It is done once the update is recorded as handled, and so never twice. */
export type Reaction = { calls: Call[]; paired?: ChannelRow }

/** An update may come again after a crash. Its answer is then a retry, and its code is spent. */
export type Chat = { react(bot: Bot, update: Update): Promise<Reaction> }

type Features = { questions: Questions; answerLinks: AnswerLinks; pairing: Pairing }
/** The channels of the account that wrote. Two users may have paired one account. */
type Writer = { channels: ChannelRow[]; language: Language }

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
export function apology({ message, callback_query: tap }: Update): Reaction {
  if (message) return { calls: [reply(message, languageOf(message.from), 'failed')] }
  return { calls: tap ? [alert(tap.id, languageOf(tap.from), 'failed')] : [] }
}

export function createChat({ db }: Platform, { questions, answerLinks, pairing }: Features): Chat {
  function findWriter(bot: Bot, from: User): Promise<Writer | undefined> {
    return db.read(async (tx) => {
      const channels = (await channelsOfBot(tx, bot.id)).filter(
        ({ config }) => config.kind === 'telegram' && config.chatId === from.id,
      )
      return channels[0] && { channels, language: (await readSettings(tx, channels[0].ownerId)).language }
    })
  }

  /** A message of the bot's grants what an answer link would, and only if it showed the whole question. */
  async function callerOf({ channels }: Writer, { message_id }: Posted): Promise<LinkCaller | Remark> {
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
    return body ? questions.answer(caller, caller.questionId, body, key).then(() => 'sent', remarkOn) : 'inApp'
  }

  async function onTap(writer: Writer, { id, message, data }: Tap): Promise<Call[]> {
    const acknowledge = (remark?: Remark): Call => alert(id, writer.language, remark)
    const [button, caller] = [readButton(data), await callerOf(writer, message)]
    if (typeof caller === 'string') return [acknowledge(caller)]
    if (!button) return [acknowledge('inApp')]
    const place = { chat_id: message.chat.id, message_id: message.message_id }
    // The same for both taps of a double tap, so that the second is a retry.
    const key = `telegram ${message.chat.id} ${message.message_id} ${data}`
    if (button.sends) return [acknowledge(await answer(caller, { choices: button.choices }, key))]

    const { state, options } = await db.read((tx) => requireQuestion(tx, caller, caller.questionId))
    if (state !== 'open') return [acknowledge('closed')]
    const offer = { buttons: options.map(({ label }) => oneLine(label)), multiple: true }
    const reply_markup = keyboard(offer, button.choices, writer.language)
    return [['editMessageReplyMarkup', { ...place, reply_markup }], acknowledge()]
  }

  /** Words that reply to nothing are never guessed to be for the latest question: another may have just come. */
  async function onWords(writer: Writer, { chat, message_id, text, reply_to_message }: Message): Promise<Remark> {
    if (!reply_to_message) return 'noQuestion'
    const caller = await callerOf(writer, reply_to_message)
    if (typeof caller === 'string') return caller
    if (text === undefined) return 'onlyText'
    return answer(caller, { choices: tickedIn(reply_to_message), text }, `telegram ${chat.id} ${message_id}`)
  }

  async function onMessage(bot: Bot, message: Message): Promise<Reaction> {
    const { from, text, reply_to_message } = message
    const code = reply_to_message ? undefined : /^\/start\s+(\S+)\s*$/.exec(text ?? '')?.[1]
    const pairedOrNot = code && ((await pairing.finish(bot, code, from).catch(remarkOn)) ?? 'wrongCode')
    const writer = await findWriter(bot, from)
    const say = (remark: Remark): Call => reply(message, writer?.language ?? languageOf(from), remark)
    if (typeof pairedOrNot === 'object') return { calls: [say('paired')], paired: pairedOrNot }
    if (pairedOrNot) return { calls: [say(pairedOrNot)] }
    return { calls: writer ? [say(await onWords(writer, message))] : [] }
  }

  return {
    async react(bot, { message, callback_query: tap }) {
      if (message && isPrivate(message, message.from)) return onMessage(bot, message)
      const writer = tap && isPrivate(tap.message, tap.from) ? await findWriter(bot, tap.from) : undefined
      return { calls: tap && writer ? await onTap(writer, tap) : [] }
    },
  }
}
