import { type BuiltApp, serveOffline } from './offline.ts'
import { handlePush } from './push.ts'

declare const self: ServiceWorkerGlobalScope
declare const BUILT_APP: BuiltApp

serveOffline(self, BUILT_APP)
handlePush(self)
