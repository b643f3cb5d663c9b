import type { Question } from '@beckon/contract'
import { effect, type ReadonlySignal, untracked } from '@preact/signals'
import type { App } from '../../app/index.ts'
import { startNotifications } from '../notifications/index.ts'
import type { Listing } from '../question-store/index.ts'

type Sources = { open: ReadonlySignal<Question[]>; listing: ReadonlySignal<Listing>; count: ReadonlySignal<number> }

/** Twenty agents that ask at once make one sound. */
const quietMs = 2000

/** The count in the title and on the app's icon, and the sound, buzz and notification of a new question. */
export function drawAttention(app: App, { open, listing, count }: Sources): () => void {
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
