import { type ErrorCode, quotas } from '@beckon/contract'
import { RelayError } from '../../../platform/errors.ts'
import type { Language } from './destination.ts'
import { explainFailure, type Failure } from './failures.ts'

type Advice = Record<Language, string>

/** Why a channel cannot be stored as it was given. */
const refusals = {
  no_bark_key: {
    en: 'There is no Bark key in that. Paste the URL that Bark shows, such as https://api.day.app/KEY.',
    'zh-CN': '其中没有 Bark 密钥。请粘贴 Bark 显示的网址，例如 https://api.day.app/KEY。',
  },
  encryption_key: {
    en: 'The encryption key must be the 16, 24 or 32 characters that are set in the Bark app.',
    'zh-CN': '加密密钥必须是在 Bark 中设置的 16、24 或 32 个字符。',
  },
  icon: {
    en: "The icon must be an image's URL of at most 500 characters.",
    'zh-CN': '图标必须是图片的网址，且不超过 500 个字符。',
  },
  no_topic: {
    en: "Give the topic's URL, such as https://ntfy.sh/TOPIC. A topic is up to 64 letters, digits, _ and -.",
    'zh-CN': '请填写主题的网址，例如 https://ntfy.sh/TOPIC。主题名最多 64 个字符，只能用字母、数字、_ 和 -。',
  },
  token: {
    en: 'The token has a character that no token has. Copy it again.',
    'zh-CN': '令牌中含有不应出现的字符。请重新复制。',
  },
  half_credentials: {
    en: 'Give both a username and a password, or a token.',
    'zh-CN': '请同时填写用户名和密码，或改用令牌。',
  },
  no_url: {
    en: "That is not a URL. Paste the webhook's whole address, starting with https://.",
    'zh-CN': '这不是网址。请粘贴 Webhook 的完整地址，以 https:// 开头。',
  },
  no_chat: {
    en: 'Telegram needs a chat: give chatId, or end the URL with /sendMessage?chat_id=ID.',
    'zh-CN': 'Telegram 需要指定聊天：请填写 Chat ID，或在网址末尾加上 /sendMessage?chat_id=ID。',
  },
  bot_token: {
    en: "That is not a bot's token. Copy it from @BotFather: it looks like 123456789:AbC…",
    'zh-CN': '这不是机器人的令牌。请从 @BotFather 复制，形如 123456789:AbC…',
  },
  bot_server: {
    en: 'The Bot API server must be a URL, such as https://api.telegram.org.',
    'zh-CN': 'Bot API 服务器必须是网址，例如 https://api.telegram.org。',
  },
  no_endpoint: {
    en: "subscription.endpoint is not a URL. Send what the browser's subscription gives.",
    'zh-CN': 'subscription.endpoint 不是网址。请原样发送浏览器给出的订阅。',
  },
  no_push_service: {
    en: 'This browser has no working push service. Use another one, such as Chrome or Firefox.',
    'zh-CN': '此浏览器没有可用的推送服务。请改用其他浏览器，例如 Chrome 或 Firefox。',
  },
  push_keys: {
    en: 'subscription.keys needs p256dh, a P-256 point of 65 bytes, and auth, 16 bytes, in base64url.',
    'zh-CN': 'subscription.keys 需要 base64url 编码的 p256dh（65 字节的 P-256 点）和 auth（16 字节）。',
  },
  not_web_push: {
    en: 'Only a Web Push channel has a subscription.',
    'zh-CN': '只有 Web Push 渠道才有订阅。',
  },
  other_kind: {
    en: 'A channel keeps its kind. Add a new channel for another service.',
    'zh-CN': '渠道的类型不能更改。要使用其他服务，请另行添加渠道。',
  },
  address_taken: {
    en: 'Another channel already has that address. Remove this one, or give another address.',
    'zh-CN': '已有另一个渠道使用这个地址。请移除此渠道，或填写其他地址。',
  },
  not_own_fallback: {
    en: 'fallbackChannelId: is not one of your channels. GET /channels lists them.',
    'zh-CN': '备用渠道必须是你自己的渠道，所选的渠道可能已被移除。请重新选择。',
  },
  too_many: {
    en: `The limit of ${quotas.channelsPerUser} channels is reached. Remove one to add another.`,
    'zh-CN': `通知渠道已达 ${quotas.channelsPerUser} 个的上限。请先移除一个。`,
  },
} satisfies Record<string, Advice>

/** It is thrown where the reader is not known, so it carries every language. Its own message is the English. */
export class ChannelRefusal extends RelayError {
  readonly advice: Advice

  constructor(code: ErrorCode, advice: Advice) {
    super(code, advice.en)
    this.advice = advice
  }
}

export function refusedFor(code: ErrorCode, failure: Failure): ChannelRefusal {
  const advise = (language: Language): string => explainFailure(failure, language).message
  return new ChannelRefusal(code, { en: advise('en'), 'zh-CN': advise('zh-CN') })
}

export function invalidChannel(why: keyof typeof refusals): ChannelRefusal {
  return new ChannelRefusal(why === 'too_many' ? 'quota_exceeded' : 'invalid_channel', refusals[why])
}
