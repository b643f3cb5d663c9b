import * as z from 'zod'
import { limits } from './limits.ts'
import { text } from './text.ts'

/** `user` and `admin` hold a cookie, `token` is an agent, and `link` holds an answer link. */
export type CallerKind = 'anyone' | 'user' | 'admin' | 'token' | 'link'

export type RouteSpec = {
  summary: string
  who: readonly CallerKind[]
  query?: z.ZodObject
  body?: z.ZodType
  /** The largest JSON body, where `limits.bodyBytes` is too small. */
  bodyBytes?: number
  /** The media type of a body that is not JSON. */
  consumes?: string
  /** Whether the route honours an `Idempotency-Key` header. */
  idempotent?: boolean
  /** It changes who can sign in or vote, so a user who requires a passkey for either must confirm it with one. */
  guarded?: boolean
  /** Only Beckon's own programs call it, so it may change with `protocol`, and the OpenAPI document leaves it out. */
  private?: boolean
  /** 200 by default, and 204 for a route that has neither `reply` nor `produces`. */
  status?: 201
  reply?: z.ZodType
  /** The media type of a reply that is not JSON, or several with commas between. */
  produces?: string
}

/** Routes by `METHOD /path`. A client needs only the key at run time, so it can import just the types. */
export type Routes = Record<`${'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE'} /${string}`, RouteSpec>

export const pageQuery = {
  cursor: text(200).optional().describe("The previous page's `next`"),
  limit: z.coerce.number().int().min(1).max(limits.page).default(limits.page),
}

export function page<Item extends z.ZodType>(item: Item) {
  return z.object({ items: z.array(item), next: z.string().nullable() })
}

export function items<Item extends z.ZodType>(item: Item) {
  return z.object({ items: z.array(item) })
}

export const waitQuery = z.object({
  wait: z.coerce.number().min(0).default(0).describe(`Seconds to hold the request, ${limits.pollSeconds} at most`),
})
