/** `list` is the path of a list of the app's files, without the large libraries, which are stored only once used. */
export type BuiltApp = { revision: string; list: string }

/** Paths that the relay answers itself. */
const notAPage = /^\/(api|mcp|healthz|metrics|\.well-known)(\/|$)|\.\w+$/

/**
 * Serves the app from a cache, so that it opens at once and offline. The cache holds only the app's own files.
 * Installing stores just what the first page needs, all of which the browser has already downloaded.
 */
export function serveOffline(worker: ServiceWorkerGlobalScope, { revision, list }: BuiltApp): void {
  const name = `beckon-${revision}`
  const isAsset = (url: URL): boolean => url.origin === location.origin && /^\/(assets\/|icon\.svg$)/.test(url.pathname)

  async function cached(path: string): Promise<Response> {
    const cache = await caches.open(name)
    const held = await cache.match(path, { ignoreVary: true })
    if (held) return held
    const response = await fetch(path)
    // A full disk must not cost the page its file.
    if (response.ok && !response.redirected) await cache.put(path, response.clone()).catch(() => {})
    return response
  }

  async function install(): Promise<void> {
    const page = await fetch('/', { cache: 'no-cache', redirect: 'error' })
    if (!page.ok) throw new Error(`The app's page could not be fetched: HTTP ${page.status}`)
    const cache = await caches.open(name)
    await cache.addAll(['/icon.svg', ...new Set((await page.clone().text()).match(/\/assets\/[^"]+/g))])
    await cache.put('/', page)
    await worker.skipWaiting()
  }

  async function activate(): Promise<void> {
    for (const other of await caches.keys())
      if (other.startsWith('beckon-') && other !== name) await caches.delete(other)
    await worker.clients.claim()
  }

  async function keep(urls: string[]): Promise<void> {
    // One at a time, so that the page's own requests do not queue behind these.
    for (const url of urls.map((path) => new URL(path, location.href)).filter(isAsset)) {
      await cached(url.pathname)
        .then((response) => response.blob())
        .catch(() => {})
    }
  }

  async function keepAll(): Promise<void> {
    await keep(await (await cached(list)).json())
  }

  worker.addEventListener('install', (event) => event.waitUntil(install()))
  worker.addEventListener('activate', (event) => event.waitUntil(activate()))
  worker.addEventListener('message', (event) => {
    if (event.data?.type === 'keep') event.waitUntil(keep(event.data.urls))
    if (event.data?.type === 'keep-all') event.waitUntil(keepAll().catch(() => {}))
  })
  worker.addEventListener('fetch', (event) => {
    const url = new URL(event.request.url)
    if (event.request.method !== 'GET') return
    if (isAsset(url)) event.respondWith(cached(url.pathname))
    else if (event.request.mode === 'navigate' && !notAPage.test(url.pathname)) event.respondWith(cached('/'))
  })
}
