import type { Me } from '@beckon/contract'
import { computed, type ReadonlySignal, type Signal, signal } from '@preact/signals'
import { createContext } from 'preact'
import { useContext, useRef } from 'preact/hooks'
import { type Api, createApi } from './api.ts'
import { type Appearance, createAppearance } from './appearance.ts'
import { type Chime, createChime } from './chime.ts'
import { createDrafts, type Drafts } from './drafts/drafts.ts'
import { errorText } from './error-text.ts'
import { createLive, type Live } from './live.ts'
import { createOverlays, type Overlays } from './overlays.ts'
import type { ReadAhead } from './read-ahead.ts'
import { createRouter, type Router } from './router.ts'
import { createSession, type Session } from './session.ts'
import { createStorage, type Storage } from './storage.ts'
import { defineStrings, type Strings } from './strings.ts'
import { type Clock, createClock } from './time.ts'

/** All that the app's features share. There is one per page, made in `show-app.tsx`. */
export type App = Appearance &
  Overlays & {
    api: Api
    router: Router
    session: Session
    live: Live
    storage: Storage
    drafts: Drafts
    clock: Clock
    chime: Chime
    /** Whether the latest request got through to the relay. */
    reachable: ReadonlySignal<boolean>
    /** Whether the relay has refused this version of the app. */
    tooOld: ReadonlySignal<boolean>
    /** Which answer the user last worked on in this page, and when. */
    lastEdit: Signal<{ questionId: string; at: number } | null>
  }

const strings = defineStrings({
  en: { notKept: 'This browser could not save your draft. Send it before you leave the page.' },
  'zh-CN': { notKept: '浏览器无法保存草稿。请在离开页面前发送。' },
})

export const loadPasskey = () => import('./passkey.ts')

export type Startup = { grant: string | null; ahead?: ReadAhead }

export function createApp(startup: Startup): App {
  const storage = createStorage()
  const reachable = signal(true)
  const tooOld = signal(false)
  const api: Api = createApi({
    ...startup,
    onReachable(reached) {
      reachable.value = reached
      if (reached) live.heard()
    },
    signInCount: () => session.signInCount(),
    onSignedOut: () => session.lost(),
    onTooOld() {
      tooOld.value = true
    },
    confirm: async (purpose) => (await loadPasskey()).confirmWithPasskey(api, purpose),
  })
  const appearance = createAppearance(storage.small)
  const overlays = createOverlays()
  const router = createRouter()
  const drafts = createDrafts(storage, () =>
    overlays.toast(strings[appearance.language.peek()].notKept, { tone: 'danger' }),
  )
  // A page that was frozen, or in the back-forward cache, has missed the storage events.
  for (const type of ['storage', 'focus', 'pageshow']) addEventListener(type, drafts.refresh)
  const session = createSession({ api, storage, onCleared: drafts.reset })
  // Above the next screen, or for the next user, a confirmation would seem to be about something else.
  const screen = computed(() => `${session.generation.value} ${router.address.value.path}`)
  screen.subscribe(() => overlays.shownConfirmation.peek()?.settle(false))
  const clock = createClock()
  const live = createLive(() => {
    reachable.value = false
  })
  live.subscribe((event) => {
    if (event.type === 'hello' || event.type === 'ping') clock.setTo(event.now)
    if (event.type === 'resync' || event.type === 'settings') void session.refresh()
  })
  return {
    ...appearance,
    ...overlays,
    api,
    router,
    session,
    live,
    storage,
    drafts,
    clock,
    chime: createChime(),
    reachable,
    tooOld,
    lastEdit: signal(null),
  }
}

export const AppContext = createContext<App | null>(null)

export function useApp(): App {
  const app = useContext(AppContext)
  if (!app) throw new Error('This component must be rendered inside AppContext.')
  return app
}

/** The signed-in user. During a sign-out it stays the last one, until the screen is taken down. */
export function useMe(): Me {
  const last = useRef<Me | null>(null)
  last.current = useApp().session.me.value ?? last.current
  if (!last.current) throw new Error('This component needs a signed-in user.')
  return last.current
}

export function useStrings<Table>(strings: Strings<Table>): Table {
  return strings[useApp().language.value]
}

/** Gives a function that words any failure in the user's language. */
export function useErrorText(): (error: unknown) => string {
  const language = useApp().language.value
  return (error) => errorText(error, language)
}
