import { errorStatus, limits, NewAnswer, storableText } from '@beckon/contract'
import { readSettings } from '../../../common/settings.ts'
import type { ChatCaller, LinkCaller } from '../../../platform/caller.ts'
import { RelayError } from '../../../platform/errors.ts'
import type { Platform } from '../../../platform/platform.ts'
import type { AnswerLinks } from '../../accounts/index.ts'
import { type Questions, requireQuestion } from '../../questions/index.ts'
import type { Threads } from '../../steering/index.ts'
import { recordOutcome } from '../channels/channels.ts'
import type { Rejection } from '../channels/destination.ts'
import type { Language } from '../channels/failures.ts'
import { type ChannelRow, channelsOfBot } from '../channels/store.ts'
import { changeDeliveries, findShown } from '../outbox-store.ts'
import { recordAct } from '../presence.ts'
import { type DeliveryRow, queueDelivery, queueRewording } from '../queue.ts'
import { findQuestionStart, updateSubject } from '../subject.ts'
import type { Message, Posted, Tap, Update, User } from './bot-api.ts'
import { keyboard, readButton } from './destination.ts'
import { recordBlocked } from './health.ts'
import type { Pairing } from './pairing.ts'
import type { Bot } from './store.ts'

type Call = [method: string, parameters: object]
/** The bot's replies. They are sent after the update is recorded as handled, so never twice. `after` follows each. */
export type Reaction = { calls: Call[]; after?(rejection: Rejection | undefined): Promise<unknown> }

/** An update may come again after a crash. Its answer is then a retry, and its code is spent. */
export type Chat = { react(bot: Bot, update: Update): Promise<Reaction> }

type Features = { questions: Questions; threads: Threads; answerLinks: AnswerLinks; pairing: Pairing }
/** The channels of the account that wrote. Two users may have paired one account. */
type Account = { channels: ChannelRow[]; language: Language }
/** What one of the bot's messages lets its reader do: answer a question, or send a note to a run. */
type Grant = { caller: LinkCaller | ChatCaller; shown: DeliveryRow }

const refusals: Partial<Record<RelayError['code'], Remark>> = {
  question_closed: 'closed',
  empty_answer: 'empty',
  quota_exceeded: 'full',
  run_ended: 'runEnded',
}

/** A refusal is told to the person. Any other fault is thrown on, so that the update is handled again. */
function remarkOn(error: unknown): Remark {
  if (error instanceof RelayError && errorStatus[error.code] < 500) return refusals[error.code] ?? 'inApp'
  throw error
}

const isPrivate = ({ chat }: Pick<Posted, 'chat'>, from: User): boolean =>
  chat.type === 'private' && chat.id === from.id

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

export function createChat(platform: Platform, { questions, threads, answerLinks, pairing }: Features): Chat {
  const { db, clock } = platform

  function findAccount(bot: Bot, from: User): Promise<Account | undefined> {
    return db.read(async (tx) => {
      const channels = (await channelsOfBot(tx, bot.id)).filter(
        ({ config }) => config.kind === 'telegram' && config.chatId === from.id,
      )
      return channels[0] && { channels, language: (await readSettings(tx, channels[0].ownerId)).language }
    })
  }

  /** A message grants nothing unless it said that it takes an answer, and is revoked as an answer link is. */
  async function grantOf({ channels }: Account, { message_id }: Posted): Promise<Grant | Remark> {
    for (const { id: channelId, ownerId: userId, answering } of channels) {
      const [shown, more] = await db.read((tx) => findShown(tx, channelId, `${message_id}`))
      if (!shown || more || !(shown.questionId ?? shown.runId)) continue
      if (answering !== 'on') return answering === 'signed_out' ? 'signedOut' : 'answeringOff'
      const { questionId, grantedAt: at } = shown
      if (!at) return questionId ? 'inApp' : 'noNote'
      const grant = { userId, channelId, at }
      const caller = await (questionId
        ? answerLinks.holderOf({ ...grant, questionId })
        : answerLinks.holderInChat(grant))
      return caller === 'turned_off' ? 'turnedOff' : caller === 'lapsed' ? caller : { caller, shown }
    }
    return 'noQuestion'
  }

  /** Telegram does not say what the person holds. If they are at the desk, their next key shows it. */
  const recordPhoneAct = (userId: string): Promise<void> => recordAct(platform, userId, { onPhone: true })

  async function answer(caller: LinkCaller, given: { choices: number[]; text?: string }, key: string): Promise<Remark> {
    const body = NewAnswer.safeParse(given).data
    if (!body) return 'inApp'
    const remark = await questions.answer(caller, caller.questionId, body, key).then(() => 'sent' as const, remarkOn)
    if (remark === 'sent') await recordPhoneAct(caller.userId)
    return remark
  }

  /** Gives a remark only if it was refused. Otherwise a receipt follows, which changes as the note fares. */
  async function sendNote(
    caller: ChatCaller,
    { runId, channelId, updateId }: DeliveryRow,
    text: string,
    key: string,
  ): Promise<Remark | undefined> {
    if (!runId) return 'noNote'
    const report = updateId ? await db.read((tx) => updateSubject(tx, updateId, caller.userId)) : undefined
    const written = { text: storableText(text), readUntil: report?.update.createdAt ?? 0 }
    const note = await threads.sendFromChat(caller, runId, written, key).catch(remarkOn)
    if (typeof note === 'string') return note === 'inApp' ? 'noNote' : note
    await db.write((tx) => queueDelivery(tx, { channelId, runId, noteId: note.id, purpose: 'receipt' }, clock.now()))
    await recordPhoneAct(caller.userId)
    return undefined
  }

  async function onTap(account: Account, { id, message, data }: Tap): Promise<Reaction> {
    const acknowledge = (remark?: Remark): Reaction => ({ calls: [alert(id, account.language, remark)] })
    const [button, grant] = [readButton(data), await grantOf(account, message)]
    if (typeof grant === 'string') return acknowledge(grant)
    const { caller, shown } = grant
    if (!button || caller.kind !== 'link') return acknowledge('inApp')
    const { action, choices } = button
    // The same for both taps of a double tap, so that the second is a retry.
    const key = `telegram ${message.chat.id} ${message.message_id} ${data}`
    if (action === 'send') return acknowledge(await answer(caller, { choices }, key))
    if (action === 'done') return acknowledge(await answer(caller, { choices: shown.ticked ?? [] }, key))

    const { state, options } = await db.read((tx) => requireQuestion(tx, caller, caller.questionId))
    if (state !== 'open') return acknowledge('closed')
    const others = (shown.ticked ?? []).filter((choice) => !choices.includes(choice))
    const ticked = action === 'on' ? [...others, ...choices].sort((a, b) => a - b) : others
    const { oneLine } = await import('@beckon/markdown/plain-text')
    const offer = { buttons: options.map(({ label }) => oneLine(label)), multiple: true }
    const reply_markup = keyboard(offer, ticked, account.language)
    await db.write((tx) => changeDeliveries(tx, [shown], { ticked }))
    const redraw: Call = [
      'editMessageReplyMarkup',
      { chat_id: message.chat.id, message_id: message.message_id, reply_markup },
    ]
    // If the question has closed meanwhile, this has put its buttons back.
    const after = (): Promise<void> =>
      db.write(async (tx) => {
        if ((await findQuestionStart(tx, caller.questionId))?.state === 'open') return
        await queueRewording(tx, shown.channelId, `${message.message_id}`, clock.now())
      })
    return { calls: [redraw, ...acknowledge().calls], after }
  }

  /** Text counts only as a reply to a message. The latest one is never assumed, since a newer may have just arrived. */
  async function onWords(account: Account, message: Message): Promise<Remark | undefined> {
    const { chat, message_id, text, reply_to_message } = message
    if (!reply_to_message) return text === '/start' ? 'paired' : 'noQuestion'
    const grant = await grantOf(account, reply_to_message)
    if (typeof grant === 'string') return grant
    if (text === undefined) return 'onlyText'
    if ([...text].length > limits.answerText) return 'tooLong'
    const { caller, shown } = grant
    const key = `telegram ${chat.id} ${message_id}`
    return caller.kind === 'link'
      ? answer(caller, { choices: shown.ticked ?? [], text }, key)
      : sendNote(caller, shown, text, key)
  }

  async function setBlocked(account: Account | undefined, blocked: boolean): Promise<void> {
    for (const channel of account?.channels ?? []) {
      const wasBlocked = channel.failure?.code === 'telegram_blocked'
      if (blocked !== wasBlocked) await db.write((tx) => recordBlocked(tx, channel, blocked, clock.now()))
    }
  }

  async function onMessage(bot: Bot, message: Message): Promise<Reaction> {
    const { from, text, reply_to_message } = message
    const code = reply_to_message ? undefined : /^\/start\s+(\S+)\s*$/.exec(text ?? '')?.[1]
    const paired = code && ((await pairing.finish(bot, code, from).catch(remarkOn)) ?? 'wrongCode')
    const account = await findAccount(bot, from)
    const say = (remark?: Remark): Call[] =>
      remark ? [reply(message, account?.language ?? languageOf(from), remark)] : []
    if (typeof paired === 'object') {
      const after: Reaction['after'] = (rejection) =>
        db.write((tx) => recordOutcome(tx, paired, { rejection, now: clock.now() }))
      return { calls: say('paired'), after }
    }
    if (paired) return { calls: say(paired === 'full' ? 'tooManyChannels' : paired) }
    await setBlocked(account, false)
    return { calls: say(account && (await onWords(account, message))) }
  }

  return {
    async react(bot, { message, callback_query: tap, my_chat_member: member }) {
      if (message && isPrivate(message, message.from)) return onMessage(bot, message)
      if (member && isPrivate(member, member.from)) {
        await setBlocked(await findAccount(bot, member.from), member.new_chat_member.status === 'kicked')
      }
      const account = tap && isPrivate(tap.message, tap.from) ? await findAccount(bot, tap.from) : undefined
      return tap && account ? onTap(account, tap) : { calls: [] }
    },
  }
}

const en = {
  paired:
    "Paired with Beckon. Your agents' questions and reports will arrive here: tap an option, or reply to the message.",
  wrongCode: "This code has expired or was used. Get a new one in Beckon's settings, under Notifications.",
  tooManyChannels: 'You have as many channels as the relay allows. Remove one in Beckon, then send the code again.',
  sent: 'Your answer was sent.',
  closed: 'Not sent: this question has already closed.',
  lapsed: 'Not sent: this message no longer takes an answer. Open Beckon to see what waits.',
  signedOut:
    'Not sent: answering here was turned off by a sign-out or a change of password. Answer in Beckon, where you can turn it on again.',
  answeringOff:
    "Not sent: answering here is off. Answer in Beckon, or turn it on in Beckon's settings, under Notifications.",
  turnedOff: 'Not sent: this message is from before answering was turned off. Answer in Beckon.',
  inApp: 'Not sent: this question can only be answered in Beckon.',
  noQuestion: 'Not sent. To write to an agent, use Reply on its question or its report.',
  noNote: 'Not sent: this message takes no reply. Follow its link to write to the agent.',
  runEnded: 'Not sent: this run has ended, so it takes no more notes.',
  tooLong: `Not sent: that is over ${limits.answerText} characters. Attach it as a file in Beckon.`,
  full: 'Not sent: your storage on the relay is full. Delete old attachments or history in Beckon.',
  onlyText: 'Not sent: only text can be sent from here. Add images in Beckon.',
  empty: 'Tick at least one option first.',
  failed: 'The relay could not handle this. Open Beckon to see what waits.',
}

/** Something that the bot says in return. */
type Remark = keyof typeof en

const strings: Record<Language, typeof en> = {
  en,
  'zh-CN': {
    paired: '已与 Beckon 配对。智能体的问题和报告会发到这里：点按选项，或回复那条消息即可作答。',
    wrongCode: '此配对码已过期或已被使用。请在 Beckon 设置的“通知”中重新获取。',
    tooManyChannels: '你的通知渠道已达上限。请先在 Beckon 中移除一个，再重新发送配对码。',
    sent: '回答已发送。',
    closed: '未发送：这个问题已经结束。',
    lapsed: '未发送：这条消息已不能用于回答。请打开 Beckon 查看。',
    signedOut: '未发送：因退出登录或密码变更，这里的回答功能已关闭。请在 Beckon 中回答，也可以在那里重新开启。',
    answeringOff: '未发送：这里的回答功能已关闭。请在 Beckon 中回答，或在 Beckon 设置的“通知”中开启。',
    turnedOff: '未发送：这条消息是在回答功能关闭之前发出的。请在 Beckon 中回答。',
    inApp: '未发送：这个问题只能在 Beckon 中回答。',
    noQuestion: '未发送。要给智能体写消息，请对它的问题或报告使用“回复”。',
    noNote: '未发送：这条消息不接受回复。请打开其中的链接给智能体留言。',
    runEnded: '未发送：这个智能体已结束，无法再接收留言。',
    tooLong: `未发送：内容超过了 ${limits.answerText} 个字符。请在 Beckon 中作为文件添加。`,
    full: '未发送：你在中继上的存储空间已满。请在 Beckon 中删除旧的附件或历史记录。',
    onlyText: '未发送：这里只能发送文字。图片请在 Beckon 中添加。',
    empty: '请先勾选至少一个选项。',
    failed: '中继无法处理这条消息。请打开 Beckon 查看。',
  },
}
