import { type ReadonlySignal, signal } from '@preact/signals'
import type { App } from '../app/index.ts'

/**
 * Installs the service worker and watches for a new release. Gives whether this page is an old one.
 * An old page reloads when that interrupts nothing: drafts are stored, but a half-filled form is not.
 */
export function keepCurrent(app: App): ReadonlySignal<boolean> {
  const outdated = signal(false)
  const reloadIfOutdated = (): void => {
    if (outdated.peek()) location.reload()
  }
  function found(): void {
    outdated.value = true
    if (navigator.userActivation?.hasBeenActive === false) reloadIfOutdated()
  }
  app.router.place.subscribe(reloadIfOutdated)
  document.addEventListener(
    'visibilitychange',
    () => document.hidden && location.pathname === '/' && reloadIfOutdated(),
  )

  // The development server builds no worker.
  const check =
    'serviceWorker' in navigator && !import.meta.env.DEV ? installWorker(app, found) : () => compareScripts(found)
  let streams = 0
  // A release restarts the relay, and so the stream. A check that fails is repeated by the next one.
  app.live.subscribe((event) => event.type === 'hello' && streams++ > 0 && check().catch(() => {}))
  return outdated
}

function installWorker({ router }: App, found: () => void): () => Promise<unknown> {
  const { serviceWorker } = navigator
  let controlled = serviceWorker.controller !== null
  serviceWorker.addEventListener('controllerchange', () => {
    if (controlled) found()
    controlled = true
  })
  serviceWorker.addEventListener('message', ({ data }) => {
    if (data?.type === 'navigate' && new URL(data.url, location.href).origin === location.origin) router.go(data.url)
  })

  const register = (): Promise<ServiceWorkerRegistration> => serviceWorker.register('/sw.js')
  // A browser refuses a worker in some private windows, and behind a certificate warning. The app runs without.
  register().catch(() => {})
  return async () => (await register()).update()
}

/** Plain HTTP has no worker, so the page's script is compared with the one that the relay names now. */
async function compareScripts(found: () => void): Promise<void> {
  const response = await fetch('/')
  const script = document.querySelector('script[src]')?.getAttribute('src')
  if (response.ok && script && !(await response.text()).includes(script)) found()
}
