import { getDefaultAutoSelectFamilyAttemptTimeout, setDefaultAutoSelectFamilyAttemptTimeout } from 'node:net'
import type { Transport } from '@beckon/client'
import type { Environment } from './environment.ts'
import { chooseProxy } from './proxy-choice.ts'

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
    proxied ??= import('./proxied-transport.ts').then((loaded) => loaded.createProxiedTransport(environment))
    return (await proxied)(url, request)
  }
}
