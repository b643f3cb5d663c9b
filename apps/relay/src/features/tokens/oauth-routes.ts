import type { Context } from 'hono'
import { checkCount } from '../../common/quotas.ts'
import { anyOrigin } from '../../platform/any-origin.ts'
import { RelayError } from '../../platform/errors.ts'
import { hashSecret, newId, newSecret } from '../../platform/ids.ts'
import type { Platform } from '../../platform/platform.ts'
import { readBody, readJson } from '../../platform/request-input.ts'
import { clientAddress, requestOrigin } from '../../platform/request-origin.ts'
import { accessPrefix, lifetimes, listTokens, type SignIn } from '../accounts/index.ts'
import type { Questions } from '../questions/index.ts'
import {
  type Authorization,
  ClientMetadata,
  describeIssue,
  isLoopback,
  isOwnResource,
  readAuthorization,
} from './oauth-clients.ts'
import { findGrant, insertClient, insertCode } from './oauth-store.ts'
import { tokenTerms } from './tokens.ts'

export type OAuth = {
  /** If the request holds an access token, checks it, and has the request act as the token that was granted. */
  accept(context: Context): Promise<void>
  /** The `WWW-Authenticate` header that leads a client to the rest. */
  challenge(context: Context): string
}

const resourcePaths = ['/.well-known/oauth-protected-resource', '/.well-known/oauth-protected-resource/mcp']
const serverPath = '/.well-known/oauth-authorization-server'
const bodyBytes = 16 * 1024
const supported = { grant_types: ['authorization_code', 'refresh_token'], response_types: ['code'] }

/** Makes the relay the authorization server of its own `/mcp`. Every client is a public one, held to PKCE. */
export function mountOAuth(platform: Platform, { signIn, questions }: { signIn: SignIn; questions: Questions }): OAuth {
  const { http, router, db, clock, config } = platform

  /** A client refuses metadata for another URL than it was given, and one on the relay's machine may be given loopback. */
  function issuerOf(context: Context): string {
    const origin = requestOrigin(context, config)
    const proxied = context.req.header('x-forwarded-for') ?? context.req.header('x-forwarded-proto')
    return !proxied && isLoopback(new URL(origin)) ? origin : (config.publicUrl ?? origin)
  }

  for (const path of [...resourcePaths, serverPath, '/oauth/register', '/oauth/token']) http.use(path, anyOrigin)

  function redirect(context: Context, asked: Authorization, outcome: Record<string, string>): { redirect: string } {
    const url = new URL(asked.redirect_uri)
    for (const [name, value] of Object.entries({ ...outcome, state: asked.state, iss: issuerOf(context) })) {
      if (value !== undefined) url.searchParams.set(name, value)
    }
    return { redirect: url.href }
  }

  for (const path of resourcePaths) {
    http.get(path, (context) => {
      const issuer = issuerOf(context)
      const resource = { resource: `${issuer}/mcp`, resource_name: 'Beckon' }
      return context.json({ ...resource, authorization_servers: [issuer], bearer_methods_supported: ['header'] })
    })
  }

  http.get(serverPath, (context) => {
    const issuer = issuerOf(context)
    return context.json({
      issuer,
      authorization_endpoint: `${issuer}/authorize`,
      token_endpoint: `${issuer}/oauth/token`,
      registration_endpoint: `${issuer}/oauth/register`,
      grant_types_supported: supported.grant_types,
      response_types_supported: supported.response_types,
      code_challenge_methods_supported: ['S256'],
      token_endpoint_auth_methods_supported: ['none'],
      // A client's own description is accepted but not invited. Claude's is refused to some datacentres, and a client
      // that is invited to use one does not fall back on registering.
      client_id_metadata_document_supported: false,
      authorization_response_iss_parameter_supported: true,
    })
  })

  http.post('/oauth/register', async (context) => {
    router.admit(context, undefined)
    const { data, error } = ClientMetadata.safeParse(await readJson(context, clock, bodyBytes))
    if (!data) {
      const code = error.issues[0]?.path[0] === 'redirect_uris' ? 'invalid_redirect_uri' : 'invalid_client_metadata'
      return context.json({ error: code, error_description: describeIssue(error) }, 400)
    }
    await signIn.throttle.admit('register', clientAddress(context, config))
    const now = clock.now()
    const client = { id: newId(now), name: data.client_name, redirectUris: data.redirect_uris }
    await db.write((tx) => insertClient(tx, { ...client, expiresAt: now + lifetimes.unusedClient }))
    const registration = { client_id: client.id, client_id_issued_at: Math.floor(now / 1000) }
    return context.json({ ...data, ...supported, ...registration, token_endpoint_auth_method: 'none' }, 201)
  })

  router.handle('POST /oauth/preview', async ({ body, context }) => {
    const { name, redirect_uri, local } = await readAuthorization(platform, body.request, issuerOf(context))
    return { name, redirectUri: new URL(redirect_uri).href, local }
  })

  router.handle('POST /oauth/approve', async ({ caller: { userId, sessionId }, body, context }) => {
    const asked = await readAuthorization(platform, body.request, issuerOf(context))
    const code = newSecret()
    await db.write(async (tx) => {
      const now = clock.now()
      checkCount(config, 'tokens', (await listTokens(tx, userId)).length + 1)
      const terms = await tokenTerms(tx, userId, { ...body, label: body.label?.trim() || asked.name }, now)
      await insertCode(tx, {
        id: newId(now),
        secretHash: hashSecret(code),
        clientId: asked.client_id,
        redirectUri: asked.redirect_uri,
        challenge: asked.code_challenge,
        sessionId,
        label: terms.label,
        teamId: terms.teamId,
        tokenExpiresAt: terms.expiresAt,
        expiresAt: now + lifetimes.authorizationCode,
      })
    })
    return redirect(context, asked, { code })
  })

  router.handle('POST /oauth/deny', async ({ body, context }) =>
    redirect(context, await readAuthorization(platform, body.request, issuerOf(context)), { error: 'access_denied' }),
  )

  http.post('/oauth/token', async (context) => {
    router.admit(context, undefined)
    const form = Object.fromEntries(new URLSearchParams(String(await readBody(context, clock, bodyBytes))))
    const issuer = issuerOf(context)
    if (!isOwnResource(form.resource, issuer)) {
      return context.json({ error: 'invalid_target', error_description: `The only resource is ${issuer}/mcp.` }, 400)
    }
    const { exchange } = await import('./oauth-exchange.ts')
    const request = { headers: context.req.header(), form, address: clientAddress(context, config), now: clock.now() }
    const { status, body, revoked } = await db.write((tx) => exchange(tx, request))
    if (revoked) await questions.withdrawOrphans()
    return Response.json(body, { status, headers: { 'Cache-Control': 'no-store' } })
  })

  return {
    async accept(context) {
      const secret = context.req.header('authorization')?.replace(/^Bearer\s*/i, '')
      if (!secret?.startsWith(accessPrefix)) return
      const now = clock.now()
      const grant = await db.read((tx) => findGrant(tx, { by: 'accessHash', hash: hashSecret(secret), now }))
      if (!grant || grant.issuedAt + lifetimes.accessToken <= now) {
        throw new RelayError(
          'invalid_token',
          'This access token has expired or was revoked. Refresh it, or authorize this client again.',
        )
      }
      context.set('tokenId', grant.tokenId)
    },
    challenge: (context) =>
      `Bearer realm="Beckon", resource_metadata="${issuerOf(context)}/.well-known/oauth-protected-resource/mcp"`,
  }
}
