import { hostname } from 'node:os'
import { type Client, pause, RequestError } from '@beckon/client'
import { desktopSession, openBrowser } from '@beckon/client/browser'
import type { Reply } from '@beckon/contract'
import { limits } from '@beckon/contract/limits'
import { renderUnicodeCompact } from 'uqr'
import {
  clientFor,
  defaultLoginFile,
  headersFor,
  isLoopback,
  type Login,
  originOf,
  parseHeaders,
  parseRelayUrl,
  readLogin,
  removeLogin,
  writeLogin,
} from './connection/index.ts'
import { exitCodes } from './exit-codes.ts'
import { runningAgents } from './launcher/agents.ts'
import { type Context, shortPath, type Terminal } from './terminal.ts'

export type LoginOptions = { label?: string; setup?: boolean; hooks?: boolean; header?: string[] }

export async function login(
  { environment, terminal }: Context,
  address: string,
  { label = hostname().slice(0, limits.label), setup = false, header }: LoginOptions,
): Promise<void> {
  const url = parseRelayUrl(address)
  const file = defaultLoginFile(environment)
  // Logging in is how a damaged file is mended.
  const earlier = await readLogin(file).catch(() => undefined)
  // The earlier login's headers for a proxy still apply, unless new ones are given.
  const headers = {
    ...headersFor(environment, url, header ? undefined : earlier),
    ...parseHeaders(header ?? [], '--header'),
  }
  if (runningAgents(environment).length > 0) {
    terminal.remark(
      'Agents that the app started are running here. A new login ends them, so press Ctrl+C to keep them.',
    )
  }
  const anyone = clientFor(environment, { url, headers })
  const grant = await anyone.call('POST /device/code', { body: { label } })

  showLink(terminal, grant.verification_uri_complete)
  terminal.print('Approve there if the app shows this code:\n')
  terminal.print(`    ${grant.user_code}\n`, 'bold')
  const session =
    terminal.stdinIsKeyboard && !environment.variables.SSH_CONNECTION && desktopSession(environment.variables)
  // The relay names this link, and the system would open a file or a program as readily as a page.
  if (session && /^https?:/.test(grant.verification_uri_complete))
    await openBrowser(session, grant.verification_uri_complete)
  const stopWaiting = terminal.showWaiting(() => 'Waiting for your approval')
  const token = await waitForToken(anyone, grant).finally(stopWaiting)

  await writeLogin(file, { url, token, headers })
  const { user } = await clientFor(environment, { url, token, headers }).call('GET /agent', {}, { retrySeconds: 10 })
  terminal.print(`Logged in to ${url} as ${user}. The token is in ${shortPath(environment, file)}.`, 'green')
  const names = Object.keys(headers).join(', ')
  if (names) terminal.print(`These headers are stored with it, and go to this relay alone: ${names}.`)
  if (earlier) await offerToRevoke({ environment, terminal }, earlier.url === url ? { ...earlier, headers } : earlier)
  if (environment.variables.BECKON_URL || environment.variables.BECKON_TOKEN) {
    terminal.remark('BECKON_URL or BECKON_TOKEN is set here, and overrides this login. Unset it to use the login.')
  }
  terminal.print(setup ? '' : 'Next, run `beckon setup` to add Beckon to your agents.')
}

/** It asks, since the token may have been copied elsewhere, and revoking it withdraws its open questions. */
async function offerToRevoke({ environment, terminal }: Context, earlier: Login): Promise<void> {
  const stillValid = `The token that it replaces is still valid, until you revoke it at ${earlier.url}.`
  const question = `Revoke the token that it replaces, at ${earlier.url}? Its open questions are withdrawn.`
  if (!(await terminal.confirm(question))) return terminal.print(stillValid)
  try {
    await clientFor(environment, earlier).call('DELETE /tokens/current', {})
    terminal.print('The earlier token is revoked.')
  } catch (error) {
    if (!(error instanceof RequestError)) throw error
    if (error.code === 'invalid_token') terminal.print('The earlier token was already revoked.')
    else terminal.remark(`${error.message}\n${stillValid}`)
  }
}

export function showLink(terminal: Terminal, link: string): void {
  // A phone that scanned a loopback address would look for the relay on itself.
  if (isLoopback(link)) {
    terminal.print(`A phone cannot reach this address, so there is no QR code. Open ${link}`)
    return
  }
  // The blocks are the code's light modules, so the colours are fixed whatever the terminal's theme.
  for (const line of renderUnicodeCompact(link, { border: 2 }).split('\n')) terminal.print(line, 'whiteOnBlack')
  terminal.print(`\nScan this, or open ${link}`)
}

/** RFC 8628, section 3.5. */
const slowDownSeconds = 5

/** Polls until the person approves, and gives the token. An outage is only a delay while the code lasts. */
export async function waitForToken(client: Client, grant: Reply<'POST /device/code'>): Promise<string> {
  const expired = new Error(`The code expired before it was approved. Run \`beckon login ${client.url}\` again.`)
  const expiresAt = client.clock.now() + grant.expires_in * 1000
  let seconds = grant.interval
  while (client.clock.now() < expiresAt) {
    await pause(client.clock, seconds * 1000)
    try {
      return (await client.call('POST /device/token', { body: { device_code: grant.device_code } })).access_token
    } catch (error) {
      if (!(error instanceof RequestError)) throw error
      if (error.code === 'access_denied') throw new Error('The login was denied in the app. Nothing was stored.')
      if (error.code === 'expired_token') break
      if (error.code === 'slow_down') seconds += slowDownSeconds
      else if (error.code !== 'authorization_pending' && !error.transient) throw error
    }
  }
  throw expired
}

export async function logout({ environment, terminal }: Context, { force }: { force?: boolean }): Promise<number> {
  const file = defaultLoginFile(environment)
  const stored = await readLogin(file)
  // Other machines may share a token that is given as a variable.
  if (environment.variables.BECKON_TOKEN) {
    terminal.remark('The token in BECKON_TOKEN is left as it is. Unset it, or revoke it in the app.')
  }
  if (!stored) {
    terminal.print('There is no stored login.')
    return exitCodes.ok
  }

  // BECKON_HEADERS is meant for the relay in BECKON_URL, which may be another.
  const { BECKON_URL = stored.url } = environment.variables
  const headers =
    originOf(BECKON_URL) === originOf(stored.url) ? headersFor(environment, stored.url, stored) : stored.headers
  let outcome = 'The token is revoked.'
  try {
    await clientFor(environment, { ...stored, headers }).call('DELETE /tokens/current', {})
  } catch (error) {
    if (!(error instanceof RequestError)) throw error
    if (error.code === 'invalid_token') outcome = 'The token was already revoked.'
    else if (force) outcome = 'The token is NOT revoked: do that in the app.'
    else throw new Error(`${error.message}\nThe token is still valid and stored. Try again, or forget it with --force.`)
  }
  await removeLogin(file)
  terminal.print(`Logged out of ${stored.url}. ${outcome}`)
  return exitCodes.ok
}
