import { computed, effect, type ReadonlySignal, signal, untracked } from '@preact/signals'
import { type InboxState, openInbox } from '../features/inbox/index.ts'
import { forgetDevice } from '../features/notifications/index.ts'
import { createQuestionStore, followLink, type QuestionStore } from '../features/question-store/index.ts'
import '../ui/index.css'
import { render } from 'preact'
import { type App, AppContext, createApp, type Startup } from '../app/index.ts'
import { readGrant } from '../app/read-ahead.ts'
import { guardDecisions } from '../ui/index.ts'
import { keepCurrent } from './keep-current.ts'
import { LinkRoot, Root } from './root.tsx'

export function showApp(startup: Startup): void {
  const app = createApp(startup)
  // A page holds either a sign-in or one answer link, never both, so going from one to the other loads it afresh.
  app.router.address.subscribe(() => readGrant() !== startup.grant && location.reload())
  followKeyboard()
  guardDecisions()

  const outdated = keepCurrent(app)
  const root = document.getElementById('root') ?? document.body
  render(
    <AppContext value={app}>
      {startup.grant === null ? (
        <Root inbox={startSession(app)} outdated={outdated} />
      ) : (
        <LinkRoot store={startLink(app)} />
      )}
    </AppContext>,
    root,
  )
}

/** Starts all that runs for a signed-in user. The inbox is null while signed out. */
function startSession(app: App): ReadonlySignal<InboxState | null> {
  const { session } = app
  const inbox = signal<InboxState | null>(null)

  // This does not wait to learn who is signed in, which would cost a first visit one more round trip.
  effect(() => {
    const opened = session.generation.value === null ? null : untracked(() => openInbox(app))
    inbox.value = opened
    return () => opened?.close()
  })
  const user = computed(() => session.me.value?.id)
  effect(() => (user.value ? app.live.connect() : undefined))
  void session.refresh()
  // The relay removes this browser's channel along with the sign-in.
  session.beforeSignOut(forgetDevice)

  // Notifications are in the language of the user's first device, until they choose another. Loading the app changes none.
  const saveLanguage = (): void => void session.saveSettings({ language: app.language.peek() }).catch(() => {})
  computed(() => session.settings.value?.languageChosen === false).subscribe((unset) => unset && saveLanguage())
  let choice = app.languageChoice.peek()
  app.languageChoice.subscribe((next) => {
    if (next !== choice && session.settings.peek()) saveLanguage()
    choice = next
  })
  app.storage.small.watch('me', session.changedElsewhere)

  return inbox
}

function startLink(app: App): QuestionStore {
  const store = createQuestionStore(app)
  const id = store.shown.peek()
  if (id) void followLink(store, id)
  else app.router.go(location.pathname, { replace: true })
  return store
}

/** On iOS the keyboard covers the page and shrinks only the visual viewport, so the layout is told its size. */
function followKeyboard(): void {
  const viewport = window.visualViewport
  if (!viewport) return
  const follow = (): void => {
    const covered = innerHeight - viewport.height
    // Pinch zoom shrinks it too, and must leave the layout alone.
    const keyboard = viewport.scale < 1.01 && covered > 1
    const sizes = {
      '--viewport-height': viewport.height,
      '--viewport-top': viewport.offsetTop,
      '--keyboard-height': covered - viewport.offsetTop,
    }
    for (const [name, pixels] of Object.entries(sizes))
      document.documentElement.style.setProperty(name, keyboard ? `${pixels}px` : null)
  }
  viewport.addEventListener('resize', follow)
  viewport.addEventListener('scroll', follow)
}
