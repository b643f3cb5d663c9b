import { computed, type ReadonlySignal, signal } from '@preact/signals'
import type { App } from '../app/index.ts'

const retryMs = 5000

/**
 * Installs the service worker, watches for a new release and reloads into it. Gives whether one is ready.
 *
 * The page reloads only once it knows that a reload brings another version, so it cannot loop. It waits for a moment
 * that interrupts nothing, unless the relay refuses this version. It never reloads while a draft is only in memory.
 */
export function keepCurrent({ api, router, session, live, drafts, tooOld }: App): ReadonlySignal<boolean> {
  const outdated = signal(false)
  // Plain HTTP has no service workers, and the development server builds none.
  const workers = 'serviceWorker' in navigator && !import.meta.env.DEV ? navigator.serviceWorker : undefined

  function reloadIfOutdated(): void {
    if (outdated.peek() && drafts.allStored()) location.reload()
  }

  function found(): void {
    outdated.value = true
    if (tooOld.peek() || navigator.userActivation?.hasBeenActive === false) reloadIfOutdated()
  }

  /** Someone who only follows an answer link gets no worker, but may have one already. */
  const registration = async (): Promise<ServiceWorkerRegistration | undefined> =>
    api.byLink ? workers?.getRegistration() : workers?.register('/sw.js')

  async function check(): Promise<void> {
    const updateWorker = async () => (await registration())?.update()
    const comparePage = async () => (await reloadChangesScript(Boolean(workers?.controller))) && found()
    // A check that fails is made up for by the next.
    await Promise.allSettled([updateWorker(), comparePage()])
  }

  if (workers) listenToWorker(workers, router, found)
  // A browser refuses a worker in some private windows, and behind a certificate warning. The app runs without.
  const install = (): void => void registration().catch(() => {})
  // Installing downloads every screen, so it waits for the first one, which is drawn once the user is known.
  computed(() => session.me.value !== undefined).subscribe(
    (known) => known && requestAnimationFrame(() => setTimeout(install)),
  )

  // A release restarts the relay, and so the stream.
  let streams = 0
  live.subscribe((event) => event.type === 'hello' && streams++ > 0 && check())
  tooOld.subscribe((refused) => {
    if (!refused) return
    const update = () => (outdated.peek() ? reloadIfOutdated() : check())
    setInterval(update, retryMs)
    // The outbox first puts the refused draft back in the queue.
    setTimeout(update)
  })

  router.address.subscribe(reloadIfOutdated)
  document.addEventListener('visibilitychange', () => {
    if (document.hidden && location.pathname === '/') reloadIfOutdated()
  })
  return outdated
}

function listenToWorker(workers: ServiceWorkerContainer, router: App['router'], onReplaced: () => void): void {
  let controlled = workers.controller !== null
  workers.addEventListener('controllerchange', () => {
    if (controlled) onReplaced()
    controlled = true
  })
  workers.addEventListener('message', ({ data }) => {
    if (data?.type === 'navigate' && new URL(data.url, location.href).origin === location.origin) router.go(data.url)
  })
}

/** Reads the page that a reload would get: the worker's stored copy, which it serves at `/`, or else the relay's. */
async function reloadChangesScript(hasWorker: boolean): Promise<boolean> {
  const response = await fetch(hasWorker ? '/' : location.pathname)
  const script = document.querySelector('script[src]')?.getAttribute('src')
  return response.ok && typeof script === 'string' && !(await response.text()).includes(script)
}
