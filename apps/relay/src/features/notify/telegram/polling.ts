import { randomUUID } from 'node:crypto'
import { outboundDeadlineMs } from '../../../platform/outbound.ts'
import type { Platform } from '../../../platform/platform.ts'
import { recordOutcome } from '../channels/channels.ts'
import type { Rejection } from '../channels/destination.ts'
import type { Sender } from '../channels/sender.ts'
import { channelsOfBot, lockChannels } from '../channels/store.ts'
import { fetchResult, results, type Update } from './bot-api.ts'
import { type Chat, failureReaction, type Reaction } from './chat.ts'
import { botApi } from './destination.ts'
import { type Bot, botsTopic, forgetUnused, holdBot, listBots } from './store.ts'

const holdSeconds = 20
/** Outlasts one poll. After a crash, it is the wait for another replica to take over. */
const leaseMs = holdSeconds * 1000 + outboundDeadlineMs + 5_000
/** A failure that may pass is tried again at the next tick, and one that needs a person after a longer wait. */
const tickMs = 5_000
const lastingFailureMs = 60_000
/** Telegram gives updates in order, so one that keeps failing holds up all that follow it. */
const triesPerUpdate = 3

/** Telegram serves one poll of a bot at a time, so each bot is leased to one replica. */
export function startPolling({ db, clock, log, lifecycle }: Platform, sender: Sender, chat: Chat): void {
  const holder = randomUUID()
  const polls = new Map<string, { stop: AbortController; done: Promise<void> }>()
  const failing = new Map<string, { updateId: number; tries: number }>()

  const change = (id: string, changes: Partial<Bot>): Promise<Bot | undefined> =>
    db.write((tx) => holdBot(tx, { id, holder, now: clock.now() }, changes))
  const hold = (id: string, progress: Partial<Bot> = {}): Promise<Bot | undefined> =>
    change(id, { holder, heldUntil: clock.now() + leaseMs, ...progress })

  /** A fault of polling shows on the bot's channels, since sending alone would never reveal it. */
  function showHealth(botId: string, rejection: Rejection | undefined): Promise<void> {
    return db.write(async (tx) => {
      for (const channel of await channelsOfBot(tx, botId)) {
        if (!rejection && channel.failure?.code !== 'telegram_conflict') continue
        await lockChannels(tx, channel.ownerId)
        await recordOutcome(tx, channel, { rejection, now: clock.now() })
      }
    })
  }

  /** Undefined if it failed, and is to be tried again at the next tick. */
  async function reactTo(bot: Bot, update: Update): Promise<Reaction | undefined> {
    const earlier = failing.get(bot.id)
    failing.delete(bot.id)
    try {
      return await chat.react(bot, update)
    } catch (err) {
      const tries = earlier?.updateId === update.update_id ? earlier.tries + 1 : 1
      log.error({ err, tries }, 'could not handle an update from Telegram')
      if (tries === triesPerUpdate) return failureReaction(update)
      failing.set(bot.id, { updateId: update.update_id, tries })
      return undefined
    }
  }

  /** Handles updates until the lease is lost or Telegram fails, and then gives the failure. */
  async function receive(id: string, signal: AbortSignal): Promise<Rejection | undefined> {
    // The first poll returns at once, to show whether a fault has passed.
    for (let bot = await hold(id), timeout = 0; bot && !signal.aborted; timeout = holdSeconds) {
      const api = botApi(bot.address)
      const offset = bot.nextUpdateId ?? undefined
      const wanted = { offset, timeout, limit: 5, allowed_updates: ['message', 'callback_query'] }
      const request = { ...api.call('getUpdates', wanted), holdMs: timeout * 1000 }
      const polled = await fetchResult(sender, { api, request, signal }, results.getUpdates)
      if ('rejection' in polled) return signal.aborted ? undefined : polled.rejection
      if (timeout === 0) await showHealth(id, undefined)

      // The offset has now been confirmed. It must not be kept: after a quiet week, ids start again anywhere.
      bot = await hold(id, { nextUpdateId: null })
      for (const update of polled.result) {
        if (!bot || signal.aborted) break
        const reaction = await reactTo(bot, update)
        if (!reaction) return undefined
        const { calls, paired } = reaction
        bot = await hold(id, { nextUpdateId: update.update_id + 1 })
        for (const [method, parameters] of calls) {
          const { rejection } = await sender.exchange(api, api.call(method, parameters), signal)
          if (paired) await db.write((tx) => recordOutcome(tx, paired, { rejection, now: clock.now() }))
        }
      }
    }
    return undefined
  }

  async function poll(id: string, signal: AbortSignal): Promise<void> {
    const rejection = await receive(id, signal)
    const lasting = rejection && !rejection.retry
    const waitMs = Math.max(lasting ? lastingFailureMs : 0, (rejection?.retryAfterSeconds ?? 0) * 1000)
    await change(id, { holder: null, heldUntil: clock.now() + Math.ceil(waitMs) })
    if (!lasting) return
    log.warn({ problem: rejection.code, detail: rejection.detail }, 'could not poll a Telegram bot')
    await showHealth(id, rejection)
  }

  const pollSoon = lifecycle.every('poll Telegram bots', tickMs, async () => {
    const bots = await db.read(listBots)
    for (const [id, { stop }] of polls) if (!bots.some((bot) => bot.id === id)) stop.abort()
    if (bots.length > 0) await db.write((tx) => forgetUnused(tx, clock.now()))
    for (const { id, heldUntil } of bots) {
      if (polls.has(id) || heldUntil > clock.now() || lifecycle.stopping) continue
      const stop = new AbortController()
      const done = poll(id, stop.signal)
        .catch((err) => log.error({ err }, 'polling a Telegram bot was interrupted'))
        .then(() => void polls.delete(id))
      polls.set(id, { stop, done })
    }
  })

  const unsubscribe = db.wakeups.subscribe(botsTopic, pollSoon)
  lifecycle.onStop(() => {
    unsubscribe()
    for (const { stop } of polls.values()) stop.abort()
    return Promise.all([...polls.values()].map(({ done }) => done))
  })
}
