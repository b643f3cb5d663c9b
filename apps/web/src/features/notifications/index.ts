import { lazy, lazyPage } from '../../ui/index.ts'

export { startNotifications } from './background.ts'
export { unsubscribe as forgetDevice } from './subscription.ts'

export const NotificationsPage = lazyPage(async () => (await import('./notifications-page.tsx')).NotificationsPage)
export const PushSwitch = lazy(async () => (await import('./this-device.tsx')).PushSwitch)
export const TeamChannels = lazy(async () => (await import('./channels.tsx')).TeamChannels)
export const Deliveries = lazy(async () => (await import('./deliveries.tsx')).Deliveries)
export const NotificationNotices = lazy(async () => (await import('./notification-notices.tsx')).NotificationNotices, {
  optional: true,
})
export const RemoteOffer = lazy(async () => (await import('./remote-offer.tsx')).RemoteOffer, { optional: true })
