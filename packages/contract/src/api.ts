import * as z from 'zod'
import { accountRoutes } from './accounts.ts'
import { adminRoutes } from './admin.ts'
import { attachmentRoutes } from './attachments.ts'
import { changesRoutes } from './changes.ts'
import { eventRoutes } from './events.ts'
import { historyRoutes } from './history.ts'
import { launchRoutes } from './launches.ts'
import { notificationRoutes } from './notifications.ts'
import { oidcRoutes } from './oidc.ts'
import { passkeyRoutes } from './passkeys.ts'
import { questionRoutes } from './questions.ts'
import { reportRoutes } from './reports.ts'
import type { Routes } from './route.ts'
import { runRoutes } from './runs.ts'
import { settingsRoutes } from './settings.ts'
import { steeringRoutes } from './steering.ts'
import { teamRoutes } from './teams.ts'
import { deviceFlowRoutes, oauthRoutes, tokenRoutes } from './tokens.ts'

const relayInfoRoutes = {
  'GET /relay': {
    summary: "Read the relay's version and public URL",
    who: ['anyone'],
    reply: z.object({
      name: z.literal('beckon'),
      version: z.string(),
      publicUrl: z.string().nullable(),
      protocol: z.number().int().describe("The version of the routes between Beckon's own programs"),
      features: z.array(z.string()).describe('The parts of the API that the first release lacks'),
    }),
  },
  'GET /openapi.json': { summary: 'This document', who: ['anyone'], produces: 'application/json' },
} as const satisfies Routes

/** Every route under `/api/v1`. The relay's validation, its OpenAPI document and the clients' types come from here. */
export const api = {
  ...questionRoutes,
  ...attachmentRoutes,
  ...runRoutes,
  ...steeringRoutes,
  ...reportRoutes,
  ...changesRoutes,
  ...launchRoutes,
  ...historyRoutes,
  ...eventRoutes,
  ...settingsRoutes,
  ...notificationRoutes,
  ...accountRoutes,
  ...oidcRoutes,
  ...passkeyRoutes,
  ...tokenRoutes,
  ...deviceFlowRoutes,
  ...oauthRoutes,
  ...teamRoutes,
  ...adminRoutes,
  ...relayInfoRoutes,
}

export type Api = typeof api
export type RouteKey = keyof Api

type ParamNames<Path extends string> = Path extends `${string}:${infer Rest}`
  ? Rest extends `${infer Name}/${infer Tail}`
    ? Name | ParamNames<Tail>
    : Rest
  : never

export type Params<Key extends RouteKey> = Record<ParamNames<Key>, string>

export type Reply<Key extends RouteKey> = Api[Key] extends { reply: infer Schema } ? z.output<Schema> : undefined

/** What a client passes to call a route. */
export type RouteInput<Key extends RouteKey> = ([ParamNames<Key>] extends [never] ? unknown : { params: Params<Key> }) &
  (Api[Key] extends { query: infer Schema } ? { query?: Partial<z.output<Schema>> } : unknown) &
  (Api[Key] extends { body: infer Schema } ? { body: z.input<Schema> } : unknown) &
  (Api[Key] extends { idempotent: true } ? { idempotencyKey?: string } : unknown)
