import { apiBase } from '@beckon/contract'
import type { Context } from 'hono'
import { deleteCookie, getCookie, getSignedCookie, setCookie, setSignedCookie } from 'hono/cookie'
import type { CookieOptions } from 'hono/utils/cookie'
import type { RelayConfig } from '../../config/index.ts'
import { RelayError } from '../../platform/errors.ts'
import { newSecret } from '../../platform/ids.ts'
import { requestOrigin } from '../../platform/request-origin.ts'
import { day } from './lifetimes.ts'

const sessionCookie = 'beckon_session'
/**
 * Marks a browser that has signed in before, so that strangers' failed guesses do not lock it out. It grants no access.
 */
const knownCookie = 'beckon_browser'
const signOnCookie = 'beckon_sign_on'

/** What the browser's address bar shows, which a proxy may have hidden from the request itself. */
export function pageOrigin(context: Context, config: RelayConfig): string {
  const fromOwnPage = context.req.header('sec-fetch-site') === 'same-origin'
  const origin = context.req.header('origin')
  return fromOwnPage && origin?.startsWith('http') ? origin : requestOrigin(context, config)
}

/** A page of the app, as another device should open it. */
export function appUrl(context: Context, config: RelayConfig, path: string): string {
  return (config.publicUrl ?? pageOrigin(context, config)) + path
}

/** A browser names the origin of every write. A request that names none is from a script, which holds the cookie itself. */
export function refuseCrossOrigin(context: Context, config: RelayConfig): void {
  const origin = context.req.header('origin')
  const site = context.req.header('sec-fetch-site')
  if (site === 'same-origin') return
  const own =
    origin === undefined
      ? site === undefined || site === 'none'
      : [config.publicUrl, requestOrigin(context, config)].includes(origin)
  if (own) return
  throw new RelayError(
    'cross_origin',
    "This request came from another site's page, so it was refused. If that is this relay's own address, set it as --public-url.",
  )
}

function cookieOptions(context: Context, config: RelayConfig): CookieOptions {
  const secure = pageOrigin(context, config).startsWith('https:')
  // 400 days is the longest that browsers keep one. The relay decides when a session ends.
  return { httpOnly: true, sameSite: 'Lax', secure, path: '/', maxAge: (400 * day) / 1000 }
}

export function readSessionCookie(context: Context): string | undefined {
  return getCookie(context, sessionCookie)
}

export function setSessionCookie(context: Context, config: RelayConfig, secret: string): void {
  setCookie(context, sessionCookie, secret, cookieOptions(context, config))
  context.header('Cache-Control', 'no-store')
}

export function clearSessionCookie(context: Context, config: RelayConfig): void {
  deleteCookie(context, sessionCookie, cookieOptions(context, config))
}

/** Tells this browser from others while it is away at the sign-on provider. Its tabs share one. */
export function signOnMark(context: Context, config: RelayConfig): string {
  const mark = getCookie(context, signOnCookie) || newSecret()
  setCookie(context, signOnCookie, mark, { ...cookieOptions(context, config), path: apiBase, maxAge: day / 1000 })
  return mark
}

type Known = { userId: string; key: string }

export async function markBrowserKnown(context: Context, config: RelayConfig, { userId, key }: Known): Promise<void> {
  const options = { ...cookieOptions(context, config), path: `${apiBase}/sessions` }
  await setSignedCookie(context, knownCookie, newSecret(), key + userId, options)
}

/** The browser's own id, if this user has signed in with it before. */
export async function knownBrowser(context: Context, { userId, key }: Known): Promise<string | undefined> {
  return (await getSignedCookie(context, key + userId, knownCookie)) || undefined
}

/** Such as "Safari, iPhone". Empty for a script. */
export async function browserLabel(context: Context): Promise<string> {
  const { default: Bowser } = await import('bowser')
  const { browser, os, platform } = Bowser.parse(context.req.header('user-agent')?.slice(0, 300) || 'none')
  return [browser.name, platform.model ?? os.name].filter(Boolean).join(', ').slice(0, 60)
}
