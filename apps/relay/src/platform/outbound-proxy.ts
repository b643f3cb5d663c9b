import { ProxyAgent } from 'undici'

/** In a file of its own, so that a relay with no proxy never loads the library. */
export function openProxy(proxy: string): ProxyAgent {
  const { username, password } = new URL(proxy)
  return new ProxyAgent({
    // The library always leaves names to a SOCKS proxy, which is what the h asks for.
    uri: proxy.replace(/^socks5h:/i, 'socks5:'),
    // It decodes these for an HTTP proxy, but not for SOCKS.
    ...{ username: decodeURIComponent(username), password: decodeURIComponent(password) },
    // Many proxies allow CONNECT to port 443 only, so plain HTTP is forwarded and not tunnelled.
    proxyTunnel: false,
  })
}
