import type { Question } from '@beckon/contract'
import { type App, oneAtATime } from '../../app/index.ts'
import { mayNotify, ownChannel, resyncPush } from './subscription.ts'

export type NotificationHooks = {
  /** A question for this user came in while the app was running. */
  arrived(question: Question): void
  /** The questions that are open now. Called after each change. */
  openChanged(ids: string[]): void
  /** The sign-in has ended. */
  stop(): void
}

const burstMs = 10_000

/** All of this is upkeep that the next event repeats, so a failure is not worth the person's attention. */
const ignore = (): void => {}

async function tellWorker(message: object): Promise<void> {
  if (mayNotify()) (await navigator.serviceWorker.ready).active?.postMessage(message)
}

/** Runs once for each sign-in. */
export function startNotifications(app: App): NotificationHooks {
  const { api, live } = app
  const stopped = new AbortController()
  const { signal } = stopped
  const isInUse = watchPresence(app, signal)
  let lastBuzz: { runId: string | undefined; at: number } | undefined

  const resync = oneAtATime(() => resyncPush(app).catch(ignore))
  document.addEventListener('visibilitychange', () => document.hidden || resync(), { signal })
  void resync()

  /** Stands in for a push on a browser that gets none. The relay words it, and applies the user's settings. */
  async function raise(about: 'question' | 'update', id: string, runId: string | undefined): Promise<void> {
    if (!mayNotify() || isInUse()) return
    const channel = ownChannel((await api.call('GET /channels')).items)
    if (channel && channel.state !== 'failing') return
    const { notification } = await api.call('GET /notifications/page', { query: { about, id } })
    if (!notification) return
    const silent = runId !== undefined && lastBuzz?.runId === runId && Date.now() - lastBuzz.at < burstMs
    if (!silent) lastBuzz = { runId, at: Date.now() }
    await tellWorker({ type: 'notify', notification: { ...notification, silent } })
  }

  const unsubscribe = live.subscribe((event) => {
    if (event.type === 'update') raise('update', event.id, event.runId).catch(ignore)
  })
  return {
    arrived: (question) => void raise('question', question.id, question.run?.id).catch(ignore),
    openChanged: (openIds) => void tellWorker({ type: 'tidy', openIds }).catch(ignore),
    stop() {
      stopped.abort()
      unsubscribe()
    },
  }
}

/** Half of the time for which the relay believes one report. */
const reportEveryMs = 30_000

/**
 * Tells the relay while a person is really using the desktop app: it has the focus, and there was input lately.
 * A window that is merely open says nothing. Gives a function that tells whether they are using it now.
 */
function watchPresence({ api, touch }: App, signal: AbortSignal): () => boolean {
  let reportedAt: number | undefined

  function report(active: boolean): void {
    reportedAt = active ? Date.now() : undefined
    // If it is lost, the phone is only notified sooner or 30 s later.
    if (!touch.value) api.call('PUT /notifications/presence', { body: { active } }).catch(() => {})
  }
  function onInput(): void {
    if (document.hasFocus() && Date.now() - (reportedAt ?? 0) >= reportEveryMs) report(true)
  }
  function onLeave(): void {
    if (reportedAt !== undefined && (document.hidden || !document.hasFocus())) report(false)
  }

  for (const type of ['pointerdown', 'pointermove', 'keydown', 'wheel'])
    addEventListener(type, onInput, { signal, passive: true })
  addEventListener('blur', onLeave, { signal })
  document.addEventListener('visibilitychange', onLeave, { signal })
  return () => reportedAt !== undefined && Date.now() - reportedAt < 2 * reportEveryMs
}
