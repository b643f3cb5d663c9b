export { type CourierOptions, startCourier } from './courier.ts'
export { OutgoingNotice } from './outgoing-notice.tsx'
