import { pingSeconds, type RelayEvent } from '@beckon/contract'
import { streamSSE } from 'hono/streaming'
import { adminsId, topics } from '../platform/announce.ts'
import type { Caller } from '../platform/caller.ts'
import type { Platform } from '../platform/platform.ts'
import { onDisconnect } from '../platform/watch.ts'
import type { Quotas } from './quotas.ts'
import { teamIdsOf } from './visibility.ts'

export function mountEvents(platform: Platform, { quotas }: { quotas: Quotas }): void {
  const { router, log } = platform
  router.handle('GET /events', ({ caller, context }) => {
    const release = quotas.hold(caller)
    const abort = new AbortController()
    onDisconnect(context, () => abort.abort())
    const checkAccess = () => router.authenticate(context, ['user'])
    const response = streamSSE(context, async (stream) => {
      stream.onAbort(() => abort.abort())
      const send = (event: RelayEvent) => stream.writeSSE({ event: event.type, data: JSON.stringify(event) })
      await followEvents(platform, { userId: caller.userId, checkAccess, send, signal: abort.signal })
        // The app reconnects, and that request is given the error.
        .catch((err) => log.debug({ err }, 'event stream ended'))
        .finally(release)
    })
    // Without these nginx holds the events back, and a compressing proxy may.
    response.headers.set('X-Accel-Buffering', 'no')
    response.headers.set('Cache-Control', 'no-store, no-transform')
    return response
  })
}

type Listener = {
  userId: string
  /** Throws once the user's sign-in no longer holds. */
  checkAccess(): Promise<Caller>
  send(event: RelayEvent): Promise<void>
  signal: AbortSignal
}

/** A reader that falls this far behind is told to read everything again instead. */
const backlogLimit = 1_000

/** Sends a user's and their teams' events until the signal aborts, the relay stops or access ends. */
async function followEvents({ db, clock, lifecycle }: Platform, listener: Listener): Promise<void> {
  const { userId, send, signal } = listener
  const backlog = new Set<string>()
  /** Sent after access and teams have been read again. */
  let due: 'ping' | 'resync' | undefined
  let resume = () => {}

  function onWakeup(payload: string | undefined): void {
    if (payload && backlog.size < backlogLimit) backlog.add(payload)
    else due = 'resync'
    resume()
  }
  function onPing(): void {
    due ??= db.wakeups.deaf ? 'resync' : 'ping'
    cancelPing = clock.after(pingSeconds * 1000, onPing)
    resume()
  }

  let cancelPing = clock.after(pingSeconds * 1000, onPing)
  let teamCancels: (() => void)[] = []
  const cancels = [
    db.wakeups.subscribe(topics.events(userId), onWakeup),
    db.wakeups.subscribe(topics.access(userId), onWakeup),
    lifecycle.onStop(() => resume()),
  ]
  signal.addEventListener('abort', () => resume())

  async function refresh(type: 'hello' | 'ping' | 'resync'): Promise<void> {
    due = undefined
    // Also at each ping, since an admin command runs in another process and wakes nobody.
    const [teamIds, caller] = await Promise.all([db.read((tx) => teamIdsOf(tx, userId)), listener.checkAccess()])
    for (const cancel of teamCancels) cancel()
    const groups = caller.kind === 'user' && caller.admin ? [...teamIds, adminsId] : teamIds
    teamCancels = groups.map((id) => db.wakeups.subscribe(topics.events(id), onWakeup))
    await send(type === 'resync' ? { type } : { type, now: clock.now() })
  }

  try {
    await refresh('hello')
    while (!signal.aborted && !lifecycle.stopping) {
      const [payload] = backlog
      if (due) {
        await refresh(due)
      } else if (payload) {
        backlog.delete(payload)
        await send(JSON.parse(payload))
      } else {
        await new Promise<void>((resolve) => {
          resume = resolve
        })
      }
    }
  } finally {
    for (const cancel of [...cancels, ...teamCancels, cancelPing]) cancel()
  }
}
