export { type OutboxOptions, startOutbox } from './outbox.ts'
export { OutgoingNotice } from './outgoing-notice.tsx'
