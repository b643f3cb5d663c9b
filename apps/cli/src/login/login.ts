import { hostname } from 'node:os'
import { RequestError } from '@beckon/client'
import { desktopSession, openBrowser } from '@beckon/client/browser'
import { limits } from '@beckon/contract/limits'
import { shortPath } from '../clients/index.ts'
import {
  clientFor,
  defaultLoginFile,
  headersFor,
  type Login,
  parseHeaders,
  parseRelayUrl,
  readLogin,
  writeLogin,
} from '../connection/index.ts'
import type { Context } from '../terminal/index.ts'
import { waitForToken } from './device-flow.ts'
import { showLink } from './show-link.ts'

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
  // A new token needs the same way in as the old one, unless another is given.
  const headers = {
    ...headersFor(environment, url, header ? undefined : earlier),
    ...parseHeaders(header ?? [], '--header'),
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
