import type { App } from '../../app/index.ts'
import { lazy, lazyPage } from '../../ui/index.ts'
import type { NotificationHooks } from './background.ts'

export type { NotificationHooks }

export const NotificationsPage = lazyPage(async () => (await import('./notifications-page.tsx')).NotificationsPage)
export const PushSwitch = lazy(async () => (await import('./this-device.tsx')).PushSwitch)
export const TeamChannels = lazy(async () => (await import('./channels.tsx')).TeamChannels)
export const Deliveries = lazy(async () => (await import('./deliveries.tsx')).Deliveries)
export const NotificationNotices = lazy(async () => (await import('./notification-notices.tsx')).NotificationNotices, {
  optional: true,
})

/** Runs once for each sign-in, after the first screen is shown. */
export async function startNotifications(app: App): Promise<NotificationHooks> {
  return (await import('./background.ts')).runInBackground(app)
}

/** Runs at sign-out. The relay removes the channel along with the sign-in. */
export async function forgetDevice(_app: App): Promise<void> {
  await import('./subscription.ts').then(({ unsubscribe }) => unsubscribe()).catch(() => {})
}
