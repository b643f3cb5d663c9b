import type { Problem, Settings } from '@beckon/contract'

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

export type FailureCode = keyof typeof explanations
export type Failure = { code: FailureCode; detail?: string }

export function explainFailure(
  { code, detail = '' }: { code: string; detail?: string },
  language: Settings['language'],
): Problem {
  // Replicas are upgraded one at a time, so a stored code may be newer than this table.
  const table: Record<string, Record<Settings['language'], string>> = explanations
  const explanation = (table[code] ?? explanations.rejected)[language]
  if (explanation.includes('{host}')) return { code, message: explanation.replaceAll('{host}', () => detail || 'HOST') }
  return { code, message: detail ? `${explanation} (${detail})` : explanation }
}
