import type { Channel, PushSubscription as Subscription } from '@beckon/contract'
import type { App } from '../../app/index.ts'

/** What stands between this browser and Web Push, in the order in which a person has to deal with it. */
export type PushObstacle = 'insecure' | 'install' | 'unsupported' | 'denied'

/** An iPad says that it is a Mac, but no Mac has a touch screen. */
export const isIos = (): boolean =>
  /iPhone|iPad|iPod/.test(navigator.userAgent) ||
  (/Macintosh/.test(navigator.userAgent) && navigator.maxTouchPoints > 1)

export function pushObstacle(): PushObstacle | undefined {
  if (!isSecureContext) return 'insecure'
  if ('Notification' in window && 'PushManager' in window && 'serviceWorker' in navigator) {
    return Notification.permission === 'denied' ? 'denied' : undefined
  }
  return isIos() && !matchMedia('(display-mode: standalone)').matches ? 'install' : 'unsupported'
}

/** In a tab on iOS there is no `Notification` at all. */
export const mayNotify = (): boolean =>
  'Notification' in window && 'serviceWorker' in navigator && Notification.permission === 'granted'

/** `subscribe` never settles where the browser cannot reach its push service, as Chrome cannot in mainland China. */
const subscribeDeadlineMs = 15_000

const systems = { iPhone: /iPhone/, Android: /Android/, Windows: /Windows/, Mac: /Macintosh/, Linux: /Linux|CrOS/ }
const browsers = { Edge: /Edg/, Firefox: /Firefox/, Chrome: /Chrom/, Safari: /AppleWebKit/ }

function deviceLabel(): string {
  const first = (table: Record<string, RegExp>): string | undefined =>
    Object.entries(table).find(([, pattern]) => pattern.test(navigator.userAgent))?.[0]
  if (isIos()) return first(systems) === 'iPhone' ? 'iPhone' : 'iPad'
  return [first(browsers), first(systems)].filter(Boolean).join(' · ')
}

/** Gives undefined if the browser's push service refused or did not answer. */
async function subscribe(pushKey: string, { renew }: { renew: boolean }): Promise<Subscription | undefined> {
  async function attempt(): Promise<Subscription> {
    const { pushManager } = await navigator.serviceWorker.ready
    const key = Uint8Array.from(atob(pushKey.replaceAll('-', '+').replaceAll('_', '/')), (char) => char.charCodeAt(0))
    const existing = await pushManager.getSubscription()
    const existingKey = existing?.options.applicationServerKey
    const usable = existing && !renew && (!existingKey || new Uint8Array(existingKey).join() === key.join())
    if (!usable) await existing?.unsubscribe()
    const subscription = usable
      ? existing
      : await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: key })
    const { p256dh = '', auth = '' } = subscription.toJSON().keys ?? {}
    return { endpoint: subscription.endpoint, keys: { p256dh, auth } }
  }
  const deadline = new Promise<undefined>((resolve) => setTimeout(resolve, subscribeDeadlineMs))
  return Promise.race([attempt().catch(() => undefined), deadline])
}

/** Call it straight from a tap, which the permission prompt needs. */
export async function turnOnPush({ api, touch }: App, pushKey: string): Promise<'on' | 'not_allowed' | 'no_service'> {
  if ((await Notification.requestPermission()) !== 'granted') return 'not_allowed'
  const subscription = await subscribe(pushKey, { renew: false })
  if (!subscription) return 'no_service'
  await api.call('POST /channels', {
    body: { kind: 'webpush', subscription, label: deviceLabel(), desktop: !touch.value },
  })
  return 'on'
}

export const ownChannel = (channels: Channel[]): Channel | undefined => channels.findLast(({ current }) => current)

/** A subscription can vanish or change with no word to the relay, and iOS tells the worker nothing either. */
export async function resyncPush({ api }: App): Promise<void> {
  if (!mayNotify()) return
  const { items, pushKey } = await api.call('GET /channels')
  const channel = ownChannel(items)
  if (!channel) return
  const body = await subscribe(pushKey, { renew: channel.dropped || channel.problem?.code === 'push_key_changed' })
  if (body) await api.call('PUT /channels/:id/subscription', { params: { id: channel.id }, body })
}

export async function unsubscribe(): Promise<void> {
  const registration = mayNotify() ? await navigator.serviceWorker.getRegistration() : undefined
  if (!registration) return
  for (const notification of await registration.getNotifications()) notification.close()
  // Not awaited, since it hangs when the push service is out of reach.
  registration.pushManager
    .getSubscription()
    .then((subscription) => subscription?.unsubscribe())
    .catch(() => {})
}
