import * as z from 'zod'
import type { OutboundRequest } from '../../../platform/outbound.ts'
import type { Rejection } from '../channels/destination.ts'
import type { Sender } from '../channels/sender.ts'
import type { BotApi } from './destination.ts'

// The parts of https://core.telegram.org/bots/api that the relay reads.

const User = z.object({
  id: z.number(),
  first_name: z.string(),
  username: z.string().optional(),
  language_code: z.string().optional(),
})
export type User = z.infer<typeof User>

const Chat = z.object({ id: z.number(), type: z.string() })

const Posted = z.object({ message_id: z.number(), chat: Chat })
export type Posted = z.infer<typeof Posted>

const Entity = z.object({
  type: z.string(),
  offset: z.number(),
  length: z.number(),
  url: z.string().optional(),
  language: z.string().optional(),
})

const Message = Posted.extend({
  from: User,
  date: z.number().default(0),
  text: z.string().optional(),
  entities: z.array(Entity).optional(),
  reply_to_message: Posted.optional(),
  quote: z.object({ text: z.string() }).optional(),
})
export type Message = z.infer<typeof Message>

/** In a private chat, the person has blocked the bot (`kicked`) or unblocked it. */
const Membership = z.object({ chat: Chat, from: User, new_chat_member: z.object({ status: z.string() }) })

const Tap = z.object({ id: z.string(), from: User, message: Posted, data: z.string().optional() })
export type Tap = z.infer<typeof Tap>

/** One of a shape that is not known is passed over, or it would hold up all that follow it. */
const Update = z.object({
  update_id: z.number(),
  message: Message.optional().catch(undefined),
  callback_query: Tap.optional().catch(undefined),
  my_chat_member: Membership.optional().catch(undefined),
})
export type Update = z.infer<typeof Update>

export const results = {
  getMe: z.object({ username: z.string().regex(/^\w+$/) }),
  getWebhookInfo: z.object({ url: z.string() }),
  getUpdates: z.array(Update),
}

/** Makes a request of the Bot API, and gives its result or why there is none. */
export async function fetchResult<Result>(
  sender: Sender,
  { api, request, signal }: { api: BotApi; request: OutboundRequest; signal?: AbortSignal },
  schema: z.ZodType<Result>,
): Promise<{ result: Result } | { rejection: Rejection }> {
  const { rejection, response } = await sender.exchange(api, request, signal)
  const parsed = response && schema.safeParse(JSON.parse(response.body).result)
  return parsed?.success ? { result: parsed.data } : { rejection: rejection ?? { code: 'unexpected_reply' } }
}
