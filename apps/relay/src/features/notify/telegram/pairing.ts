import { randomBytes } from 'node:crypto'
import { limits, quotas, type Reply, storableText, type TelegramBot } from '@beckon/contract'
import type { z } from 'zod'
import { announce } from '../../../platform/announce.ts'
import type { UserCaller } from '../../../platform/caller.ts'
import { hashSecret } from '../../../platform/ids.ts'
import type { Platform } from '../../../platform/platform.ts'
import { addChannel } from '../channels/channels.ts'
import { shorten } from '../channels/destination.ts'
import { refusedFor } from '../channels/failures.ts'
import type { Sender } from '../channels/sender.ts'
import type { ChannelRow } from '../channels/store.ts'
import { queueOwed } from '../owed.ts'
import { fetchResult, results, type User } from './bot-api.ts'
import { type BotApi, botApi } from './destination.ts'
import { type Bot, savePairing, spendCode } from './store.ts'

export type Pairing = {
  start(caller: UserCaller, address: TelegramBot, origin: string): Promise<Reply<'POST /telegram/pairing'>>
  /** Gives the channel that the code has made of this account's private chat, or undefined if it is no live code. */
  finish(bot: Bot, code: string, from: User): Promise<ChannelRow | undefined>
}

const codeLifeMs = 10 * 60_000

export function createPairing({ db, clock, config }: Platform, sender: Sender): Pairing {
  async function ask<Result>(api: BotApi, method: string, schema: z.ZodType<Result>): Promise<Result> {
    const reply = await fetchResult(sender, { api, request: api.call(method) }, schema)
    if ('rejection' in reply) throw refusedFor('invalid_channel', reply.rejection)
    return reply.result
  }

  return {
    async start({ userId, sessionId }, address, origin) {
      const api = botApi(address)
      await sender.admit(api)
      const { username } = await ask(api, 'getMe', results.getMe)
      // A bot with a webhook cannot be polled, and deleting the webhook would break whatever it serves.
      const webhook = await ask(api, 'getWebhookInfo', results.getWebhookInfo)
      if (webhook.url) throw refusedFor('invalid_channel', { code: 'telegram_conflict' })

      const code = randomBytes(12).toString('hex')
      const [botId, codeHash, expiresAt] = [hashSecret(api.url.href), hashSecret(code), clock.now() + codeLifeMs]
      const pairing = { userId, sessionId, botId, codeHash, origin, account: null, expiresAt }
      await db.write(async (tx) => {
        await savePairing(tx, pairing, address)
        announce(tx, userId, { type: 'channels' })
      })
      return { id: codeHash, bot: username, code, url: `https://t.me/${username}?start=${code}`, expiresAt }
    },

    finish: (bot, code, from) =>
      db.write(async (tx) => {
        const now = clock.now()
        const account = storableText(from.username ? `@${from.username}` : from.first_name)
        const pairing = await spendCode(tx, { botId: bot.id, codeHash: hashSecret(code), account }, now)
        if (!pairing) return undefined
        const channel = await addChannel(tx, {
          ownerId: pairing.userId,
          channel: { kind: 'telegram', ...bot.address, chatId: from.id },
          defaultLabel: shorten(`Telegram ${account}`, limits.label),
          botId: bot.id,
          origin: pairing.origin,
          limit: config.quotas ? quotas.channelsPerUser : undefined,
          now,
        })
        await queueOwed(tx, channel, now)
        return channel
      }),
  }
}
