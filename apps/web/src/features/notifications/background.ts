import type { Question, WebNotification } from '@beckon/contract'
import { type App, oneAtATime } from '../../app/index.ts'
import { mayNotify, ownChannel, resyncPush } from './subscription.ts'

type NotificationHooks = {
  /** A question for this user came in while the app was running. */
  arrived(question: Question): void
  /** The questions that are open now. Called after each change. */
  openChanged(ids: string[]): void
  /** The sign-in has ended. */
  stop(): void
}

const burstMs = 10_000
/** Twenty agents that ask at once make one sound. */
const quietMs = 2000
/** A notification that waits for the person to leave comes sooner if they lock the screen. */
const longestAskAgainMs = 20_000

const isInFront = (): boolean => !document.hidden && document.hasFocus()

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
  let soundedAt = Number.NEGATIVE_INFINITY
  let lastBuzz: { runId: string | undefined; at: number } | undefined

  const resync = oneAtATime(() => resyncPush(app).catch(ignore))
  document.addEventListener('visibilitychange', () => document.hidden || resync(), { signal })
  void resync()

  function alert(): void {
    const settings = app.session.settings.value
    if (!settings || performance.now() - soundedAt < quietMs) return
    soundedAt = performance.now()
    if (!settings.soundMuted && !isInFront()) app.chime(settings.soundVolume)
    if (settings.vibrate) navigator.vibrate?.([60, 60, 60])
  }

  /** The relay words it, and says whether and when the user's settings let it go. */
  async function whenDue(query: { about: 'question' | 'update'; id: string }): Promise<WebNotification | null> {
    for (;;) {
      const { notification, askAgainMs } = await api.call('GET /notifications/page', { query })
      if (askAgainMs === undefined) return notification
      await new Promise((resolve) => setTimeout(resolve, Math.min(askAgainMs, longestAskAgainMs)))
    }
  }

  /** Chimes for a question, and stands in for a push on a browser that gets none. */
  async function raise(about: 'question' | 'update', id: string, runId: string | undefined): Promise<void> {
    if (about === 'update' && !mayNotify()) return
    const notification = await whenDue({ about, id })
    if (!notification) return
    if (about === 'question') alert()
    if (!mayNotify() || isInUse()) return
    const channel = ownChannel((await api.call('GET /channels')).items)
    if (channel && channel.state !== 'failing') return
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

/** Well within the time for which the relay believes one report. */
const reportEveryMs = { desktop: 30_000, phone: 10_000 }
/** Someone who reads on a phone touches it seldom. */
const readingMs = 120_000

/**
 * Tells the relay while a person is really using the app: it has the focus, and there was input lately.
 * A window that is merely open says nothing. Gives a function that tells whether they are using it now.
 */
function watchPresence({ api, touch }: App, signal: AbortSignal): () => boolean {
  const phone = touch.value
  const everyMs = reportEveryMs[phone ? 'phone' : 'desktop']
  let reportedAt: number | undefined
  let inputAt = 0

  function report(active: boolean): void {
    reportedAt = active ? Date.now() : undefined
    // If it is lost, the report before it soon runs out.
    api.call('PUT /notifications/presence', { body: { active, phone } }).catch(ignore)
  }
  function onInput(): void {
    inputAt = Date.now()
    if (isInFront() && inputAt - (reportedAt ?? 0) >= everyMs) report(true)
  }
  function onLeave(): void {
    if (reportedAt !== undefined && !isInFront()) report(false)
  }

  for (const type of ['pointerdown', 'pointermove', 'keydown', 'wheel'])
    addEventListener(type, onInput, { signal, passive: true })
  addEventListener('blur', onLeave, { signal })
  document.addEventListener('visibilitychange', onLeave, { signal })
  if (phone) {
    const timer = setInterval(() => isInFront() && Date.now() - inputAt < readingMs && report(true), everyMs)
    signal.addEventListener('abort', () => clearInterval(timer))
  }
  return () => reportedAt !== undefined && Date.now() - reportedAt < 2 * everyMs
}
