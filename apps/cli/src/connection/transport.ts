import {
  BlockList,
  getDefaultAutoSelectFamilyAttemptTimeout,
  isIP,
  setDefaultAutoSelectFamilyAttemptTimeout,
} from 'node:net'
import { describeCause, type Transport } from '@beckon/client'
import type { Dispatcher, ProxyAgent } from 'undici'
import type { Environment } from './environment.ts'

/** `fetch`, through the proxy that the variables name for each URL. */
export function createTransport(environment: Environment): Transport {
  // Node gives up on each address of a host but the last after 250 ms, less than a distant one needs (nodejs/node#54359).
  setDefaultAutoSelectFamilyAttemptTimeout(Math.max(2_000, getDefaultAutoSelectFamilyAttemptTimeout()))
  const { variables } = environment
  if (!(variables.https_proxy ?? variables.HTTPS_PROXY ?? variables.http_proxy ?? variables.HTTP_PROXY)) return fetch

  // Told to, Node's own fetch reads the same variables, and sends loopback to the proxy too.
  const fetchIsDirect = !variables.NODE_USE_ENV_PROXY && !variables.NODE_OPTIONS?.includes('--use-env-proxy')
  let proxied: Promise<Transport> | undefined
  return async (url, request) => {
    // A redirect may lead to a host that needs the proxy.
    const direct = request.redirect === 'manual' && !chooseProxy(environment, new URL(url))
    if (direct && fetchIsDirect) return fetch(url, request)
    proxied ??= createProxiedTransport(environment)
    return (await proxied)(url, request)
  }
}

/** Chooses the proxy anew at each redirect. */
async function createProxiedTransport(environment: Environment): Promise<Transport> {
  // On demand, since the library is slow to load.
  const { default: undici } = await import('undici')
  const agents = new Map<string | undefined, Dispatcher>()

  return async (url, request) => {
    let proxy: ProxyChoice | undefined
    const dispatcher = new undici.Dispatcher()
    dispatcher.dispatch = (options, handler) => {
      proxy = chooseProxy(environment, new URL(String(options.origin)))
      const agent =
        agents.get(proxy?.url) ?? (proxy ? new undici.ProxyAgent(proxyOptions(proxy.url)) : new undici.Agent())
      agents.set(proxy?.url, agent)
      return agent.dispatch(options, handler)
    }
    try {
      const response = await undici.fetch(url, { ...request, dispatcher })
      // A proxy that forwards plain HTTP reports its own failure as if it were the server's reply.
      const fromProxy = proxy && response.url.startsWith('http:') && [403, 502, 503, 504].includes(response.status)
      if (fromProxy && !response.headers.get('content-type')?.includes('json')) {
        await response.body?.cancel()
        throw new Error(`HTTP ${response.status}`)
      }
      // The library's Response is the class that Node's own is built from, but is declared apart.
      return response as unknown as Response
    } catch (error) {
      if (!proxy) throw error
      throw new Error(
        `${describeCause(error)}, through ${describeProxy(proxy)}; NO_PROXY lists hosts to reach directly`,
      )
    }
  }
}

function proxyOptions(url: string): ProxyAgent.Options {
  if (!URL.canParse(url)) throw new Error('not a valid URL')
  const { protocol, username, password } = new URL(url)
  if (!/^(https?|socks(5h?)?):$/.test(protocol)) throw new Error('only http, https and socks5 proxies can be used')
  return {
    // The library always leaves names to a SOCKS proxy, which is what the h asks for.
    uri: url.replace(/^socks5h:/i, 'socks5:'),
    // It decodes these for an HTTP proxy, but not for SOCKS.
    ...{ username: decodeURIComponent(username), password: decodeURIComponent(password) },
    // Many proxies allow CONNECT to port 443 only, so plain HTTP is forwarded and not tunnelled.
    proxyTunnel: false,
  }
}

/** All up to the last @ is left out, since a password with an unescaped character parses as something else. */
function describeProxy({ variable, url }: ProxyChoice): string {
  return `the proxy ${url.replace(/\/\/.*@/s, '//')} in ${variable}`
}

/** `url` may hold a password. */
type ProxyChoice = { variable: string; url: string }

/** The proxy for a URL by `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`, in either case. Loopback never has one. */
export function chooseProxy({ variables }: Environment, target: URL): ProxyChoice | undefined {
  const names = [...(target.protocol === 'https:' ? ['https_proxy', 'HTTPS_PROXY'] : []), 'http_proxy', 'HTTP_PROXY']
  const variable = names.find((name) => variables[name])
  const url = variable && variables[variable]
  if (!url) return undefined
  const direct = [...thisMachine, ...(variables.no_proxy ?? variables.NO_PROXY ?? '').toLowerCase().split(/[\s,;]+/)]
  if (direct.some((entry) => covers(entry, target))) return undefined
  return { variable, url: url.includes('://') ? url : `http://${url}` }
}

/** To a proxy, these would mean its own machine. */
const thisMachine = ['localhost', '127.0.0.0/8', '::1', '0.0.0.0', '::']

/** An entry is `*`, a domain with its subdomains, an address or a CIDR range. A domain or an address may have a port. */
function covers(entry: string, target: URL): boolean {
  if (entry === '*') return true
  const [, listed = entry, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? []
  if (port && port !== (target.port || (target.protocol === 'https:' ? '443' : '80'))) return false
  const host = bare(target.hostname)
  if (isIP(host)) return isInRange(host, bare(listed))
  const domain = bare(listed).replace(/^\*?\./, '')
  return host === domain || host.endsWith(`.${domain}`)
}

function bare(host: string): string {
  return host.replace(/[[\]]|\.$/g, '')
}

function isInRange(address: string, range: string): boolean {
  const [, base = '', length] = /^([^/]+)(?:\/(\d+))?$/.exec(range) ?? []
  const bits = isIP(base) === 4 ? 32 : 128
  const prefix = Number(length ?? bits)
  if (!isIP(base) || prefix > bits) return false
  const list = new BlockList()
  list.addSubnet(base, prefix, familyOf(base))
  return list.check(address, familyOf(address))
}

function familyOf(address: string): 'ipv4' | 'ipv6' {
  return isIP(address) === 4 ? 'ipv4' : 'ipv6'
}
