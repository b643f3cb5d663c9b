// Has Tailscale serve the relay, to the user's own devices or, through Funnel, to the internet.
import { spawnSync } from 'node:child_process'
import { existsSync, rmSync } from 'node:fs'
import * as z from 'zod'
import { OperatorError } from '../../platform/errors.ts'
import { type Change, type Desk, findOnPath, readJson, readRecord, writeWhole } from './desk.ts'

const Status = z.object({
  BackendState: z.string(),
  Self: z.object({ DNSName: z.string() }).nullish(),
  CurrentTailnet: z.object({ MagicDNSEnabled: z.boolean() }).nullish(),
  CertDomains: z.array(z.string()).nullish(),
})
const Handlers = z.record(z.string(), z.object({ Proxy: z.string().optional() }))
const Ports = z.object({
  TCP: z.record(z.string(), z.object({ HTTPS: z.boolean().optional() })).nullish(),
  Web: z.record(z.string(), z.object({ Handlers: Handlers.nullish() })).nullish(),
  AllowFunnel: z.record(z.string(), z.boolean()).nullish(),
})
/** What a `tailscale serve` in another terminal serves is listed apart. With nothing served, it may print null. */
const Served = Ports.extend({ Foreground: z.record(z.string(), Ports).nullish() }).nullable()

/** What `up` had Tailscale serve, so that `down` stops that and nothing which the user set up. */
const Made = z.object({ port: z.number(), target: z.string() })

/** An HTTPS port whose root Tailscale passes on to `target`. One that `isShared` has other paths too. */
type Route = z.infer<typeof Made> & { name: string; isPublic: boolean; isShared: boolean }

type Tailscale = {
  status(): z.infer<typeof Status>
  served(): { routes: Route[]; taken: number[] }
  /** It may show a link that turns HTTPS or Funnel on for the tailnet, and wait for that. */
  change(...args: string[]): void
}

/** `goesPublic` is set if the change opens to the internet what was not. */
export type Serving = { publicUrl: string; isPublic: boolean; goesPublic?: boolean; change?: Change }

/** The only ports that Funnel allows. */
const httpsPorts = [443, 8443, 10_000]
const dnsSettings = 'https://login.tailscale.com/admin/dns'

export const isTailnet = (url: string): boolean => new URL(url).hostname.endsWith('.ts.net')

export function findTailscale(desk: Desk): string | undefined {
  // The Mac app puts no command on the PATH.
  const inApp = desk.platform === 'darwin' ? ['/Applications/Tailscale.app/Contents/MacOS/Tailscale'] : []
  return [...findOnPath(desk, 'tailscale'), ...inApp].find(existsSync)
}

/** `again` is the last step of each fix. */
function openTailscale(desk: Desk, again: string): Tailscale {
  const program = findTailscale(desk) ?? 'tailscale'
  // Without this, the Mac app's program may open its window and ignore its arguments.
  const env = { ...desk.variables, TAILSCALE_BE_CLI: '1' }

  function read<Value>(schema: z.ZodType<Value>, ...args: string[]): Value {
    const options = { env, encoding: 'utf8', timeout: 15_000 } as const
    const { stdout, stderr, status } = spawnSync(program, [...args, '--json'], options)
    try {
      return schema.parse(JSON.parse(status === 0 && !stdout.trim() ? 'null' : stdout))
    } catch {
      const said = `${stderr ?? ''}`.trim().split('\n')[0] || 'its reply could not be read'
      throw new OperatorError(`Tailscale is not working (${said}). Start it and log in, and ${again}.`)
    }
  }

  return {
    status: () => read(Status, 'status'),
    served() {
      const served = read(Served, 'serve', 'status')
      const routes = Object.entries(served?.Web ?? {}).flatMap(([address, { Handlers: handlers }]) => {
        const [name = '', port = ''] = address.split(':')
        const target = handlers?.['/']?.Proxy?.replace('//localhost:', '//127.0.0.1:').replace(/\/$/, '')
        if (!target || !served?.TCP?.[port]?.HTTPS) return []
        const isShared = Object.keys(handlers ?? {}).length > 1
        return { name, port: Number(port), target, isPublic: served.AllowFunnel?.[address] === true, isShared }
      })
      const all = [served, ...Object.values(served?.Foreground ?? {})]
      return { routes, taken: all.flatMap((ports) => Object.keys(ports?.TCP ?? {}).map(Number)) }
    },
    change(...args) {
      if (spawnSync(program, args, { env, stdio: 'inherit' }).status === 0) return
      const fix = `If access was denied, run \`sudo tailscale set --operator=$USER\`. Then ${again}.`
      throw new OperatorError(`Tailscale refused \`${args.join(' ')}\`: see above. ${fix}`)
    },
  }
}

type Wanted = { target: string; earlierUrl: string | null; makePublic: boolean }

/** An address that is public stays so, since a phone with no VPN depends on it. */
export function planServing(desk: Desk, { target, earlierUrl, makePublic }: Wanted): Serving {
  const again = `run \`beckon-relay up --phone${makePublic ? ' --public' : ''}\` again`
  const tailscale = openTailscale(desk, again)
  const status = tailscale.status()
  const { BackendState: state } = status
  if (state !== 'Running') {
    const why = state === 'NeedsLogin' ? 'logged out' : `not connected (${state})`
    throw new OperatorError(`Tailscale is ${why}. Run \`tailscale up\`, and ${again}.`)
  }
  // A machine has a name even where nothing resolves it.
  const name = status.CurrentTailnet?.MagicDNSEnabled && status.Self?.DNSName.replace(/\.$/, '')
  if (!name) throw new OperatorError(`MagicDNS is off in your tailnet. Turn it on at ${dnsSettings}, and ${again}.`)
  const urlAt = (port: number): string => new URL(`https://${name}:${port}`).origin
  const hasHttps = ({ CertDomains }: typeof status): boolean => CertDomains?.includes(name) ?? false

  const { routes, taken } = tailscale.served()
  function routeTo(url: string | undefined, among = routes): Route | undefined {
    const found = among.filter((route) => route.name === name && route.target === url)
    return found.find(({ port }) => urlAt(port) === earlierUrl) ?? found[0]
  }
  const present = routeTo(target) ?? routeTo(readRecord(desk)?.url)
  const isPublic = makePublic || (present?.isPublic ?? false)
  const isWanted = (route: Route | undefined): boolean => route?.target === target && route.isPublic === isPublic
  if (present && isWanted(present) && hasHttps(status)) return { publicUrl: urlAt(present.port), isPublic }

  // The app needs an origin to itself, so a port that serves anything else is left alone.
  const free = httpsPorts.filter((candidate) => !taken.includes(candidate))
  const port = present?.port ?? free.find((candidate) => urlAt(candidate) === earlierUrl) ?? free[0]
  if (!port) {
    const fix = makePublic ? 'Free one of them' : `Run \`tailscale serve --bg --https=PORT ${target}\` with a free one`
    throw new OperatorError(
      `Tailscale already serves other things on ports ${httpsPorts.join(', ')}. ${fix}, and ${again}.`,
    )
  }
  const publicUrl = urlAt(port)
  if (isPublic && present?.isShared && !present.isPublic) {
    const fix = `Move them to another port (see \`tailscale serve status\`), and ${again}.`
    throw new OperatorError(`Tailscale serves other paths at ${publicUrl}, which would become public too. ${fix}`)
  }

  function make(): void {
    // First, so that `down` knows of it after an interrupt.
    writeWhole(desk.paths.served, JSON.stringify({ port, target }))
    tailscale.change(isPublic ? 'funnel' : 'serve', '--bg', `--https=${port}`, target)
    // Where the tailnet lacks a feature, the command says so and exits 0.
    if (!hasHttps(tailscale.status())) {
      throw new OperatorError(
        `HTTPS certificates are off in your tailnet. Turn them on at ${dnsSettings}, and ${again}.`,
      )
    }
    const made = tailscale.served().routes.filter((route) => route.port === port)
    if (isWanted(routeTo(target, made))) return
    const fix = isPublic ? 'Allow Funnel for this machine, as it says above' : 'Do what it says above'
    throw new OperatorError(`Tailscale did not start serving ${publicUrl}. ${fix}, and ${again}.`)
  }
  const summary = isPublic
    ? `Make the relay public at ${publicUrl}, with Tailscale Funnel. Anyone on the internet can reach its sign-in page`
    : `Serve the relay to your tailnet at ${publicUrl}`
  return { publicUrl, isPublic, goesPublic: isPublic && !present?.isPublic, change: { summary, make } }
}

/** Undoes what `up` had Tailscale serve, unless that port now serves something else. Gives the route that it removed. */
export function stopServing(desk: Desk): Route | undefined {
  const made = readJson(desk.paths.served, Made)
  let route: Route | undefined
  if (made && findTailscale(desk)) {
    const tailscale = openTailscale(desk, 'run `beckon-relay down` again, or Tailscale will go on serving its port')
    route = tailscale.served().routes.find(({ port, target }) => port === made.port && target === made.target)
    // With no path, it would remove all that the port serves.
    if (route) tailscale.change('serve', `--https=${route.port}`, '--set-path=/', 'off')
  }
  rmSync(desk.paths.served, { force: true })
  return route
}
