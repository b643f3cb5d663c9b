import { z } from 'zod'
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

const Posted = z.object({
  message_id: z.number(),
  chat: z.object({ id: z.number(), type: z.string() }),
  reply_markup: z
    .object({ inline_keyboard: z.array(z.array(z.object({ callback_data: z.string().optional() }))) })
    .optional(),
})
export type Posted = z.infer<typeof Posted>

const Message = Posted.extend({ from: User, text: z.string().optional(), reply_to_message: Posted.optional() })
export type Message = z.infer<typeof Message>

const Tap = z.object({ id: z.string(), from: User, message: Posted, data: z.string().optional() })
export type Tap = z.infer<typeof Tap>

/** One of a shape that is not known is passed over, or it would hold up all that follow it. */
const Update = z.object({
  update_id: z.number(),
  message: Message.optional().catch(undefined),
  callback_query: Tap.optional().catch(undefined),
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
