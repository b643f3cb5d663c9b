export { followLink, followRelay, type Listing } from './follow-relay.ts'
export { createQuestionStore, isUndelivered, type QuestionStore, type Stranded } from './store.ts'
