import { type ReadonlySignal, type Signal, signal } from '@preact/signals'
import { type Api, createApi } from './api.ts'
import { type Appearance, createAppearance } from './appearance.ts'
import { type Chime, createChime } from './chime.ts'
import { type Clock, createClock } from './clock.ts'
import { createLive, type Live } from './live.ts'
import { createOverlays, type Overlays } from './overlays.ts'
import { createRouter, type Router } from './router.ts'
import { createSession, type Session } from './session.ts'
import { createStorage, type Storage } from './storage.ts'

/** All that the app's features share. There is one per page, made in `main.tsx`. */
export type App = Appearance &
  Overlays & {
    api: Api
    router: Router
    session: Session
    live: Live
    storage: Storage
    clock: Clock
    chime: Chime
    /** Whether the latest request got through to the relay. */
    reachable: ReadonlySignal<boolean>
    /** Which answer the user last worked on in this page, and when. */
    lastEdit: Signal<{ questionId: string; at: number } | null>
  }

export function createApp({ grant }: { grant: string | null }): App {
  const storage = createStorage()
  const reachable = signal(true)
  const api = createApi({
    grant,
    onReachable(reached) {
      reachable.value = reached
    },
    onSignedOut: () => session.lost(),
  })
  const session = createSession({ api, storage })
  const clock = createClock()
  const live = createLive()
  live.subscribe((event) => {
    if (event.type === 'hello' || event.type === 'ping') clock.setTo(event.now)
    if (event.type === 'resync' || event.type === 'settings') void session.refresh()
  })
  return {
    ...createAppearance(storage.small),
    ...createOverlays(),
    api,
    router: createRouter(),
    session,
    live,
    storage,
    clock,
    chime: createChime(),
    reachable,
    lastEdit: signal(null),
  }
}
