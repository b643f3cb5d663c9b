// All that the relay says to its OpenID provider. The operator names it, so it may be on a private network.
import * as openid from 'openid-client'
import type { Clock } from '../../platform/clock.ts'
import { RelayError, reasonOf } from '../../platform/errors.ts'
import { hashSecret } from '../../platform/ids.ts'

type ProviderSettings = { issuer: string; clientId: string; clientSecret: string | null }

/** What the relay remembers while the browser is at the provider. */
type Attempt = { redirectUri: string; nonce: string; verifier: string }

/** A refresh token, with its life and its access token's, where the provider states them. */
export type Grant = { refreshToken: string; lifeMs: number | undefined; accessLifeMs: number | undefined }

/** After `failed` the token is as it was. After `unanswered` the provider may have replaced it. */
export type Check =
  { outcome: 'renewed'; grant: Grant } | { outcome: 'refused' | 'failed' | 'unanswered'; cause: unknown }

export type SignOn = { identity: string; issuer: string; grant: Grant | undefined }

export type Provider = {
  pageFor(state: string, attempt: Attempt): Promise<string>
  /** `identity` stands for the issuer and the subject. `name` is a suggestion, and never finds an account. */
  identify(query: URLSearchParams, attempt: Attempt): Promise<SignOn & { name: string }>
  /** Throws unless the provider answers now, so that no refresh token is sent into an outage. */
  reach(signal: AbortSignal): Promise<(refreshToken: string) => Promise<Check>>
}

const timeoutSeconds = 10
const rediscoverMs = 3_600_000
/** Any other error, such as `invalid_client`, is about the relay or the provider, and not about the person. */
const refusals = ['invalid_grant', 'access_denied', 'login_required', 'consent_required', 'interaction_required']

export function createProvider(settings: ProviderSettings, clock: Clock): Provider {
  let known: { at: number; configuration: Promise<openid.Configuration> } | undefined

  function configuration(): Promise<openid.Configuration> {
    if (known && known.at > clock.monotonic() - rediscoverMs) return known.configuration
    const discovered = discover(settings).catch((cause: unknown) => {
      known = undefined
      throw unavailable(cause)
    })
    known = { at: clock.monotonic(), configuration: discovered }
    return discovered
  }

  return {
    async pageFor(state, { redirectUri, nonce, verifier }) {
      const discovered = await configuration()
      return openid.buildAuthorizationUrl(discovered, {
        redirect_uri: redirectUri,
        ...askForRefreshToken(discovered.serverMetadata()),
        state,
        nonce,
        code_challenge: await openid.calculatePKCECodeChallenge(verifier),
        code_challenge_method: 'S256',
      }).href
    },
    async identify(query, { redirectUri, nonce, verifier }) {
      const checks = { expectedState: query.get('state') ?? '', expectedNonce: nonce, pkceCodeVerifier: verifier }
      const tokens = await openid
        .authorizationCodeGrant(await configuration(), new URL(`${redirectUri}?${query}`), checks)
        .catch((cause: unknown) => Promise.reject(failure(cause)))
      const claims = tokens.claims()
      if (!claims) throw refused('it sent no ID token')
      const name = [claims.preferred_username, claims.email, claims.name].find((each) => typeof each === 'string')
      return {
        identity: hashSecret(JSON.stringify([claims.iss, claims.sub])),
        issuer: settings.issuer,
        grant: tokens.refresh_token ? grantOf(tokens, tokens.refresh_token) : undefined,
        name: name?.split('@')[0] ?? '',
      }
    },
    async reach(signal) {
      const discovered = await discover(settings, signal)
      return (refreshToken) =>
        openid.refreshTokenGrant(discovered, refreshToken).then(
          (tokens) => ({ outcome: 'renewed', grant: grantOf(tokens, tokens.refresh_token ?? refreshToken) }),
          (cause: unknown) => ({ outcome: outcomeOf(cause), cause }),
        )
    },
  }
}

function askForRefreshToken({ issuer, scopes_supported: scopes }: openid.ServerMetadata): Record<string, string> {
  const scope = 'openid profile email'
  const { host } = new URL(issuer)
  // Google has a parameter in place of the scope.
  if (host === 'accounts.google.com') return { scope, access_type: 'offline', prompt: 'consent' }
  if (scopes && !scopes.includes('offline_access')) return { scope }
  // The standard wants the prompt. Entra ID does not, and would send each user to an admin for the consent.
  return { scope: `${scope} offline_access`, ...(host !== 'login.microsoftonline.com' && { prompt: 'consent' }) }
}

function grantOf(tokens: openid.TokenEndpointResponse, refreshToken: string): Grant {
  // No standard names a refresh token's life. Keycloak says 0 for one that does not expire.
  const inMs = (seconds: unknown): number | undefined =>
    Number(seconds) > 0 ? Math.round(Number(seconds) * 1000) : undefined
  const lifeMs = inMs(tokens.refresh_expires_in ?? tokens.refresh_token_expires_in)
  return { refreshToken, lifeMs, accessLifeMs: inMs(tokens.expires_in) }
}

function outcomeOf(cause: unknown): Exclude<Check['outcome'], 'renewed'> {
  if (cause instanceof openid.ResponseBodyError) return refusals.includes(cause.error) ? 'refused' : 'failed'
  if (cause instanceof openid.WWWAuthenticateChallengeError) return 'failed'
  const reply = cause instanceof openid.ClientError && cause.cause instanceof Response ? cause.cause : undefined
  // A gateway's error does not say what became of the request behind it.
  return reply && !reply.ok && reply.status !== 502 && reply.status !== 504 ? 'failed' : 'unanswered'
}

async function discover(
  { issuer, clientId, clientSecret }: ProviderSettings,
  stop?: AbortSignal,
): Promise<openid.Configuration> {
  // Providers differ in how they decode a Basic header, so the secret goes in the body wherever that is taken.
  const authenticate: openid.ClientAuth = (server, ...request) => {
    if (!clientSecret) return openid.None()(server, ...request)
    const inBody = server.token_endpoint_auth_methods_supported?.includes('client_secret_post')
    return (inBody ? openid.ClientSecretPost : openid.ClientSecretBasic)(clientSecret)(server, ...request)
  }
  // The setting admits plain HTTP only on loopback.
  const plain = issuer.startsWith('http:') ? [openid.allowInsecureRequests] : []
  const fetchUntilStopped: openid.CustomFetch = (url, { body = null, signal, ...request }) =>
    fetch(url, { ...request, body, signal: AbortSignal.any([signal, stop].filter((each) => each !== undefined)) })
  const execute = [...plain, openid.enableNonRepudiationChecks]
  const options = { timeout: timeoutSeconds, execute, [openid.customFetch]: fetchUntilStopped }
  return openid.discovery(new URL(issuer), clientId, undefined, authenticate, options)
}

function failure(cause: unknown): RelayError {
  if (cause instanceof openid.AuthorizationResponseError || cause instanceof openid.ResponseBodyError) {
    return refused(`it answered "${cause.error.slice(0, 60)}"`)
  }
  if (cause instanceof openid.WWWAuthenticateChallengeError) return refused("it refused the relay's client secret")
  const algorithm = algorithmIn(cause)
  if (/^HS\d+$/.test(algorithm)) {
    return refused(`it signs with ${algorithm}, so an admin must give it a signing key, such as one for RS256`)
  }
  const faulty = cause instanceof openid.ClientError && !/TIMEOUT|ABORT|NOT_CONFORM|NOT_JSON/.test(cause.code ?? '')
  return faulty ? refused(`its reply failed a check (${reasonOf(cause.cause ?? cause)})`) : unavailable(cause)
}

/** The library names an algorithm that it refuses only in the details of the error that it wraps. */
function algorithmIn(error: unknown): string {
  const details = Object(error).cause?.cause
  return String(details?.alg ?? details?.header?.alg)
}

const refused = (why: string): RelayError =>
  new RelayError('invalid_code', `The provider did not sign you in: ${why}. Start again.`)

const unavailable = (cause: unknown): RelayError =>
  new RelayError(
    'provider_unavailable',
    'The relay cannot use its sign-on provider, and its log says why. Try again later, or use a password.',
    { cause },
  )
