import { BlockList, isIP } from 'node:net'
import type { Environment } from './environment.ts'

/** `url` may hold a password. */
export type ProxyChoice = { variable: string; url: string }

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
