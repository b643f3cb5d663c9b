// Why a channel failed or was refused, in each language.
import { type ErrorCode, languageHeader, type Problem, quotas, Settings } from '@beckon/contract'
import type { Context } from 'hono'
import { readSettings } from '../../../common/settings.ts'
import type { Database } from '../../../db/index.ts'
import type { UserCaller } from '../../../platform/caller.ts'
import { RelayError } from '../../../platform/errors.ts'

export type Language = Settings['language']

const allow = 'BECKON_OUTBOUND_ALLOW'

/** `{host}` is the failure's detail. Any other detail is what the service said, and follows the explanation. */
const explanations = {
  private_address: {
    en: `{host} is a private address, and the relay sends only to public ones. If it is your own server, set ${allow}={host} on the relay and restart it.`,
    'zh-CN': `{host} 是内网地址，中继只向公网地址发送。如果这是你自己的服务器，请在中继上设置 ${allow}={host} 并重启。`,
  },
  plain_http: {
    en: `The relay sends only over HTTPS. Use an https:// address, or for your own server set ${allow}={host} on the relay and restart it.`,
    'zh-CN': `中继只通过 HTTPS 发送。请改用 https:// 地址；如果这是你自己的服务器，请在中继上设置 ${allow}={host} 并重启。`,
  },
  unknown_push_service: {
    en: `{host} is not a known push service. If you trust it, set ${allow}={host} on the relay and restart it.`,
    'zh-CN': `{host} 不是已知的推送服务。如果你信任它，请在中继上设置 ${allow}={host} 并重启。`,
  },
  timeout: {
    en: 'The service did not answer in time. Check that the relay can reach it.',
    'zh-CN': '服务未及时响应。请检查中继能否访问它。',
  },
  unreachable: {
    en: "The relay could not connect to the service. Check the address, its certificate and the relay's network.",
    'zh-CN': '中继无法连接该服务。请检查地址、证书和中继的网络。',
  },
  redirected: {
    en: "The service answered with a redirect, which the relay does not follow. Correct the channel's address to the final one.",
    'zh-CN': '服务返回了重定向，而中继不会跟随。请将渠道的地址更正为最终地址。',
  },
  unauthorized: {
    en: "The service refused the credentials. Correct the channel's address, with the right token, password or secret.",
    'zh-CN': '服务拒绝了凭据。请更正渠道的地址，并填写正确的令牌、密码或密钥。',
  },
  unknown_destination: {
    en: "The service does not know this address. Copy it again, and correct the channel's address.",
    'zh-CN': '服务不认识这个地址。请重新复制，并更正渠道的地址。',
  },
  too_large: {
    en: "The service found even a short notification too large. Check its size limit, and any proxy's before it.",
    'zh-CN': '即使是简短的通知，服务也认为过大。请检查它及其前置代理的大小限制。',
  },
  throttled: {
    en: 'The service is limiting how much the relay may send. Wait, or use a channel with a higher limit.',
    'zh-CN': '服务正在限制中继的发送量。请稍候，或改用限额更高的渠道。',
  },
  service_error: {
    en: 'The service had a fault of its own. This usually passes.',
    'zh-CN': '服务自身出现故障，通常会自行恢复。',
  },
  relay_error: {
    en: 'The relay failed while preparing the notification. Its log has the cause.',
    'zh-CN': '中继在准备通知时出错，原因见中继的日志。',
  },
  rejected: {
    en: "The service refused the notification. Check the channel's address and format.",
    'zh-CN': '服务拒绝了这条通知。请检查渠道的地址和格式。',
  },
  unexpected_reply: {
    en: "Something answered, but not as this service does. Check the channel's address.",
    'zh-CN': '收到了响应，但不像来自该服务。请检查渠道的地址。',
  },
  subscription_gone: {
    en: 'The push service ended this subscription. Open Beckon on that device to renew it.',
    'zh-CN': '推送服务已终止此订阅。请在该设备上打开 Beckon 以续订。',
  },
  push_key_changed: {
    en: 'The device subscribed with another key than the relay has now. Open Beckon on that device to renew it.',
    'zh-CN': '该设备订阅时所用的密钥与中继现在的不同。请在该设备上打开 Beckon 以续订。',
  },
  vapid_refused: {
    en: "The push service refused the relay's signature. Check the relay's clock, and that BECKON_PUBLIC_URL is a real https:// address.",
    'zh-CN': '推送服务拒绝了中继的签名。请检查中继的时钟，并确认 BECKON_PUBLIC_URL 是真实的 https:// 地址。',
  },
  bark_key_unknown: {
    en: "The Bark server does not know this key, or its phone. Open Bark, copy its URL and correct the channel's address.",
    'zh-CN': 'Bark 服务器不认识此密钥或对应的手机。请打开 Bark，复制其网址，并更正渠道的地址。',
  },
  bark_needs_password: {
    en: "The Bark server wants a name and password. Correct the channel's address to https://name:password@host/key.",
    'zh-CN': 'Bark 服务器需要用户名和密码。请将渠道的地址更正为 https://name:password@host/key 的形式。',
  },
  telegram_token: {
    en: 'Telegram does not know this token. Copy it from @BotFather, and pair the chat with it.',
    'zh-CN': 'Telegram 不认识这个令牌。请从 @BotFather 复制，并用它配对聊天。',
  },
  telegram_blocked: {
    en: 'The bot may not write to you. Open its chat in Telegram, and unblock or restart it.',
    'zh-CN': '机器人无法给你发消息。请在 Telegram 中打开与它的聊天，解除屏蔽或重新启动。',
  },
  telegram_conflict: {
    en: "Another program takes this bot's messages, so answers do not arrive here. Give this relay a bot of its own.",
    'zh-CN': '另一个程序正在接收此机器人的消息，回答到不了这里。请为此中继单独创建一个机器人。',
  },
  bot_security: {
    en: "The bot's security settings refused the message. Check its signing secret and IP list, or make Beckon its keyword.",
    'zh-CN': '机器人的安全设置拒绝了消息。请检查签名密钥和 IP 白名单，或将关键词设为 Beckon。',
  },
} satisfies Record<string, Record<Settings['language'], string>>

/** From macOS 15, a launchd agent that lacks this permission finds no route to the local network. */
const localNetwork = {
  en: "The relay's Mac found no route to the service. If that is on your own network, allow node in System Settings, Privacy & Security, Local Network, and restart the relay.",
  'zh-CN':
    '中继所在的 Mac 找不到通往该服务的路由。如果服务在你自己的网络中，请在“系统设置 > 隐私与安全性 > 本地网络”中允许 node，然后重启中继。',
}

type FailureCode = keyof typeof explanations
export type Failure = { code: FailureCode; detail?: string }

export function explainFailure(
  { code, detail = '' }: { code: string; detail?: string },
  language: Settings['language'],
  platform = process.platform,
): Problem {
  // Replicas are upgraded one at a time, so a stored code may be newer than this table.
  const table: Record<string, Record<Settings['language'], string>> = explanations
  const mayBeBlocked = platform === 'darwin' && code === 'unreachable' && detail.startsWith('EHOSTUNREACH')
  const explanation = (mayBeBlocked ? localNetwork : (table[code] ?? explanations.rejected))[language]
  if (explanation.includes('{host}')) return { code, message: explanation.replaceAll('{host}', () => detail || 'HOST') }
  return { code, message: detail ? `${explanation} (${detail})` : explanation }
}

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
class ChannelRefusal extends RelayError {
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

/** Whom a channel is described to. */
export type Reader = { language: Language; sessionId?: string }

/** Does a request's work, with all advice about channels in the language of the screen that made it. */
export async function forReader<Result>(
  db: Database,
  { caller, context }: { caller: UserCaller; context: Context },
  work: (reader: Reader) => Promise<Result>,
): Promise<Result> {
  // The stored language is that of the device which was opened last, and this may be another.
  const language =
    Settings.shape.language.safeParse(context.req.header(languageHeader) ?? '').data ??
    (await db.read((tx) => readSettings(tx, caller.userId))).language
  try {
    return await work({ language, sessionId: caller.sessionId })
  } catch (error) {
    throw error instanceof ChannelRefusal ? new RelayError(error.code, error.advice[language]) : error
  }
}
