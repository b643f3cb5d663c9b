import {
  type Api,
  api,
  apiBase,
  type CallerKind,
  limits,
  type Params,
  protocol,
  protocolHeader,
  type Reply,
  type RouteKey,
  type RouteSpec,
  routesOfEveryProtocol,
  storableText,
} from '@beckon/contract'
import type { Context, Hono } from 'hono'
import type { z } from 'zod'
import type { RelayConfig } from '../config/index.ts'
import type { Authenticator, Caller, CallerOf, UserCaller } from './caller.ts'
import type { Clock } from './clock.ts'
import { RelayError } from './errors.ts'
import { createInFlight, shareOf } from './in-flight.ts'
import { parseInput, readJson } from './request-input.ts'

type Parsed<Spec, Part extends string> = Spec extends Record<Part, infer Schema> ? z.output<Schema> : undefined

export type RouteRequest<Key extends RouteKey> = {
  caller: CallerOf<Api[Key]['who'][number]>
  params: Params<Key>
  query: Parsed<Api[Key], 'query'>
  body: Parsed<Api[Key], 'body'>
  idempotencyKey: string | undefined
  context: Context
}

type Result<Key extends RouteKey> = Api[Key] extends { produces: string }
  ? Response
  : Api[Key] extends { reply: unknown }
    ? Reply<Key>
    : // biome-ignore lint/suspicious/noConfusingVoidType: a handler may forward a service call that returns nothing
      void

/** Runs once the caller is known, and refuses the request by throwing. */
type Guard = (caller: Caller, context: Context) => void

type UserCheck = (caller: UserCaller, context: Context) => Promise<void>

export type Router = {
  /** Serves a route of the contract. The handler runs once the caller and the input have passed its rules. */
  handle<Key extends RouteKey>(
    key: Key,
    handler: (request: RouteRequest<Key>) => Result<Key> | Promise<Result<Key>>,
  ): void
  /** For a feature that follows another's route. It runs once the handler has succeeded, and before the reply. */
  after<Key extends RouteKey>(key: Key, follower: (request: RouteRequest<Key>) => Promise<void>): void
  /** The first authenticator to find a caller decides, so those of the Authorization header come before the cookie's. */
  addAuthenticator(source: 'header' | 'cookie', authenticator: Authenticator): void
  addGuard(guard: Guard): void
  /** Sets what runs before the handler of a route that the contract marks as `guarded`. */
  guardWith(check: UserCheck): void
  /** Runs the guards, and gives the request its share of the bytes in flight. For a route outside the contract. */
  admit(context: Context, caller: Caller | undefined): void
  /** The request's caller, read afresh. Held requests call it again, to notice that access was revoked. */
  authenticate<Kind extends Exclude<CallerKind, 'anyone'>>(
    context: Context,
    who: readonly Kind[],
  ): Promise<CallerOf<Kind>>
}

export function createRouter(app: Hono, { config, clock }: { config: RelayConfig; clock: Clock }): Router {
  const authenticators: Record<'header' | 'cookie', Authenticator[]> = { header: [], cookie: [] }
  const guards: Guard[] = []
  const followers: { key: RouteKey; follower(request: unknown): Promise<void> }[] = []
  let checkGuarded: UserCheck | undefined
  const openShare = createInFlight(config)

  function admit(context: Context, caller: Caller | undefined): void {
    if (caller) for (const guard of guards) guard(caller, context)
    openShare(context, caller)
  }

  async function authenticate(context: Context, who: readonly CallerKind[]): Promise<Caller> {
    const header = context.req.header('authorization') ?? ''
    // A proxy's Basic credentials pass through in this header, beside our cookie.
    const source = /^(Bearer|Link)\b/i.test(header) ? 'header' : 'cookie'
    for (const authenticator of authenticators[source]) {
      const caller = await authenticator(context)
      if (!caller) continue
      if (who.includes(caller.kind) || (who.includes('admin') && caller.kind === 'user' && caller.admin)) return caller
      throw new RelayError('forbidden', refusal(caller, who))
    }
    const fix = who.includes('token') ? 'Send a token as "Authorization: Bearer <token>"' : 'Sign in'
    throw new RelayError('unauthenticated', `This request needs a credential. ${fix}, then try again.`)
  }

  return {
    addAuthenticator: (source, authenticator) => void authenticators[source].push(authenticator),
    after: (key, follower) => void followers.push({ key, follower }),
    addGuard: (guard) => void guards.push(guard),
    guardWith(check) {
      checkGuarded = check
    },
    admit,
    // `authenticate` returns only a caller of a kind in `who`.
    authenticate: authenticate as Router['authenticate'],
    handle<Key extends RouteKey>(key: Key, handler: (request: RouteRequest<Key>) => unknown) {
      const spec: RouteSpec = api[key]
      const [method = '', path = ''] = key.split(' ')
      const paramNames = path.match(/(?<=:)\w+/g) ?? []
      app.on(method, apiBase + path, async (context) => {
        if (!routesOfEveryProtocol.has(key)) requireProtocol(context)
        const caller = spec.who.includes('anyone') ? undefined : await authenticate(context, spec.who)
        admit(context, caller)
        const params: Record<string, string> = {}
        for (const name of paramNames) params[name] = storableText(context.req.param(name) ?? '')
        const request = {
          caller,
          params,
          query: spec.query && parseInput(spec.query, context.req.query()),
          body: spec.body && parseInput(spec.body, await readJson(context, clock, spec.bodyBytes ?? limits.bodyBytes)),
          idempotencyKey: spec.idempotent ? readIdempotencyKey(context) : undefined,
          context,
        }
        if (spec.guarded && caller?.kind === 'user') await checkGuarded?.(caller, context)
        // Each part was parsed by the schema that its type comes from.
        const reply = await handler(request as RouteRequest<Key>)
        for (const each of followers) if (each.key === key) await each.follower(request)
        if (spec.produces && reply instanceof Response) return reply
        return spec.reply ? jsonReply(context, reply, spec.status ?? 200) : context.body(null, 204)
      })
    },
  }
}

/** A caller that names no protocol is someone else's program, unless it is our command from before the header. */
function requireProtocol({ req }: Context): void {
  const named = req.header(protocolHeader)
  if (named === undefined ? req.header('user-agent') !== 'beckon/0.1.0' : Number(named) >= protocol) return
  const fix = 'Run `beckon update` on this machine, and restart the agent.'
  throw new RelayError(
    'update_required',
    `This version of Beckon is too old for the relay, so nothing was sent. ${fix}`,
  )
}

function jsonReply(context: Context, reply: unknown, status: 200 | 201): Response {
  const text = JSON.stringify(reply)
  try {
    shareOf(context).reserve(Buffer.byteLength(text))
  } catch (error) {
    // The write is already stored, and an error would say that it is not. Dropping the connection makes the caller
    // retry.
    if (context.req.method !== 'GET') context.env?.outgoing?.destroy()
    throw error
  }
  // A browser would otherwise write each reply to its disk, and a proxy might give it to someone else.
  return context.body(text, status, { 'Content-Type': 'application/json', 'Cache-Control': 'no-store' })
}

function refusal(caller: Caller, who: readonly CallerKind[]): string {
  if (caller.kind === 'token') return "An agent's token cannot do this. A person must sign in to the app."
  if (caller.kind === 'link') return 'An answer link opens only its one question. Sign in for the rest.'
  return who.includes('admin') ? 'Only an admin can do this.' : "This route is for agents, and needs an agent's token."
}

function readIdempotencyKey(context: Context): string | undefined {
  const key = context.req.header('idempotency-key')
  if (key && key.length > limits.idempotencyKey) {
    throw new RelayError(
      'limit_exceeded',
      `Idempotency-Key is longer than the limit of ${limits.idempotencyKey} characters.`,
    )
  }
  return key || undefined
}
