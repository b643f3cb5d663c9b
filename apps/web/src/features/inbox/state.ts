import type { Question } from '@beckon/contract'
import { computed, effect, type ReadonlySignal, untracked } from '@preact/signals'
import type { App, Phase } from '../../app/index.ts'
import { startNotifications } from '../notifications/index.ts'
import { createQuestionStore, followRelay, type Listing, type QuestionStore } from '../question-store/index.ts'

export type InboxState = {
  store: QuestionStore
  listing: ReadonlySignal<Listing>
  groups: ReadonlySignal<Groups>
  /** How many questions want this user's answer. */
  count: ReadonlySignal<number>
  close(): void
}

/** Runs from sign-in to sign-out, whichever screen is shown. */
export function openInbox(app: App): InboxState {
  const store = createQuestionStore(app)
  const { listing, stop } = followRelay(app, store)
  const groups = computed(() => groupQuestions(store.cache.open.value, app.drafts.phases.value))
  const count = computed(() => groups.value.waiting.length + groups.value.idle.length)
  const stopAnnouncing = announceQuestions(app, { open: store.cache.open, listing, count })
  return {
    store,
    listing,
    groups,
    count,
    close() {
      stopAnnouncing()
      stop()
      store.stop()
    },
  }
}

/** Open questions, each group with the longest wait first. */
type Groups = {
  waiting: Question[]
  /** For this user, but the agent has stopped waiting. */
  idle: Question[]
  /** Answered here, and on the way to the relay. */
  queued: Question[]
  /** Sent or handed to other people. */
  withOthers: Question[]
}

function groupQuestions(open: Question[], phases: ReadonlyMap<string, Phase>): Groups {
  const groups: Groups = { waiting: [], idle: [], queued: [], withOthers: [] }
  for (const question of [...open].sort((a, b) => a.createdAt - b.createdAt || (a.id < b.id ? -1 : 1))) {
    const phase = phases.get(question.id)
    if (phase === 'queued' || phase === 'unconfirmed') groups.queued.push(question)
    else if (!question.forMe) groups.withOthers.push(question)
    else groups[question.agent.state === 'gone' ? 'idle' : 'waiting'].push(question)
  }
  return groups
}

type Sources = { open: ReadonlySignal<Question[]>; listing: ReadonlySignal<Listing>; count: ReadonlySignal<number> }

/** Twenty agents that ask at once make one sound. */
const quietMs = 2000

/** The count in the title and on the app's icon, and the sound, buzz and notification of a new question. */
function announceQuestions(app: App, { open, listing, count }: Sources): () => void {
  const hooks = startNotifications(app)
  let known: Set<string> | undefined
  let soundedAt = Number.NEGATIVE_INFINITY

  function alert(): void {
    const settings = app.session.settings.value
    if (!settings || performance.now() - soundedAt < quietMs) return
    soundedAt = performance.now()
    if (!settings.soundMuted) app.chime(settings.soundVolume)
    if (settings.vibrate) navigator.vibrate?.([60, 60, 60])
  }

  const stops = [
    effect(() => showCount(count.value, listing.value !== 'loading')),
    effect(() => {
      if (listing.value !== 'current') return
      const mine = open.value.filter((question) => question.forMe)
      untracked(() => {
        const arrived = mine.filter(({ id }) => known && !known.has(id))
        known = new Set(mine.map(({ id }) => id))
        if (arrived.length > 0) alert()
        for (const question of arrived) hooks.arrived(question)
      })
      hooks.openChanged(open.value.map(({ id }) => id))
    }),
  ]

  return () => {
    for (const stop of stops) stop()
    hooks.stop()
    showCount(0, true)
  }
}

function showCount(count: number, certain: boolean): void {
  document.title = count > 0 ? `(${count}) Beckon` : 'Beckon'
  // A browser refuses the badge until the app is installed.
  if (certain) navigator.setAppBadge?.(count).catch(() => {})
}
