import { generateKeyPairSync } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'
import Provider from 'oidc-provider'
import { onTestFinished } from 'vitest'

const key = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' })
const client = { client_id: 'beckon', client_secret: 'a-secret-of-the-provider' }
const signInPage = '<!doctype html><form method="post"><input name="subject" aria-label="Employee"><button>Go</button>'

/** A real OpenID provider on loopback, whose sign-in page takes any subject. `serve` registers a relay with it. */
export async function startProvider({ refreshTokens = true, statedLife = undefined, signsWith = 'RS256' } = {}) {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  onTestFinished(() => void server.close().closeAllConnections())
  const issuer = `http://127.0.0.1:${server.address().port}`

  const grants = refreshTokens ? ['authorization_code', 'refresh_token'] : ['authorization_code']
  const provider = {
    down: false,
    /** Subjects whom it no longer knows. */
    removed: new Set(),
    /** Koa middleware around the token endpoint. */
    onToken: undefined,
    refreshes: 0,
    settings: { oidcIssuer: issuer, oidcClientId: client.client_id, oidcClientSecret: client.client_secret },
    serve(relayUrl) {
      const real = new Provider(issuer, {
        clients: [
          {
            ...client,
            redirect_uris: [`${relayUrl}/sso`],
            grant_types: grants,
            id_token_signed_response_alg: signsWith,
          },
        ],
        enabledJWA: { idTokenSigningAlgValues: [signsWith] },
        // A token that is used twice then revokes its grant.
        rotateRefreshToken: true,
        jwks: { keys: [key] },
        cookies: { keys: ['for tests'] },
        claims: { profile: ['preferred_username'], email: ['email'] },
        conformIdTokenClaims: false,
        features: { devInteractions: { enabled: false } },
        ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, RefreshToken: 600, Session: 600 },
        findAccount: (_, sub) =>
          provider.removed.has(sub) ? undefined : { accountId: sub, claims: () => ({ sub, preferred_username: sub }) },
      })
      real.use(async (context, next) => {
        if (context.path !== '/token') return next()
        await (provider.onToken ? provider.onToken(context, next) : next())
        if (context.oidc?.params.grant_type === 'refresh_token') provider.refreshes++
        if (statedLife && context.body?.refresh_token) context.body.refresh_expires_in = statedLife
      })
      const serveProtocol = real.callback()
      server.on('request', async (request, reply) => {
        if (provider.down) return reply.destroy()
        if (!request.url.startsWith('/interaction/')) return serveProtocol(request, reply)
        if (request.method === 'GET') return reply.setHeader('content-type', 'text/html').end(signInPage)
        const accountId = new URLSearchParams(await text(request)).get('subject')
        const grant = new real.Grant({ accountId, clientId: client.client_id })
        grant.addOIDCScope('openid profile email offline_access')
        await real.interactionFinished(request, reply, {
          login: { accountId },
          consent: { grantId: await grant.save() },
        })
      })
    },
    /** Does what a browser would, and gives the query that it is sent back with. */
    async signIn(url, subject) {
      let cookie = ''
      while (url.startsWith(issuer)) {
        const form = url.includes('/interaction/') && { method: 'POST', body: new URLSearchParams({ subject }) }
        const reply = await fetch(url, { ...form, headers: { cookie }, redirect: 'manual' })
        cookie += reply.headers
          .getSetCookie()
          .map((each) => `${each.split(';')[0]}; `)
          .join('')
        url = new URL(reply.headers.get('location'), issuer).href
      }
      return new URL(url).search
    },
  }
  return provider
}
