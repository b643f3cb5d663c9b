import { randomUUID } from 'node:crypto'
import { outboundDeadlineMs } from '../../../platform/outbound.ts'
import type { Platform } from '../../../platform/platform.ts'
import type { Rejection } from '../channels/destination.ts'
import type { Sender } from '../channels/sender.ts'
import { fetchResult, results, type Update } from './bot-api.ts'
import { type Chat, failureReaction, type Reaction } from './chat.ts'
import { type BotApi, botApi } from './destination.ts'
import { recordPollFailure, recordPollSuccess, tellOfGap } from './health.ts'
import { type Bot, botsTopic, forgetUnused, holdBot, listBots } from './store.ts'
import { type Act, readActs } from './written.ts'

const holdSeconds = 20
/** Outlasts one poll. After a crash, it is the wait for another replica to take over. */
const leaseMs = holdSeconds * 1000 + outboundDeadlineMs + 5_000
/** A failure that may pass is tried again at the next tick, and one that needs a person after a longer wait. */
const tickMs = 5_000
const lastingFailureMs = 60_000
/** Telegram gives updates in order, so one that keeps failing holds up all that follow it. */
const triesPerUpdate = 3
/** The most that Telegram gives. The parts of the longest answer fit in one poll. */
const updatesPerPoll = 100
const maxUpdateBytes = 128 * 1024
/** How long the next part of a long reply may take. */
export const nextPartMs = 3_000

/** Telegram serves one poll of a bot at a time, so each bot is leased to one replica. */
export function startPolling({ db, clock, log, lifecycle }: Platform, sender: Sender, chat: Chat): void {
  const holder = randomUUID()
  const polls = new Map<string, { stop: AbortController; done: Promise<void> }>()
  const failing = new Map<string, { updateId: number; tries: number }>()

  const change = (id: string, changes: Partial<Bot>): Promise<Bot | undefined> =>
    db.write((tx) => holdBot(tx, { id, holder, now: clock.now() }, changes))
  const hold = (id: string, progress: Partial<Bot> = {}): Promise<Bot | undefined> =>
    change(id, { holder, heldUntil: clock.now() + leaseMs, ...progress })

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

  /** Gives the bot as it then is, or undefined if polling is to stop until the next tick. */
  async function handle(
    bot: Bot,
    api: BotApi,
    acts: Act[],
    count: number,
    signal: AbortSignal,
  ): Promise<Bot | undefined> {
    let held: Bot | undefined = bot
    const end = Math.max(...acts.flatMap(({ ids }) => ids)) + 1
    for (const [index, { update }] of acts.slice(0, count).entries()) {
      const reaction = held && !signal.aborted ? await reactTo(held, update) : undefined
      if (!reaction) return undefined
      held = await hold(bot.id, { nextUpdateId: acts[index + 1]?.update.update_id ?? end })
      for (const [method, parameters] of reaction.calls) {
        const { rejection } = await sender.exchange(api, api.call(method, parameters), signal)
        await reaction.after?.(rejection)
      }
    }
    return held
  }

  function waitForNextPart(signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const cancel = clock.after(signal.aborted ? 0 : nextPartMs, done)
      function done(): void {
        cancel()
        signal.removeEventListener('abort', done)
        resolve()
      }
      signal.addEventListener('abort', done)
    })
  }

  /** Only once all that Telegram kept has been handled is it known what still waits. */
  function catchUp({ id, polledAt: before }: Bot, polledAt: number): Promise<Bot | undefined> {
    return db.write(async (tx) => {
      const now = clock.now()
      const bot = await holdBot(tx, { id, holder, now }, { polledAt })
      if (bot && before !== null) await tellOfGap(tx, id, polledAt - before, now)
      return bot
    })
  }

  /** Handles updates until the lease is lost or Telegram fails, and then gives the failure. */
  async function receive(id: string, signal: AbortSignal): Promise<Rejection | undefined> {
    let waitedAfter: number | undefined
    // The first poll returns at once, to show whether a fault has passed.
    for (let bot = await hold(id), first = true; bot && !signal.aborted; first = false) {
      const api = botApi(bot.address)
      const [offset, timeout] = [bot.nextUpdateId ?? undefined, first ? 0 : holdSeconds]
      const allowed_updates = ['message', 'callback_query', 'my_chat_member']
      const call = api.call('getUpdates', { offset, timeout, limit: updatesPerPoll, allowed_updates })
      const request = { ...call, holdMs: timeout * 1000, maxReplyBytes: updatesPerPoll * maxUpdateBytes }
      const polled = await fetchResult(sender, { api, request, signal }, results.getUpdates)
      const now = clock.now()
      if ('rejection' in polled) {
        if (signal.aborted) return undefined
        // A held poll is often cut on the way, so that alone is no fault.
        if (first || !polled.rejection.retry) await db.write((tx) => recordPollFailure(tx, id, polled.rejection))
        return polled.rejection
      }
      await db.write((tx) => recordPollSuccess(tx, id, first, now))

      // A reply that may go on is left with Telegram, which gives it again with what has followed.
      const acts = readActs(polled.result)
      const waitsAt = acts.findIndex(({ unfinished, ids }) => unfinished && Math.max(...ids) > (waitedAfter ?? -1))
      // The offset has now been confirmed. It must not be kept: after a quiet week, ids start again anywhere.
      bot = await hold(id, { nextUpdateId: null })
      bot &&= await handle(bot, api, acts, waitsAt < 0 ? acts.length : waitsAt, signal)
      const isFull = polled.result.length === updatesPerPoll
      // A full poll may end within a reply, whose rest comes only once the updates before it are confirmed.
      waitedAfter = waitsAt < 0 || (isFull && waitsAt > 0) ? undefined : polled.result.at(-1)?.update_id
      if (waitsAt >= 0) await waitForNextPart(signal)
      else if (!isFull) bot &&= await catchUp(bot, now)
    }
    return undefined
  }

  async function poll(id: string, signal: AbortSignal): Promise<void> {
    const rejection = await receive(id, signal)
    const lasting = rejection && !rejection.retry
    const waitMs = Math.max(lasting ? lastingFailureMs : 0, (rejection?.retryAfterSeconds ?? 0) * 1000)
    await change(id, { holder: null, heldUntil: clock.now() + Math.ceil(waitMs) })
    if (lasting) log.warn({ problem: rejection.code, detail: rejection.detail }, 'could not poll a Telegram bot')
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
