import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import pg from 'pg'
import type { Log } from '../platform/log.ts'
import type { Wakeup, Wakeups } from './wakeups.ts'

type Options = { settings: pg.ClientConfig; pool: pg.Pool; wakeups: Wakeups; log: Log }

export type Listener = {
  /** The SQL that sends wake-ups to the other replicas. */
  notifyCommands(wakeups: Wakeup[]): string[]
  stop(): Promise<void>
}

const channel = 'beckon'
/** A notification holds under 8,000 bytes, and a wake-up is a topic and a few ids. */
const wakeupsPerNotification = 20
const probeEveryMs = 30_000
const probeDeadlineMs = 5_000

/**
 * Passes other replicas' wake-ups to this one. LISTEN reports no error behind a pooler that drops its
 * notifications, or on a connection that has died silently, so the listener keeps checking that it hears itself.
 */
export async function listenForWakeups({ settings, pool, wakeups, log }: Options): Promise<Listener> {
  const replica = randomUUID()
  const stopping = new AbortController()
  const notify = (batch: Wakeup[]) => `notify ${channel}, ${pg.escapeLiteral(JSON.stringify([replica, ...batch]))}`

  function setDeaf(deaf: boolean, why = ''): void {
    if (wakeups.deaf === deaf || stopping.signal.aborted) return
    wakeups.deaf = deaf
    if (deaf) {
      log.warn(
        `LISTEN/NOTIFY is not working: ${why}. Nothing is lost, but news from other replicas is slower, by up to one poll.`,
      )
      return
    }
    log.info('LISTEN/NOTIFY works again')
    wakeups.wakeEveryone()
  }

  /** Listens on one connection until that fails. Gives the time to wait before the next. */
  async function listen(onReady: () => void): Promise<number> {
    const client = new pg.Client(settings)
    const lost = new AbortController()
    const abort = () => lost.abort()
    let onProbe = () => {}
    stopping.signal.addEventListener('abort', abort)
    client.on('error', abort).on('end', abort)
    client.on('notification', ({ payload }) => {
      const [sender, ...batch] = parse(payload)
      if (sender !== replica) wakeups.deliver(batch)
      else if (batch.length === 0) onProbe()
    })
    try {
      await client.connect()
      await client.query(`listen ${channel}`)
      onReady()
      for (;;) {
        const heard = new Promise<boolean>((resolve) => {
          onProbe = () => resolve(true)
        })
        await pool.query(notify([]))
        if (!(await Promise.race([heard, sleep(probeDeadlineMs, false, { signal: lost.signal })]))) break
        setDeaf(false)
        await sleep(probeEveryMs, undefined, { signal: lost.signal })
      }
      const again = wakeups.deaf
      setDeaf(true, "a test notification did not come back, as happens behind PgBouncer's transaction pooling")
      return again ? probeEveryMs : 0
    } catch {
      setDeaf(true, 'its connection was lost')
      return 250 + Math.random() * 500
    } finally {
      onReady()
      abort()
      stopping.signal.removeEventListener('abort', abort)
      void client.end().catch(() => {})
    }
  }

  async function keepListening(onReady: () => void): Promise<void> {
    const { signal } = stopping
    while (!signal.aborted) await sleep(await listen(onReady), undefined, { signal }).catch(() => {})
  }

  let listening: Promise<void> | undefined
  await new Promise<void>((resolve) => {
    listening = keepListening(resolve)
  })

  return {
    notifyCommands(raised) {
      const count = Math.ceil(raised.length / wakeupsPerNotification)
      return Array.from({ length: count }, (_, n) =>
        notify(raised.slice(n * wakeupsPerNotification, (n + 1) * wakeupsPerNotification)),
      )
    },
    async stop() {
      stopping.abort()
      await listening
    },
  }
}

/** Anyone who can connect to the database can notify the channel, so a message that is not ours is ignored. */
function parse(payload = ''): [string, ...Wakeup[]] {
  try {
    const [sender, ...batch] = JSON.parse(payload)
    return [sender, ...batch.filter(Array.isArray)]
  } catch {
    return ['']
  }
}
