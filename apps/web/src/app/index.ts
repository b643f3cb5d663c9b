export { type Api, ApiError, failedWith } from './api.ts'
export { type App, createApp, loadPasskey, type Opening } from './app.ts'
export { AppContext, useApp, useErrorText, useMe, useStrings } from './context.ts'
export { notePrefix, passPrefix } from './drafts/drafts.ts'
export {
  canSend,
  type Destination,
  type Draft,
  type DraftImage,
  isBlank,
  isWorthKeeping,
  type Outgoing,
  type Phase,
  phaseOf,
} from './drafts/machine.ts'
export { errorText } from './error-text.ts'
export { isComposing, isSendKey } from './keys.ts'
export { oneAtATime } from './one-at-a-time.ts'
export { randomId } from './random-id.ts'
export { questionIdIn } from './read-ahead.ts'
export { defineStrings, type Language } from './strings.ts'
export { dateTimeText, relativeText, spanText } from './time-text.ts'
export { type Action, useAction } from './use-action.ts'
export { useAttachmentUrl } from './use-attachment-url.ts'
export { useKeptEdits } from './use-kept-edits.ts'
export { type Resource, useResource } from './use-resource.ts'
export { useConfirmSignOut } from './use-sign-out.ts'
export { useSteady } from './use-steady.ts'
export { watchPane } from './watch-pane.ts'
