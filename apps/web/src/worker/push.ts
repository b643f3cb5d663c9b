// Web Push in the service worker: showing a notification, answering from it, and clearing it when it is stale.

import type { Question, Reply, RouteKey, WebNotification } from '@beckon/contract'
import { locate } from '@beckon/contract/locate'
import { protocol, protocolHeader } from '@beckon/contract/protocol'
import { createStore, update } from 'idb-keyval'

/** At most this many notifications are checked after a push, since the browser gives the worker little time. */
const maxTidied = 10

export function handlePush(worker: ServiceWorkerGlobalScope): void {
  const tray = createTray(worker.registration)
  worker.addEventListener('push', (event) => event.waitUntil(receive(worker, tray, event.data)))
  worker.addEventListener('notificationclick', (event) => event.waitUntil(handleClick(worker, tray, event)))
  worker.addEventListener('pushsubscriptionchange', (event) => event.waitUntil(resubscribe(worker)))
  // A page with no subscription has its own notifications shown here, so that they look and act like pushed ones.
  worker.addEventListener('message', (event) => {
    if (event.data?.type === 'notify') event.waitUntil(show(worker, tray, event.data.notification))
    if (event.data?.type === 'tidy') event.waitUntil(tidy(tray, event.data.openIds).catch(() => {}))
  })
}

type Call = { id?: string; body?: object; timeoutMs?: number }

/** The relay may refuse an old worker. The next page to open replaces it, and renews its subscription. */
function callRelay(key: RouteKey, { id = '', body, timeoutMs = 15_000 }: Call = {}): Promise<Response> {
  const { method, path } = locate(key, { params: { id } })
  const headers = { [protocolHeader]: String(protocol), ...(body && { 'content-type': 'application/json' }) }
  return fetch(path, { method, headers, body: JSON.stringify(body), signal: AbortSignal.timeout(timeoutMs) })
}

/** Every push shows something, even with the app in front, because WebKit ends a subscription after three silent ones. */
async function receive(worker: ServiceWorkerGlobalScope, tray: Tray, data: PushMessageData | null): Promise<void> {
  try {
    const { notification, app_badge }: { notification: WebNotification; app_badge?: number } = JSON.parse(
      data?.text() ?? '',
    )
    await show(worker, tray, notification)
    // A rejection would count as a silent push too.
    await Promise.allSettled([
      app_badge !== undefined && worker.navigator.setAppBadge?.(app_badge),
      // The relay cannot send a push only to clear a notification, so every push also clears the stale ones.
      tidy(tray, [notification.tag], maxTidied),
    ])
  } catch {
    await tray.show('Beckon')
  }
}

/** A push can arrive before a page hears of its question, so one that is not known to be open is looked up first. */
async function tidy(tray: Tray, openIds: string[], most?: number): Promise<void> {
  const others = (await tray.list()).filter(({ tag }) => !openIds.includes(tag))
  await Promise.all(
    others.slice(0, most).map(async (notification) => {
      if (await isStale(dataOf(notification))) notification.close()
    }),
  )
}

async function isStale({ questionId, path = '' }: ShownData): Promise<boolean> {
  const id = questionId ?? /^\/r\/(.+)/.exec(path)?.[1]
  if (!id) return false
  const response = await callRelay(questionId ? 'GET /questions/:id' : 'GET /reports/:id', { id, timeoutMs: 5_000 })
  if (!response.ok) return response.status === 404
  const read: Question | Reply<'GET /reports/:id'> = await response.json()
  return 'waits' in read ? !read.waits : read.state !== 'open' || !read.forMe
}

/** Firefox names neither the old subscription nor the new one, so the relay is asked which channel is this browser's. */
async function resubscribe(worker: ServiceWorkerGlobalScope): Promise<void> {
  const response = await callRelay('GET /channels')
  if (!response.ok) return
  const { items, pushKey }: Reply<'GET /channels'> = await response.json()
  const id = items.findLast(({ current }) => current)?.id
  if (!id) return
  const subscription = await worker.registration.pushManager.subscribe({
    userVisibleOnly: true,
    applicationServerKey: pushKey,
  })
  await callRelay('PUT /channels/:id/subscription', { id, body: subscription })
}

/** The notifications on screen. Chromium forgets one that is being shown while they are listed, so listing waits. */
type Tray = {
  show(title: string, options?: NotificationOptions): Promise<void>
  list(): Promise<Notification[]>
}

function createTray(registration: ServiceWorkerRegistration): Tray {
  const showing = new Set<Promise<void>>()
  return {
    show(title, options) {
      const shown: Promise<void> = registration.showNotification(title, options).finally(() => showing.delete(shown))
      showing.add(shown)
      return shown
    },
    async list() {
      while (showing.size > 0) await Promise.allSettled(showing)
      return registration.getNotifications()
    },
  }
}

type Action = { action: string; title: string; type?: 'text' }

/** What a shown notification carries to its click. `path` is on this origin, whatever the relay's public URL is. */
type ShownData = Partial<WebNotification['data']> & { path?: string }

const replyAction = 'reply'

const dataOf = (notification: Notification): ShownData => notification.data ?? {}

async function show(worker: ServiceWorkerGlobalScope, tray: Tray, notification: WebNotification): Promise<void> {
  const { title, body, navigate, lang, tag, icon, data } = notification
  const windows = await worker.clients.matchAll({ type: 'window' })
  const silent = notification.silent || windows.some(({ focused }) => focused)
  const shown: ShownData = { ...data, path: new URL(navigate).pathname }
  const options = {
    body,
    lang,
    tag,
    silent,
    icon: icon ? new URL(icon).pathname : '/icon-192.png',
    badge: '/badge-96.png',
    // A reminder replaces the first notification, and must still be heard.
    renotify: !silent,
    actions: actionsFor(data.answer),
    data: shown,
  }
  return tray.show(title, options)
}

/** Showing only some options would bias the answer, so either all of them get a button or none does. */
function actionsFor(answer: WebNotification['data']['answer']): Action[] {
  const room = 'maxActions' in Notification ? Number(Notification.maxActions) : 0
  if (!answer) return []
  const buttons = answer.buttons.length <= room ? answer.buttons : []
  const actions: Action[] = buttons.map((title, index) => ({ action: String(index), title }))
  return actions.length < room ? [...actions, { action: replyAction, title: answer.reply, type: 'text' }] : actions
}

type Answer = { choices?: number[]; text?: string }

async function handleClick(worker: ServiceWorkerGlobalScope, tray: Tray, event: NotificationEvent): Promise<void> {
  const { notification } = event
  const { questionId, path = '/', answer: offer } = dataOf(notification)
  const answer = answerOf(event)
  notification.close()
  if (!answer || !questionId || !offer) return open(worker, path)
  if (await post(questionId, answer)) return

  // The inbox shows what was typed, from the app's private store, until the person dismisses it.
  const { text } = answer
  const keep = (replies: object[] = []): object[] => [...replies, { questionId, text }]
  if (text) await update('unsentReplies', keep, createStore('beckon', 'private')).catch(() => {})
  const data: ShownData = { path: text ? '/' : path }
  const body = text ? `${offer.failed}\n${text}` : offer.failed
  await tray.show(notification.title, { body, icon: notification.icon, data })
}

/** Where the system has no reply box, the reply button comes with no text, and opens the question. */
function answerOf(event: NotificationEvent): Answer | undefined {
  if (event.action !== replyAction) return event.action ? { choices: [Number(event.action)] } : undefined
  const text = 'reply' in event && typeof event.reply === 'string' ? event.reply : ''
  return text.trim() ? { text } : undefined
}

/** The worker posts the answer itself, since on some phones a button cannot open a closed app. */
async function post(id: string, answer: Answer): Promise<boolean> {
  const response = await callRelay('POST /questions/:id/answer', { id, body: answer }).catch(() => undefined)
  return response?.ok ?? false
}

async function open(worker: ServiceWorkerGlobalScope, url: string): Promise<void> {
  // A page that was opened by an answer link can show only its own question.
  const client = (await worker.clients.matchAll({ type: 'window' })).find((each) => !each.url.includes('#link='))
  if (!client) return void (await worker.clients.openWindow(url))
  client.postMessage({ type: 'navigate', url })
  await client.focus().catch(() => worker.clients.openWindow(url))
}
