export { followLink, followRelay, type Listing } from './follow-relay.ts'
export { OutgoingNotice } from './outgoing-notice.tsx'
export { createQuestionStore, isUndelivered, type QuestionStore, type Undelivered } from './store.ts'
