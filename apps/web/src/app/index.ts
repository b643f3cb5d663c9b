export { type Api, ApiError, failedWith, retryOnConflict } from './api.ts'
export {
  type App,
  AppContext,
  createApp,
  loadPasskey,
  type Startup,
  useApp,
  useErrorText,
  useMe,
  useStrings,
} from './app.ts'
export { notePrefix, passPrefix, randomId } from './drafts/drafts.ts'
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
export { isInstalledOnIos } from './installed.ts'
export { isComposing, isSendKey } from './keys.ts'
export { oneAtATime } from './one-at-a-time.ts'
export { questionIdIn } from './read-ahead.ts'
export { isLoopback } from './router.ts'
export { defineStrings, type Language } from './strings.ts'
export { dateTimeText, relativeText, spanText } from './time.ts'
export { useKeptEdits } from './use-kept-edits.ts'
export { type Action, type Resource, useAction, useAttachmentUrl, useResource } from './use-relay.ts'
export { useConfirmSignOut } from './use-sign-out.ts'
export { useSteady } from './use-steady.ts'
export { bringIntoSight, watchPane } from './watch-pane.ts'
