import type { Question, Report } from '@beckon/contract'
import { computed, effect, type ReadonlySignal, untracked } from '@preact/signals'
import type { App, Phase } from '../../app/index.ts'
import { startNotifications } from '../notifications/index.ts'
import { createQuestionStore, followRelay, type Listing, type QuestionStore } from '../question-store/index.ts'
import { createReportStore, type ReportStore } from '../reports/index.ts'

export type InboxState = {
  store: QuestionStore
  reports: ReportStore
  listing: ReadonlySignal<Listing>
  groups: ReadonlySignal<Groups>
  /** Where each row of the list leads, from the top. */
  rows: ReadonlySignal<string[]>
  /** The questions and reports that wait for this user. */
  waiting: ReadonlySignal<(Question | Report)[]>
  /** How many those are. A push counts the same. */
  count: ReadonlySignal<number>
  close(): void
}

/** Runs from sign-in to sign-out, whichever screen is shown. */
export function openInbox(app: App): InboxState {
  const store = createQuestionStore(app)
  const { listing: questions, stop } = followRelay(app, store)
  const reports = createReportStore(app)
  // The inbox is not known to be empty until both lists have come.
  const listing = computed(() =>
    questions.value === 'current' && !reports.waiting.value ? 'loading' : questions.value,
  )
  const groups = computed(() => group(store.cache.open.value, reports.waiting.value ?? [], app.drafts.phases.value))
  const rows = computed(() => [
    ...groupOrder.flatMap((name) => groups.value[name].map(pathOf)),
    ...store.undelivered.value.map(({ id }) => `/q/${id}`),
  ])
  const waiting = computed(() => {
    const { waiting, stuck, finished, idle } = groups.value
    return [...waiting, ...stuck, ...finished, ...idle]
  })
  const count = computed(() => waiting.value.length)
  const stopAnnouncing = announceQuestions(app, { open: store.cache.open, reports, listing, count })
  return {
    store,
    reports,
    listing,
    groups,
    rows,
    waiting,
    count,
    close() {
      stopAnnouncing()
      stop()
      store.stop()
      reports.stop()
    },
  }
}

export const groupOrder = ['waiting', 'stuck', 'finished', 'idle', 'queued', 'withOthers'] as const

export const pathOf = (row: Question | Report): string => `/${'start' in row ? 'r' : 'q'}/${row.id}`

/** Open questions and waiting reports, each group with the longest wait first. */
type Groups = {
  waiting: Question[]
  /** Errors, deaths, prompts at the terminal, and machines that are offline. */
  stuck: Report[]
  finished: Report[]
  /** For this user, but the agent has stopped waiting. */
  idle: Question[]
  /** Answered here, and on the way to the relay. */
  queued: Question[]
  /** Sent or handed to other people. */
  withOthers: Question[]
}

function group(open: Question[], reports: Report[], phases: ReadonlyMap<string, Phase>): Groups {
  const stuck = reports.filter(({ kind }) => kind !== 'turn_ended')
  const finished = reports.filter(({ kind }) => kind === 'turn_ended')
  const groups: Groups = { waiting: [], stuck, finished, idle: [], queued: [], withOthers: [] }
  for (const question of [...open].sort((a, b) => a.createdAt - b.createdAt || (a.id < b.id ? -1 : 1))) {
    const phase = phases.get(question.id)
    if (phase === 'queued' || phase === 'unconfirmed') groups.queued.push(question)
    else if (!question.forMe) groups.withOthers.push(question)
    else groups[question.agent.state === 'gone' && !question.agent.offline ? 'idle' : 'waiting'].push(question)
  }
  return groups
}

type Sources = Pick<InboxState, 'reports' | 'listing' | 'count'> & { open: ReadonlySignal<Question[]> }

/** The count in the title and on the app's icon, and the sound, buzz and notification of a new question. */
function announceQuestions(app: App, { open, reports, listing, count }: Sources): () => void {
  const hooks = startNotifications(app)
  let known: Set<string> | undefined

  const stops = [
    effect(() => showCount(count.value, listing.value !== 'loading')),
    effect(() => {
      if (listing.value !== 'current') return
      const mine = open.value.filter((question) => question.forMe)
      untracked(() => {
        const arrived = mine.filter(({ id }) => known && !known.has(id))
        known = new Set(mine.map(({ id }) => id))
        for (const question of arrived) hooks.arrived(question)
      })
      hooks.openChanged([...open.value, ...(reports.waiting.value ?? [])].map(({ id }) => id))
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
