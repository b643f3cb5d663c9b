// Who an OAuth client is, and whether what it asks of a browser may be put to a person.
import { limits, storableText } from '@beckon/contract'
import * as z from 'zod'
import { RelayError } from '../../platform/errors.ts'
import type { AppDeps } from '../../platform/platform.ts'
import { findClient } from './oauth-store.ts'

/** Schemes that a browser acts on itself. Any other that is not HTTP opens an app, as `cursor:` does. */
const browserSchemes = /^(javascript|vbscript|data|blob|file|filesystem|about|view-source|ftp|wss?|chrome.*):$/

export const isLoopback = (url: URL): boolean =>
  url.protocol === 'http:' && ['localhost', '127.0.0.1', '[::1]'].includes(url.hostname)

function mayReceiveCodes(uri: string): boolean {
  const url = URL.parse(uri)
  if (!url || !/^[!-~]+$/.test(uri) || uri.includes('#') || url.username || url.password) return false
  return url.protocol === 'http:' ? isLoopback(url) : !browserSchemes.test(url.protocol)
}

const RedirectUri = z
  .string()
  .max(500)
  .refine(mayReceiveCodes, "must be HTTPS, HTTP on loopback or an app's own scheme, with no fragment")

export const ClientMetadata = z.object({
  redirect_uris: z.array(RedirectUri).min(1).max(10),
  client_name: z
    .string()
    .nullish()
    .transform((name) => storableText(name?.trim().slice(0, limits.label) ?? '') || 'MCP client'),
})

const AuthorizationQuery = z.object({
  response_type: z.literal('code'),
  client_id: z.string().regex(/^[!-~]{1,500}$/),
  redirect_uri: RedirectUri,
  code_challenge: z.string('PKCE is required').regex(/^[\w-]{43}$/, 'must be a SHA-256 hash in base64url'),
  code_challenge_method: z.literal('S256'),
  state: z.string().optional(),
  resource: z.string().optional(),
})

export type Authorization = z.infer<typeof AuthorizationQuery> & { name: string; local: boolean }

type Client = { name: string; redirectUris: string[] }

/** A client may be known by the URL of a document that describes it, in place of registering. */
export const isDocumentUrl = (clientId: string): boolean => /^https?:\/\/[^/]+\/./.test(clientId)

/** Clients name the URL that they were given, which may have a query, or only its origin. */
export function isOwnResource(resource: string | undefined, issuer: string): boolean {
  if (!resource) return true
  const url = URL.parse(resource)
  return url?.origin === issuer && ['/', '/mcp', '/mcp/'].includes(url.pathname)
}

const refusal = (cause: string): RelayError => new RelayError('invalid_request', `This client cannot connect: ${cause}`)

/**
 * Errors are shown to the person and never redirected to the client, or anyone could use the relay as an open redirect.
 */
export async function readAuthorization(deps: AppDeps, query: string, issuer: string): Promise<Authorization> {
  const { data, error } = AuthorizationQuery.safeParse(Object.fromEntries(new URLSearchParams(query)))
  if (!data) throw refusal(`its request is faulty. ${describeIssue(error)}`)
  if (!isOwnResource(data.resource, issuer)) throw refusal(`it asks for another server. Give it ${issuer}/mcp.`)
  const { name, redirectUris } = await (isDocumentUrl(data.client_id) ? describedClient : registeredClient)(
    deps,
    data.client_id,
  )
  if (!redirectUris.some((uri) => withoutLoopbackPort(uri) === withoutLoopbackPort(data.redirect_uri))) {
    throw refusal('it did not register the address that it wants the code sent to.')
  }
  return { ...data, name, local: !data.redirect_uri.toLowerCase().startsWith('https:') }
}

export const describeIssue = ({ issues: [issue] }: z.ZodError): string =>
  `${issue?.path.join('.') || 'body'}: ${issue?.message}.`

/** The one exception to an exact match, from RFC 8252: a program listens on whichever port is free. */
const withoutLoopbackPort = (uri: string): string =>
  isLoopback(new URL(uri)) ? uri.replace(/^(http:\/\/[^/?]+):\d+(?=[/?]|$)/, '$1') : uri

async function registeredClient({ db, clock }: AppDeps, id: string): Promise<Client> {
  const client = await db.read((tx) => findClient(tx, id, clock.now()))
  if (!client) throw refusal('its registration is unknown or has expired. Remove Beckon from it, and add it again.')
  return client
}

async function describedClient({ outbound }: AppDeps, url: string): Promise<Client> {
  const document = await outbound
    .send({ url, method: 'GET', headers: { accept: 'application/json' } })
    .then(({ status, body }): unknown => (status === 200 ? JSON.parse(body) : Promise.reject(Error(`HTTP ${status}`))))
    .catch((cause: Error) => {
      const why = cause instanceof SyntaxError ? 'it is not JSON' : cause.message
      throw refusal(`its description at ${url} could not be read (${why}). Remove Beckon from it, and add it again.`)
    })
  const { data, error } = ClientMetadata.extend({ client_id: z.literal(url) }).safeParse(document)
  if (!data) throw refusal(`its description at ${url} is faulty. ${describeIssue(error)}`)
  return { name: data.client_name, redirectUris: data.redirect_uris }
}
