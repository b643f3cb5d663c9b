import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import type { Browser } from 'playwright-core'
import { expect, onTestFinished } from 'vitest'
import { headlessShell, launchChromium, openContext } from './browser-launch.ts'

export { lanUrl } from './browser-launch.ts'

const fakeScreenCapture = ['--use-fake-ui-for-media-stream', '--use-fake-device-for-media-stream']

/** A worker's test files share these. Playwright closes them when the worker ends. */
const browsers = new Map<string | undefined, Promise<Browser>>()

/** Only the whole browser has notifications, so it serves the pages that are granted them. */
function browserFor({ permissions = [] }) {
  const program = permissions.includes('notifications') ? undefined : headlessShell
  if (!browsers.has(program)) browsers.set(program, launchChromium(fakeScreenCapture, program))
  return browsers.get(program)
}

/**
 * Runs in the page. A control that decides counts its half second in frames, so this spares a test most of each wait.
 * `page.clock` replaces it with frames at the true pace.
 */
function quickenFrames() {
  const request = requestAnimationFrame
  window.requestAnimationFrame = (callback) => request((time) => callback(time * 5))
}

/**
 * A page in a context of its own, which closes with the test. The test fails on a page error, a
 * Content-Security-Policy violation or a request to another origin than the relay's and `visits`.
 * Options: `user` (signed in by cookie), `path`, `size`, `origin`, and any of Playwright's for a context.
 * Installing the service worker is slow, so a page gets one only with `serviceWorkers: 'allow'`.
 */
export async function openPage(relay, { path = '/', visits = undefined, ...options } = {}) {
  const origin = options.origin ?? relay.url
  const context = await openContext(await browserFor(options), { serviceWorkers: 'block', ...options, origin })
  const problems = []
  context.on('weberror', (error) => problems.push(`Page error: ${error.error().stack}`))
  context.on('console', (message) => {
    if (/Content.Security.Policy/i.test(message.text())) problems.push(message.text())
  })
  context.on('request', (request) => {
    const url = new URL(request.url())
    if (url.protocol.startsWith('http') && ![origin, visits].includes(url.origin)) problems.push(`Request to ${url}`)
  })
  onTestFinished(async () => {
    await context.close()
    expect(problems).toEqual([])
  })
  await context.addInitScript(quickenFrames)
  const page = await context.newPage()
  await page.goto(path)
  // The app's script may run after the page's load event.
  if (path.includes('/q/')) await page.locator('#root > *').first().waitFor({ state: 'attached' })
  return page
}

const axeSource = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8')

/** Runs axe on the page as it stands. The themes differ only in colour, so the dark one gets the rules about colour. */
export async function expectAccessible(page) {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axeSource)
  const rules = { dark: { runOnly: ['color-contrast', 'link-in-text-block'] }, light: {} }
  for (const [colorScheme, selection] of Object.entries(rules)) {
    await page.emulateMedia({ colorScheme })
    await page.waitForSelector(`html[data-theme=${colorScheme}]`, { state: 'attached' })
    // Preloading would inline any stylesheet that failed while a test was offline, which the app's policy refuses.
    const options = { ...selection, resultTypes: ['violations'], iframes: false, preload: false }
    const violations = await page.evaluate(async (given) => (await window.axe.run(given)).violations, options)
    const found = violations.flatMap(({ id, nodes }) =>
      nodes.map((node) => `${colorScheme}: ${id}: ${node.html.slice(0, 200)}: ${node.failureSummary}`),
    )
    expect(found).toEqual([])
  }
}
