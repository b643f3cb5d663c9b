import type { RouteInput, RouteKey } from './api.ts'
import { isRestricted } from './votes.ts'

/** For each route, whether a request uses the feature. */
type Uses = { [Key in RouteKey]?: (input: RouteInput<Key>) => unknown }

/**
 * What a relay has gained since the first release, and an older one would ignore without a word. `GET /relay` lists
 * these names, and the client looks there before it sends a request that uses one. `what` ends "too old for".
 */
export const features: Record<string, { what: string; usedBy: Uses }> = {
  forms: { what: 'forms and secrets', usedBy: { 'POST /questions': ({ body }) => body.fields?.length } },
  approvals: { what: 'approvals and --not-me', usedBy: { 'POST /questions': ({ body }) => isRestricted(body) } },
  recipients: { what: 'asking several people', usedBy: { 'POST /questions': ({ body }) => Array.isArray(body.to) } },
  files: { what: 'files and diffs', usedBy: { 'POST /attachments': ({ query }) => query?.name } },
  fromClient: { what: "a client's own questions", usedBy: { 'POST /questions': ({ body }) => body.fromClient } },
}

export function featuresUsedBy<Key extends RouteKey>(key: Key, input: RouteInput<Key>): [name: string, what: string][] {
  return Object.entries(features).flatMap(([name, { what, usedBy }]) => (usedBy[key]?.(input) ? [[name, what]] : []))
}
