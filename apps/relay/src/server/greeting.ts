import { isIPv6 } from 'node:net'
import type { NetworkInterfaceInfo } from 'node:os'
import type { RelayConfig } from '../config/index.ts'
import { isLoopbackHost } from '../platform/networks.ts'

type GreetingFacts = {
  config: Pick<RelayConfig, 'host' | 'port' | 'publicUrl' | 'dataDir' | 'databaseUrl'>
  configFile: string | null
  setupPath: string | null
  /** This machine's addresses, as far as another device could use them. */
  interfaces: NetworkInterfaceInfo[]
}

/** What a start prints. It is no log entry, since the set-up link is a secret and is for the person at hand. */
export async function greeting(facts: GreetingFacts): Promise<string> {
  const { config, configFile, setupPath } = facts
  const { publicUrl } = config
  const lines = [`Beckon is listening on ${httpUrl(config.host, config.port)}`]
  if (publicUrl) lines.push(`  Public URL  ${publicUrl}`)
  lines.push(`  Data        ${config.databaseUrl ? 'PostgreSQL' : config.dataDir}`)
  if (configFile) lines.push(`  Settings    ${configFile}`)

  const advice = publicUrlAdvice(publicUrl)
  if (advice) lines.push('', advice)

  if (setupPath) {
    const { here, phone } = addresses(facts)
    lines.push('', 'Open this link to create the first admin. It works once.', '', `  ${here}${setupPath}`)
    if (phone) {
      const { renderUnicodeCompact } = await import('uqr')
      const link = phone + setupPath
      lines.push('', phone === here ? 'Or scan it:' : `Or, from a phone on this network, ${link}`)
      lines.push('', renderUnicodeCompact(link, { border: 2 }).replace(/^/gm, '  '))
    }
  }
  return `${lines.join('\n')}\n`
}

function publicUrlAdvice(publicUrl: string | null): string | undefined {
  const fix =
    'Put the relay behind HTTPS and set --public-url (BECKON_PUBLIC_URL) to that address.\nOn your own computer, `beckon-relay up --phone` does both, with Tailscale.'
  if (!publicUrl) return `No public URL is set. Phones need one, with HTTPS, for Web Push and for links.\n${fix}`
  const { protocol, hostname } = new URL(publicUrl)
  if (isLoopbackHost(hostname)) return `The public URL names this machine only, so a phone cannot open it.\n${fix}`
  return protocol === 'https:' ? undefined : `The public URL is not HTTPS, so phones cannot get Web Push.\n${fix}`
}

function addresses({ config: { host, port, publicUrl }, interfaces }: GreetingFacts): { here: string; phone?: string } {
  if (host === '0.0.0.0' || host === '::') {
    const lan = interfaces.find(({ family, internal }) => family === 'IPv4' && !internal)
    if (!publicUrl) return { here: httpUrl('127.0.0.1', port), phone: lan && httpUrl(lan.address, port) }
  }
  const here = publicUrl ?? httpUrl(host, port)
  return { here, phone: isLoopbackHost(new URL(here).hostname) ? undefined : here }
}

function httpUrl(host: string, port: number): string {
  return `http://${isIPv6(host) ? `[${host.replace(/%.*/, '')}]` : host}:${port}`
}
