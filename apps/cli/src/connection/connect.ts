import { type Client, createClient } from '@beckon/client'
import { version } from '@beckon/contract/version'
import type { Environment } from './environment.ts'
import { wakingTransport } from './local-relay.ts'
import { defaultLoginFile, headersFromVariable, type Login, type ProxyHeaders, readLogin } from './stored-login.ts'
import { createTransport } from './transport.ts'

/** `source` is where the token came from: `BECKON_TOKEN`, or the login file's path. */
export type Connection = Login & { source: string; client: Client }

/** There is no usable relay and token. The message says what to do. */
export class NotConnectedError extends Error {}

export async function connect(environment: Environment, loginFile?: string): Promise<Connection> {
  const login = await findLogin(environment, loginFile)
  const transport = wakingTransport(environment, login.url, createTransport(environment))
  return { ...login, client: clientFor(environment, login, transport) }
}

/** Only this client carries the proxy's headers. It calls nothing but the relay, and follows no redirect. */
export function clientFor(
  environment: Environment,
  { url, token, headers }: Omit<Login, 'token'> & Partial<Login>,
  transport = createTransport(environment),
): Client {
  return createClient({
    url,
    token,
    transport: (target, request) =>
      transport(target, { ...request, headers: { 'user-agent': `beckon/${version}`, ...headers, ...request.headers } }),
  })
}

/** `BECKON_HEADERS`, over those that were stored for this very relay. */
export function headersFor(environment: Environment, url: string, stored: Login | undefined): ProxyHeaders {
  return {
    ...(stored && originOf(stored.url) === originOf(url) && stored.headers),
    ...headersFromVariable(environment),
  }
}

/** `BECKON_URL`, `BECKON_TOKEN` and `BECKON_HEADERS`, each over what `beckon login` stored. */
export async function findLogin(
  environment: Environment,
  loginFile = defaultLoginFile(environment),
): Promise<Login & { source: string }> {
  const { BECKON_URL, BECKON_TOKEN } = environment.variables
  const stored = await readLogin(loginFile).catch((error) => {
    if (!(BECKON_URL && BECKON_TOKEN)) throw error
    return undefined
  })
  const given = BECKON_URL ?? stored?.url
  if (!given) {
    throw new NotConnectedError(
      "Beckon is not connected to a relay. Run `beckon login URL` with the relay's address, or set BECKON_URL and BECKON_TOKEN.",
    )
  }
  const url = parseRelayUrl(given)
  // A stored token goes only to the relay that issued it.
  const token = BECKON_TOKEN ?? (stored && originOf(stored.url) === url ? stored.token : undefined)
  if (!token) {
    throw new NotConnectedError(`Beckon has no token for ${url}. Run \`beckon login ${url}\`, or set BECKON_TOKEN.`)
  }
  const source = BECKON_TOKEN ? 'BECKON_TOKEN' : loginFile
  if (!/^[!-~]+$/.test(token)) {
    throw new NotConnectedError(`The token in ${source} holds a space or a character that no token has. Copy it again.`)
  }
  return { url, token, headers: headersFor(environment, url, stored), source }
}

/** The origin of a relay, from its address as people paste it: with no scheme, a trailing slash, or a page of the app. */
export function parseRelayUrl(text: string): string {
  const origin = originOf(text)
  if (origin) return origin
  throw new NotConnectedError(
    `${JSON.stringify(text)} is not a relay's URL. One looks like https://beckon.example or http://127.0.0.1:7337.`,
  )
}

export function originOf(text: string): string | undefined {
  const given = text.trim()
  const local = /^(localhost|[\d.]+|\[[\da-f:]+\]|[^.:/]+)([:/]|$)/i.test(given)
  const full = given.includes('://') ? given : `${local ? 'http' : 'https'}://${given}`
  const url = URL.canParse(full) ? new URL(full) : undefined
  return url?.protocol === 'http:' || url?.protocol === 'https:' ? url.origin : undefined
}
