import type { Question } from '@beckon/contract'
import { computed, type ReadonlySignal } from '@preact/signals'
import type { App, Phase } from '../../app/index.ts'
import { createQuestionStore, followRelay, type Listing, type QuestionStore } from '../question-store/index.ts'
import { drawAttention } from './attention.ts'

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
  const stopAttention = drawAttention(app, { open: store.cache.open, listing, count })
  return {
    store,
    listing,
    groups,
    count,
    close() {
      stopAttention()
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
