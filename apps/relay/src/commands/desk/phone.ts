import { existsSync } from 'node:fs'
import { renderUnicodeCompact } from 'uqr'
import type { RelayConfig } from '../../config/index.ts'
import { issuePairing, requiresPasskey, type UserRow } from '../../features/accounts/index.ts'
import { OperatorError } from '../../platform/errors.ts'
import { withDatabase } from '../context.ts'
import { type Change, type Desk, readRecord } from './desk.ts'
import { askForPassword, atTerminal, canAskPerson, canUsePassword, confirm, openInBrowser } from './person.ts'
import { localUrl } from './settings.ts'
import { findTailscale, isTailnet, planServing, type Serving } from './tailscale.ts'

/** A `problem` is reported once the desk itself works. */
type PhonePlan = Partial<Serving> & { problem?: OperatorError; lacksTailscale?: true }

const again = 'run `beckon-relay up --phone` again'
const otherRoutes =
  `Tailscale was not found. Install it from https://tailscale.com/download, and ${again}. ` +
  'Or give the relay HTTPS with Cloudflare Tunnel or Caddy (docs/self-hosting.md), and add --public-url.'

export function planPhone(desk: Desk, { config }: { config: RelayConfig }, makePublic = false): PhonePlan {
  const { publicUrl } = config
  if (publicUrl?.startsWith('https:') && !isTailnet(publicUrl)) {
    if (!makePublic) return {}
    throw new OperatorError(
      `The relay already has its own address, ${publicUrl}. Leave out --public, or remove public_url.`,
    )
  }
  if (!findTailscale(desk)) return { problem: new OperatorError(otherRoutes), lacksTailscale: true }
  try {
    return planServing(desk, { target: localUrl(config), earlierUrl: publicUrl, makePublic })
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
  const fix = `${again}, with --public if the phone has no VPN`
  return problem?.message ?? (served ? undefined : `Tailscale no longer serves the relay at its public URL: ${fix}.`)
}

type Adding = { plan: PhonePlan; user: UserRow | undefined; mayAsk: boolean }

/** The last step of `up --phone`, once the relay runs. */
export async function addPhone(desk: Desk, config: RelayConfig, { plan, user, mayAsk }: Adding): Promise<void> {
  console.log(
    'On mains power, Beckon keeps this machine awake for its agents: see `beckon awake`. A closed lid still sleeps.',
  )
  if (plan.lacksTailscale && (await offerTelegram(desk, config, mayAsk))) return
  if (plan.problem) throw plan.problem
  if (plan.isPublic) {
    const wait = plan.change ? ' It can take ten minutes to appear.' : ''
    // `down` leaves a Funnel that the user set up.
    const until = existsSync(desk.paths.served) ? ', until you run `beckon-relay down`' : ''
    console.log(`${config.publicUrl} is public${until}.${wait}`)
  }
  if (user) await pairPhone(desk, config, user, plan.isPublic === false)
}

/** Says whether the person took the offer. */
async function offerTelegram(desk: Desk, config: RelayConfig, mayAsk: boolean): Promise<boolean> {
  const page = `${localUrl(config)}/settings/notifications`
  const lines = [
    '\nWithout Tailscale, a phone cannot reach this relay. But you can answer in Telegram, which needs no address.',
    'Permissions, votes, forms and secrets open in the app, so they still need one.',
    `To add Telegram, choose Add, then Telegram, at ${page}\n`,
  ]
  console.log(lines.join('\n'))
  if (!mayAsk || !atTerminal() || !(await confirm('Add Telegram now?'))) return false
  await openInBrowser(desk, page)
  return true
}

/** The code signs in whoever reads it, and an agent can run `up`. So it takes the user's password, or else the app shows it. */
async function pairPhone(desk: Desk, config: RelayConfig, user: UserRow, needsVpn: boolean): Promise<void> {
  const mayAsk = canUsePassword(user) && canAskPerson()
  if (mayAsk) console.log('\nType your password to get a code that signs your phone in, or press Enter to use the app.')
  const pairing = await withDatabase(config, async (deps) => {
    const proven = mayAsk && (await askForPassword(deps, [user], `Password for ${user.name}:`))
    return proven && issuePairing(deps, { userId: user.id })
  })
  if (pairing) return showPairing(config, user, pairing, needsVpn)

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
  needsVpn: boolean,
): void {
  const link = config.publicUrl + path
  // The blocks are the code's light modules, so the colours are fixed whatever the terminal's theme.
  const colours = process.stdout.isTTY && process.stdout.hasColors() ? '\x1b[97;40m$&\x1b[0m' : '$&'
  const connected = needsVpn ? ', with Tailscale on' : ''
  console.log(`\nScan this with your phone${connected}. It signs in as ${user.name}, once, within 5 minutes.\n`)
  console.log(renderUnicodeCompact(link, { border: 2 }).replace(/^.+$/gm, `  ${colours}`))
  console.log(`\n  ${link}\n\nOr open ${config.publicUrl} there, and type the code ${shortCode}.`)
}
