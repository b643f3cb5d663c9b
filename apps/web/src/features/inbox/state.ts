import { computed, type ReadonlySignal } from '@preact/signals'
import type { App } from '../../app/index.ts'
import {
  createQuestionStore,
  followRelay,
  type Groups,
  groupQuestions,
  type Listing,
  type QuestionStore,
} from '../question-store/index.ts'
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
