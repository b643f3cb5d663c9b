import { describeCause, type Transport } from '@beckon/client'
import { Agent, Dispatcher, fetch, ProxyAgent } from 'undici'
import type { Environment } from './environment.ts'
import { chooseProxy, type ProxyChoice } from './proxy-choice.ts'

/** Chooses anew at each redirect. It is loaded on demand, since the library is slow to start. */
export function createProxiedTransport(environment: Environment): Transport {
  const agents = new Map<string | undefined, Dispatcher>()

  return async (url, request) => {
    let proxy: ProxyChoice | undefined
    const dispatcher = new Dispatcher()
    dispatcher.dispatch = (options, handler) => {
      proxy = chooseProxy(environment, new URL(String(options.origin)))
      const agent = agents.get(proxy?.url) ?? (proxy ? openProxy(proxy.url) : new Agent())
      agents.set(proxy?.url, agent)
      return agent.dispatch(options, handler)
    }
    try {
      const response = await fetch(url, { ...request, dispatcher })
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

function openProxy(url: string): ProxyAgent {
  if (!URL.canParse(url)) throw new Error('not a valid URL')
  const { protocol, username, password } = new URL(url)
  if (!/^(https?|socks(5h?)?):$/.test(protocol)) throw new Error('only http, https and socks5 proxies can be used')
  return new ProxyAgent({
    // The library always leaves names to a SOCKS proxy, which is what the h asks for.
    uri: url.replace(/^socks5h:/i, 'socks5:'),
    // It decodes these for an HTTP proxy, but not for SOCKS.
    ...{ username: decodeURIComponent(username), password: decodeURIComponent(password) },
    // Many proxies allow CONNECT to port 443 only, so plain HTTP is forwarded and not tunnelled.
    proxyTunnel: false,
  })
}

/** All up to the last @ is left out, since a password with an unescaped character parses as something else. */
function describeProxy({ variable, url }: ProxyChoice): string {
  return `the proxy ${url.replace(/\/\/.*@/s, '//')} in ${variable}`
}
