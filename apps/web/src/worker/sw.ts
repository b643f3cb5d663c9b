// The service worker. It serves the app's own files from a cache, so that the app opens at once and offline.
import { addPlugins, createHandlerBoundToURL, type PrecacheEntry, precacheAndRoute } from 'workbox-precaching'
import { registerRoute } from 'workbox-routing'
import { CacheFirst } from 'workbox-strategies'
import { handlePush } from './push.ts'

/** vite-plugin-pwa writes the list of the app's files in place of `__WB_MANIFEST`. */
declare const self: ServiceWorkerGlobalScope & { __WB_MANIFEST: PrecacheEntry[] }

/** Paths that the relay answers itself. OAuth's pages need other headers than the stored page has. */
const notAPage = /^\/(api|authorize|sso|mcp|healthz|metrics|\.well-known)(\/|$)|\.\w+$/

// A proxy may redirect to its own sign-in page, which must not be stored as one of the app's files.
const refuseRedirects = {
  requestWillFetch: async ({ request }: { request: Request }) => new Request(request, { redirect: 'error' }),
}

addPlugins([refuseRedirects])
precacheAndRoute(self.__WB_MANIFEST)
registerRoute(
  ({ request, url }) => request.mode === 'navigate' && !notAPage.test(url.pathname),
  createHandlerBoundToURL('/index.html'),
)
// The large libraries for diagrams, math and highlighting are stored only once they are used.
registerRoute(
  ({ sameOrigin, url }) => sameOrigin && url.pathname.startsWith('/assets/'),
  new CacheFirst({ cacheName: 'beckon-on-demand', matchOptions: { ignoreVary: true }, plugins: [refuseRedirects] }),
)

/** Workbox tidies its own precache. Any cache of ours holds files of an earlier release. */
async function takeOver(): Promise<void> {
  for (const name of await caches.keys()) if (name.startsWith('beckon-')) await caches.delete(name)
  await self.clients.claim()
}

self.addEventListener('install', () => self.skipWaiting())
self.addEventListener('activate', (event) => event.waitUntil(takeOver()))
handlePush(self)
