import * as z from 'zod'
import { limits } from './limits.ts'
import { items, type Routes } from './route.ts'
import { nonBlankText, Timestamp, text } from './text.ts'

export * from './bark-url.ts'

export const ChannelKind = z.enum(['webpush', 'bark', 'ntfy', 'webhook', 'telegram'])
export type ChannelKind = z.infer<typeof ChannelKind>

export const WebhookFormat = z.enum(['json', 'slack', 'discord', 'telegram', 'feishu', 'dingtalk'])
export type WebhookFormat = z.infer<typeof WebhookFormat>

export const Problem = z
  .object({ code: z.string(), message: z.string().describe('What failed, and what to do about it') })
  .meta({ id: 'Problem' })
export type Problem = z.infer<typeof Problem>

const url = nonBlankText(limits.url)
const secret = text(limits.password).optional()
const word = text(limits.label).optional()

export const PushSubscription = z
  .object({ endpoint: url, keys: z.object({ p256dh: text(limits.password), auth: text(limits.password) }) })
  .describe("What a browser's `PushSubscription.toJSON()` gives")
export type PushSubscription = z.infer<typeof PushSubscription>

/** What can be read back and changed later. None of it is secret. */
export const ChannelOptions = z.object({
  answerLinks: z
    .boolean()
    .optional()
    .describe(
      'Whether a notification can be answered with no sign-in. True by default only for Bark with encryption, and for a paired Telegram chat',
    ),
  icon: text(limits.url).optional().describe("Bark: an image's URL, in place of the agent's icon"),
  sound: word.describe('Bark'),
  group: word.describe('Bark: the project by default'),
  level: z.enum(['active', 'timeSensitive', 'passive', 'critical']).optional().describe('Bark'),
  action: z.enum(['none', 'url', 'copy']).optional().describe('Bark: what a tap does. `url` by default'),
})
export type ChannelOptions = z.infer<typeof ChannelOptions>

const team = word.describe('Makes it the shared channel of a team that the caller owns')

export const NewWebPushChannel = z.object({
  kind: z.literal('webpush'),
  subscription: PushSubscription,
  label: word,
  desktop: z.boolean().optional().describe('A desktop is notified at once even while its user is in the app'),
})
export type NewWebPushChannel = z.infer<typeof NewWebPushChannel>

export const NewBarkChannel = z.object({
  kind: z.literal('bark'),
  url: url.describe('Any URL that the Bark app shows, a bare key, or with `key` the server'),
  key: secret,
  encryption: z
    .object({ mode: z.enum(['cbc', 'gcm']), key: text(limits.password).describe('16, 24 or 32 characters') })
    .optional(),
  label: word,
  team,
  ...ChannelOptions.shape,
})
export type NewBarkChannel = z.infer<typeof NewBarkChannel>

export const NewNtfyChannel = z.object({
  kind: z.literal('ntfy'),
  url: url.describe("The topic's URL"),
  token: secret,
  username: word,
  password: secret,
  answerLinks: ChannelOptions.shape.answerLinks,
  label: word,
  team,
})
export type NewNtfyChannel = z.infer<typeof NewNtfyChannel>

export const NewWebhookChannel = z.object({
  kind: z.literal('webhook'),
  url,
  format: WebhookFormat.optional().describe("Told from the URL's host by default, and otherwise `json`"),
  secret: secret.describe('Signs the `json`, `feishu` and `dingtalk` formats'),
  chatId: word.describe('Telegram, unless the URL has `chat_id`'),
  label: word,
  team,
})
export type NewWebhookChannel = z.infer<typeof NewWebhookChannel>

export const NewChannel = z.discriminatedUnion('kind', [
  NewWebPushChannel,
  NewBarkChannel,
  NewNtfyChannel,
  NewWebhookChannel,
])
export type NewChannel = z.infer<typeof NewChannel>

export const TelegramBot = z.object({
  token: nonBlankText(limits.password).describe('What @BotFather gives for a bot'),
  server: url.optional().describe('A Bot API server of your own, in place of `https://api.telegram.org`'),
})
export type TelegramBot = z.infer<typeof TelegramBot>

/** Only pairing makes one, since whoever writes in the chat answers in the user's name. */
export const TelegramChannel = TelegramBot.extend({ kind: z.literal('telegram'), chatId: z.number(), label: word })
export type TelegramChannel = z.infer<typeof TelegramChannel>

/** What is stored of a channel. */
export const ChannelConfig = z.discriminatedUnion('kind', [...NewChannel.options, TelegramChannel])
export type ChannelConfig = z.infer<typeof ChannelConfig>

const address = { kind: true, url: true } as const

export const ChannelAddress = z
  .discriminatedUnion('kind', [
    NewBarkChannel.pick({ ...address, key: true, encryption: true }),
    NewNtfyChannel.pick({ ...address, token: true, username: true, password: true }),
    NewWebhookChannel.pick({ ...address, format: true, secret: true, chatId: true }),
  ])
  .describe('Where a channel sends, with all of its secrets')
export type ChannelAddress = z.infer<typeof ChannelAddress>

export const ChannelState = z.enum(['untested', 'working', 'failing'])
export type ChannelState = z.infer<typeof ChannelState>

export const AnsweringOff = z
  .enum(['signed_out', 'unencrypted', 'upgrade'])
  .describe('Why the relay turned `answerLinks` off. Setting that option, to either value, clears it')
export type AnsweringOff = z.infer<typeof AnsweringOff>

export const Channel = z
  .object({
    id: z.string(),
    kind: ChannelKind,
    label: z.string(),
    service: z.string().describe('Such as `Bark` or `Slack`'),
    host: z.string(),
    options: ChannelOptions,
    answeringOff: AnsweringOff.optional(),
    form: z
      .object({ encryption: z.enum(['cbc', 'gcm']).optional(), format: WebhookFormat.optional() })
      .describe('The parts of its address that are no secret'),
    current: z.boolean().describe("Whether it is the calling browser's own subscription"),
    state: ChannelState.describe('`working` means that the service accepted the last notification'),
    dropped: z.boolean().describe('The push service ended the subscription, and nothing more is sent to it'),
    problem: Problem.nullable(),
    lastAttemptAt: Timestamp.nullable(),
    createdAt: Timestamp,
  })
  .meta({ id: 'Channel' })
export type Channel = z.infer<typeof Channel>

const ChannelHealth = z.object({
  kind: z.string(),
  label: z.string(),
  state: ChannelState,
  problem: z.string().nullable().describe('What failed, and what to do about it'),
})

export const channelRoutes = {
  'GET /channels': {
    summary: "List the user's channels, or those of one of their teams",
    who: ['user'],
    query: z.object({ team: word }),
    reply: items(Channel).extend({ pushKey: z.string().describe("The relay's VAPID public key") }),
  },
  'POST /channels': {
    summary: 'Add a channel. Adding the same destination again changes only what is named',
    who: ['user'],
    body: NewChannel,
    status: 201,
    reply: Channel,
  },
  'PATCH /channels/:id': {
    summary: "Change a channel's label or options",
    who: ['user'],
    body: ChannelOptions.extend({ label: nonBlankText(limits.label).optional() }),
    reply: Channel,
  },
  'PUT /channels/:id/address': {
    summary: "Correct a channel's address and secrets. Answer links sent to another address end",
    who: ['user'],
    body: ChannelAddress,
    reply: Channel,
  },
  'PUT /channels/:id/subscription': {
    summary: "Bring a Web Push channel up to date with its browser's subscription",
    who: ['user'],
    body: PushSubscription,
    reply: Channel,
  },
  'POST /channels/:id/test': {
    summary: 'Send a test notification now. The outcome is in the reply',
    who: ['user'],
    reply: Channel,
  },
  'DELETE /channels/:id': { summary: 'Remove a channel, which also ends the answer links sent to it', who: ['user'] },
  'POST /telegram/pairing': {
    summary:
      "Get a one-time code that makes a private chat with a Telegram bot the user's channel. It ends any earlier code",
    who: ['user'],
    body: TelegramBot,
    status: 201,
    reply: z.object({
      id: z.string(),
      bot: z.string().describe("The bot's username"),
      code: z.string().describe('To be sent to the bot as `/start CODE`'),
      url: z.string().describe('Opens Telegram, ready to send the code'),
      expiresAt: Timestamp,
    }),
  },
  'GET /telegram/pairing': {
    summary: "Read what has become of the user's latest code",
    who: ['user'],
    reply: z.object({
      id: z.string().nullable().describe('Null once it has expired'),
      account: z.string().nullable().describe('The Telegram account that used it'),
    }),
  },
  'GET /agent/channels': {
    summary: "Read the health of the user's channels",
    who: ['token'],
    reply: items(ChannelHealth).extend({ paused: z.boolean() }),
  },
} as const satisfies Routes
