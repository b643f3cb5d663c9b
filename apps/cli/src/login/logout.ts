import { RequestError } from '@beckon/client'
import { clientFor, defaultLoginFile, headersFor, originOf, readLogin, removeLogin } from '../connection/index.ts'
import { exitCodes } from '../exit-codes.ts'
import type { Context } from '../terminal/index.ts'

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
