// All that the relay says to its OpenID provider. The operator names it, so it may be on a private network.
import * as openid from 'openid-client'
import type { Clock } from '../../platform/clock.ts'
import { RelayError } from '../../platform/errors.ts'
import { hashSecret } from '../../platform/ids.ts'
import { reasonOf } from '../../platform/operator-error.ts'

export type ProviderSettings = { issuer: string; clientId: string; clientSecret: string | null }

/** What the relay remembers while the browser is at the provider. */
export type Attempt = { redirectUri: string; nonce: string; verifier: string }

export type Provider = {
  pageFor(state: string, attempt: Attempt): Promise<string>
  /** `identity` stands for the issuer and the subject. `name` is a suggestion, and never finds an account. */
  identify(query: URLSearchParams, attempt: Attempt): Promise<{ identity: string; name: string }>
}

const timeoutSeconds = 10
const rediscoverMs = 3_600_000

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
      return openid.buildAuthorizationUrl(await configuration(), {
        redirect_uri: redirectUri,
        scope: 'openid profile email',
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
      return { identity: hashSecret(JSON.stringify([claims.iss, claims.sub])), name: name?.split('@')[0] ?? '' }
    },
  }
}

async function discover({ issuer, clientId, clientSecret }: ProviderSettings): Promise<openid.Configuration> {
  // Providers differ in how they decode a Basic header, so the secret goes in the body wherever that is taken.
  const authenticate: openid.ClientAuth = (server, ...request) => {
    if (!clientSecret) return openid.None()(server, ...request)
    const inBody = server.token_endpoint_auth_methods_supported?.includes('client_secret_post')
    return (inBody ? openid.ClientSecretPost : openid.ClientSecretBasic)(clientSecret)(server, ...request)
  }
  // The setting admits plain HTTP only on loopback.
  const plain = issuer.startsWith('http:') ? [openid.allowInsecureRequests] : []
  const options = { timeout: timeoutSeconds, execute: [...plain, openid.enableNonRepudiationChecks] }
  return openid.discovery(new URL(issuer), clientId, undefined, authenticate, options)
}

function failure(cause: unknown): RelayError {
  if (cause instanceof openid.AuthorizationResponseError || cause instanceof openid.ResponseBodyError) {
    return refused(`it answered "${cause.error.slice(0, 60)}"`)
  }
  if (cause instanceof openid.WWWAuthenticateChallengeError) return refused("it refused the relay's client secret")
  const faulty = cause instanceof openid.ClientError && !/TIMEOUT|ABORT|NOT_CONFORM|NOT_JSON/.test(cause.code ?? '')
  return faulty ? refused(`its reply failed a check (${reasonOf(cause.cause ?? cause)})`) : unavailable(cause)
}

const refused = (why: string): RelayError =>
  new RelayError('invalid_code', `The provider did not sign you in: ${why}. Start again.`)

const unavailable = (cause: unknown): RelayError =>
  new RelayError(
    'provider_unavailable',
    'The relay cannot use its sign-on provider, and its log says why. Try again later, or use a password.',
    { cause },
  )
