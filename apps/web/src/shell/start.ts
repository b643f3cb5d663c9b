import type { Me } from '@beckon/contract'
import { computed, effect, type ReadonlySignal, signal, untracked } from '@preact/signals'
import type { App } from '../app/index.ts'
import { type InboxState, openInbox } from '../features/inbox/index.ts'
import { forgetDevice } from '../features/notifications/index.ts'
import { createQuestionStore, followLink, type QuestionStore } from '../features/question-store/index.ts'

/** Starts all that runs for a signed-in user. The inbox is null while signed out. */
export function startSession(app: App): ReadonlySignal<InboxState | null> {
  const { session } = app
  const inbox = signal<InboxState | null>(null)

  // This does not wait to learn who is signed in, which would cost a first visit one more round trip.
  effect(() => {
    const opened = session.turn.value === null ? null : untracked(() => openInbox(app))
    inbox.value = opened
    return () => opened?.close()
  })
  const user = computed(() => session.me.value?.name)
  effect(() => (user.value ? app.live.connect() : undefined))
  void session.refresh()
  // The relay removes this browser's channel along with the sign-in.
  session.beforeSignOut(forgetDevice)

  // The relay words notifications and the sample question. Only a change is sent, or two devices would fight over it.
  const signedInLanguage = computed(() => session.settings.value && app.language.value)
  signedInLanguage.subscribe((language) => {
    if (language && language !== session.settings.peek()?.language) session.saveSettings({ language }).catch(() => {})
  })
  // A sign-out or another user's sign-in in one tab changes the storage that all of them share.
  addEventListener('storage', () => {
    const me = session.me.value
    if (me && app.storage.small.get<Me>('me')?.id !== me.id) void session.refresh()
  })

  return inbox
}

export function startLink(app: App): QuestionStore {
  const store = createQuestionStore(app)
  const id = store.shown.peek()
  if (id) void followLink(store, id)
  else app.router.go(location.pathname, { replace: true })
  return store
}
