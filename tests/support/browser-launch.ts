import { type Browser, type BrowserContext, type BrowserContextOptions, chromium } from 'playwright-core'
import { obtainChromium } from '../../scripts/setup/programs.js'
import { findOnPath } from '../../scripts/setup/shell.js'

/** A name for loopback that the browser does not trust, so it acts as on a LAN address over plain HTTP. */
const lanHost = 'relay.lan.test'

export const lanUrl = (relay: { port: number }): string => `http://${lanHost}:${relay.port}`

const devices = {
  phone: { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true },
  desktop: { viewport: { width: 1280, height: 800 } },
}

/** This list replaces Playwright's own, so it repeats those of its entries that these tests rely on. */
const disabledFeatures = [
  // Each window would load these two pages of Chromium's own, which costs more than the app does.
  'WebUIOmniboxPopup',
  'WebUIOmniboxAimPopup',
  'SpareRendererForSitePerProcess',
  'AimEnabled',
  'AvoidUnnecessaryBeforeUnloadCheckSync',
  'DestroyProfileOnBrowserClose',
  'HttpsFirstBalancedModeAutoEnable',
  'HttpsUpgrades',
  'MediaRouter',
  'NetworkTimeServiceQuerying',
  'OptimizationHints',
  'PaintHolding',
  'PreconnectToSearch',
  'RenderDocument',
]

/** The same engine with no browser around it, so that a page costs about a third less. CHROME_PATH overrules it. */
export const headlessShell = process.env.CHROME_PATH ? undefined : findOnPath('chromium-headless-shell')

export async function launchChromium(args: string[] = [], executablePath?: string): Promise<Browser> {
  return chromium.launch({
    executablePath: executablePath ?? (await obtainChromium()),
    args: [
      '--disable-gpu',
      '--disable-software-rasterizer',
      '--disable-quic',
      `--disable-features=${disabledFeatures.join()}`,
      '--no-first-run',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
      '--no-proxy-server',
      `--host-resolver-rules=MAP ${lanHost} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost`,
      ...args,
    ],
  })
}

type ContextOptions = BrowserContextOptions & { origin: string; user?: { cookie: string }; size?: keyof typeof devices }

export async function openContext(
  browser: Browser,
  { origin, user, size = 'phone', ...options }: ContextOptions,
): Promise<BrowserContext> {
  const context = await browser.newContext({
    baseURL: origin,
    locale: 'en-US',
    reducedMotion: 'reduce',
    ...devices[size],
    ...options,
  })
  context.setDefaultTimeout(30_000)
  const [name, value] = user?.cookie.split('=') ?? []
  if (name && value) await context.addCookies([{ name, value, url: origin, httpOnly: true, sameSite: 'Lax' }])
  return context
}
