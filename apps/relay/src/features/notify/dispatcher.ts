import { setMaxListeners } from 'node:events'
import { topics } from '../../platform/announce.ts'
import type { Platform } from '../../platform/platform.ts'
import type { Sender, Sent } from './channels/sender.ts'
import type { Compose } from './compose.ts'
import { type Attempt, lease } from './lease.ts'
import { type Due, dueBatch, findDue } from './outbox-store.ts'
import { release, settle } from './settle.ts'

/** New deliveries wake the dispatcher. The timer is for retries, reminders and wake-ups that were lost. */
const pollMs = 1_000
/** The only limit is for each channel, so a destination that hangs fills no one else's turn. */
const attemptsPerChannel = 8

export function startDispatcher({ db, clock, log, lifecycle }: Platform, sender: Sender, compose: Compose): void {
  const underWay = new Map<string, Set<Promise<void>>>()
  const stopping = new AbortController()
  const { signal } = stopping
  setMaxListeners(0, signal)

  const isBusy = (channelId: string): boolean => (underWay.get(channelId)?.size ?? 0) >= attemptsPerChannel

  async function send({ delivery, destination, draft, closed }: Attempt): Promise<Sent> {
    try {
      if (draft) return await sender.send(destination, await compose(draft), signal)
      const tag = delivery.tag ?? delivery.questionId ?? ''
      const retraction = destination.retraction?.(tag, closed && (await compose(closed)))
      return retraction ? await sender.exchange(destination, retraction, signal) : {}
    } catch (err) {
      // Recorded like any failure, so that it is shown, backs off and ends.
      log.error({ err, deliveryId: delivery.id }, 'could not prepare a notification')
      return { rejection: { code: 'relay_error', retry: true } }
    }
  }

  async function deliver(attempt: Attempt | undefined): Promise<void> {
    if (!attempt) return
    const { delivery, channel } = attempt
    const { rejection, message } = await send(attempt)
    if (rejection && signal.aborted) return db.write((tx) => release(tx, delivery, clock.now()))

    const facts = {
      deliveryId: delivery.id,
      channelId: channel.id,
      kind: channel.config.kind,
      attempt: delivery.attempts,
    }
    if (rejection) log.warn({ ...facts, problem: rejection.code, detail: rejection.detail }, 'delivery failed')
    await db.write((tx) => settle(tx, attempt, { rejection, message, now: clock.now() }))
  }

  /** Resolves once the delivery is leased. Sending it goes on by itself. */
  function start(due: Due): Promise<unknown> {
    const leased = db.write((tx) => lease(tx, due, clock.now()))
    const attempts = underWay.get(due.channelId) ?? new Set()
    const done: Promise<void> = leased
      // A failure to lease is the job's own, and is logged there.
      .then(deliver, () => {})
      .catch((err) => log.error({ err, deliveryId: due.id }, 'delivery was interrupted'))
      .then(() => {
        const wasBusy = isBusy(due.channelId)
        attempts.delete(done)
        if (attempts.size === 0) underWay.delete(due.channelId)
        return wasBusy ? leased.then(dispatchSoon, () => {}) : undefined
      })
    underWay.set(due.channelId, attempts.add(done))
    return leased
  }

  const dispatchSoon = lifecycle.every('deliver notifications', pollMs, async () => {
    const busy = [...underWay.keys()].filter(isBusy)
    const due = await db.read((tx) => findDue(tx, clock.now(), busy))
    await Promise.all(due.map((each) => (isBusy(each.channelId) || signal.aborted ? undefined : start(each))))
    if (due.length === dueBatch) dispatchSoon()
  })

  const unsubscribe = db.wakeups.subscribe(topics.outbox, dispatchSoon)
  lifecycle.onStop(() => {
    unsubscribe()
    stopping.abort()
    return Promise.all([...underWay.values()].flatMap((attempts) => [...attempts]))
  })
}
