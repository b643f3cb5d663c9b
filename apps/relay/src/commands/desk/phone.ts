import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { renderUnicodeCompact } from 'uqr'
import { z } from 'zod'
import type { RelayConfig } from '../../config/index.ts'
import { issuePairing, requiresPasskey, type UserRow } from '../../features/accounts/index.ts'
import { OperatorError } from '../../platform/errors.ts'
import { withDatabase } from '../context.ts'
import { type Change, type Desk, findOnPath, readRecord } from './desk.ts'
import { askForPassword, canAskPerson, canUsePassword, openInBrowser } from './person.ts'
import { localUrl } from './settings.ts'

/** A `problem` is reported once the desk itself works. */
export type PhonePlan = { publicUrl?: string; change?: Change; problem?: OperatorError }

const Status = z.object({ BackendState: z.string(), Self: z.object({ DNSName: z.string() }).nullish() })
const Handlers = z.record(z.string(), z.object({ Proxy: z.string().optional() }))
const Ports = z.object({
  TCP: z.record(z.string(), z.object({ HTTPS: z.boolean().optional() })).nullish(),
  Web: z.record(z.string(), z.object({ Handlers: Handlers.nullish() })).nullish(),
})
/** What a `tailscale serve` in another terminal serves is listed apart. With nothing served, it may print null. */
const Served = Ports.extend({ Foreground: z.record(z.string(), Ports).nullish() }).nullable()

/** The ports that Funnel allows too, in case the relay is made public later. */
const httpsPorts = [443, 8443, 10_000]
const again = 'run `beckon-relay up --phone` again'
const otherRoutes =
  `Tailscale was not found. Install it here and on the phone, from https://tailscale.com/download, and ${again}. ` +
  'Or give the relay HTTPS with Cloudflare Tunnel or Caddy (docs/self-hosting.md), and add --public-url. ' +
  'Or, with no address at all, answer in Telegram: add it in the app, under Settings, Notifications.'

const isTailnet = (url: string): boolean => new URL(url).hostname.endsWith('.ts.net')

export function planPhone(desk: Desk, { config }: { config: RelayConfig }): PhonePlan {
  const { publicUrl } = config
  if (publicUrl?.startsWith('https:') && !isTailnet(publicUrl)) return {}
  try {
    return planTailscale(desk, localUrl(config))
  } catch (error) {
    if (!(error instanceof OperatorError)) throw error
    return { problem: error }
  }
}

/** Without this, a new port would cut the phone off, and leave the tailnet pointed at whatever takes the old one. */
export function planPortChange(desk: Desk, { config }: { config: RelayConfig }): Change | undefined {
  const moved = (readRecord(desk)?.url ?? localUrl(config)) !== localUrl(config)
  if (!moved || !config.publicUrl) return undefined
  const { change, publicUrl } = planPhone(desk, { config })
  return publicUrl === config.publicUrl ? change : undefined
}

export function tailscaleProblem(desk: Desk, config: RelayConfig): string | undefined {
  if (!config.publicUrl || !isTailnet(config.publicUrl)) return undefined
  const { change, problem, publicUrl } = planPhone(desk, { config })
  const served = !change && publicUrl === config.publicUrl
  return problem?.message ?? (served ? undefined : `Tailscale no longer serves the relay at its public URL: ${again}.`)
}

function planTailscale(desk: Desk, target: string): PhonePlan {
  // The Mac app puts no command on the PATH.
  const inApp = desk.platform === 'darwin' ? ['/Applications/Tailscale.app/Contents/MacOS/Tailscale'] : []
  const program = [...findOnPath(desk, 'tailscale'), ...inApp].find(existsSync)
  if (!program) throw new OperatorError(otherRoutes)

  const read = <Value>(schema: z.ZodType<Value>, ...args: string[]): Value => {
    const options = { env: desk.variables, encoding: 'utf8', timeout: 15_000 } as const
    const { stdout, stderr, status } = spawnSync(program, [...args, '--json'], options)
    try {
      return schema.parse(JSON.parse(status === 0 && !stdout.trim() ? 'null' : stdout))
    } catch {
      const said = `${stderr ?? ''}`.trim().split('\n')[0] || 'its reply could not be read'
      throw new OperatorError(`Tailscale is not working (${said}). Start it and log in, and ${again}.`)
    }
  }
  const { BackendState: state, Self: self } = read(Status, 'status')
  if (state !== 'Running') {
    const why = state === 'NeedsLogin' ? 'logged out' : `not connected (${state})`
    throw new OperatorError(`Tailscale is ${why}. Run \`tailscale up\`, and ${again}.`)
  }
  const name = self?.DNSName.replace(/\.$/, '')
  if (!name) throw new OperatorError(`This machine has no name in Tailscale. Turn MagicDNS on, and ${again}.`)
  const urlAt = (port: number | string): string => new URL(`https://${name}:${port}`).origin

  const served = read(Served, 'serve', 'status')
  const portServing = (url: string | undefined): string | undefined =>
    Object.entries(served?.TCP ?? {}).find(([port, { HTTPS }]) => {
      const proxy = served?.Web?.[`${name}:${port}`]?.Handlers?.['/']?.Proxy
      return HTTPS && url && proxy?.replace('//localhost:', '//127.0.0.1:').replace(/\/$/, '') === url
    })?.[0]
  const ours = portServing(target)
  if (ours) return { publicUrl: urlAt(ours) }

  // The app needs an origin to itself, so a port that serves anything else is left alone.
  const taken = [served, ...Object.values(served?.Foreground ?? {})].flatMap((ports) => Object.keys(ports?.TCP ?? {}))
  const port = portServing(readRecord(desk)?.url) ?? httpsPorts.find((candidate) => !taken.includes(String(candidate)))
  if (!port) {
    const fix = `Run \`tailscale serve --bg --https=PORT ${target}\` with a free one, and ${again}.`
    throw new OperatorError(`Tailscale already serves other things on ports ${httpsPorts.join(', ')}. ${fix}`)
  }
  const change: Change = {
    summary: `Serve the relay to your tailnet at ${urlAt(port)}`,
    make() {
      // It may show a link that turns HTTPS on for the tailnet, and wait for that.
      const args = ['serve', '--bg', `--https=${port}`, target]
      if (spawnSync(program, args, { env: desk.variables, stdio: 'inherit' }).status === 0) return
      const fix = `If access was denied, run \`sudo tailscale set --operator=$USER\`. Then ${again}.`
      throw new OperatorError(`Tailscale refused to serve the relay: see above. ${fix}`)
    },
  }
  return { publicUrl: urlAt(port), change }
}

/** The code signs in whoever reads it, and an agent can run `up`. So it takes the user's password, or else the app shows it. */
export async function pairPhone(desk: Desk, config: RelayConfig, user: UserRow): Promise<void> {
  const mayAsk = canUsePassword(user) && canAskPerson()
  if (mayAsk) console.log('\nType your password to get a code that signs your phone in, or press Enter to use the app.')
  const pairing = await withDatabase(config, async (deps) => {
    const proven = mayAsk && (await askForPassword(deps, [user], `Password for ${user.name}:`))
    return proven && issuePairing(deps, { userId: user.id })
  })
  if (pairing) return showPairing(config, user, pairing)

  const account = `${localUrl(config)}/settings/account`
  const lines = [
    `\nNo phone was signed in${whyNotPaired(user)}. To add one, do one of these:`,
    `  - Choose "Add a phone" in a browser that is signed in: ${account}`,
    `  - Open ${config.publicUrl} on the phone, and sign in there.`,
    canUsePassword(user) && '  - Run `beckon-relay up --phone` in a terminal, and type your password.',
    user.passwordHash === null && `  - Get a password first, with \`beckon-relay user reset-password ${user.name}\`.`,
  ]
  console.log(lines.filter(Boolean).join('\n'))
  if (canAskPerson()) await openInBrowser(desk, account)
}

function whyNotPaired(user: UserRow): string {
  if (requiresPasskey(user)) return `, since ${user.name} requires a passkey`
  if (user.passwordHash === null) return `, since ${user.name} has no password to type here`
  return canAskPerson() ? '' : ', since that needs a person'
}

function showPairing(
  config: RelayConfig,
  user: UserRow,
  { path, shortCode }: { path: string; shortCode: string },
): void {
  const link = config.publicUrl + path
  // The blocks are the code's light modules, so the colours are fixed whatever the terminal's theme.
  const colours = process.stdout.isTTY && process.stdout.hasColors() ? '\x1b[97;40m$&\x1b[0m' : '$&'
  const connected = isTailnet(link) ? ', with Tailscale on' : ''
  console.log(`\nScan this with your phone${connected}. It signs in as ${user.name}, once, within 5 minutes.\n`)
  console.log(renderUnicodeCompact(link, { border: 2 }).replace(/^.+$/gm, `  ${colours}`))
  console.log(`\n  ${link}\n\nOr open ${config.publicUrl} there, and type the code ${shortCode}.`)
}
