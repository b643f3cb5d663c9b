import { cpSync, mkdtempSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { build } from 'vite'
import { expect, onTestFinished, test } from 'vitest'
import { root } from '../../scripts/setup/shell.js'
import { answerBox, attach, button, shown } from '../support/browser-inbox.ts'
import { launchChromium, openContext } from '../support/browser-launch.ts'
import { png } from '../support/images.ts'
import { type Build, buildRelease, today } from './build.ts'
import { startRelayOf } from './programs.ts'
import { reread } from './scene.ts'

/** Today's source with one changed word, which renames most of the app's files as a release does. */
async function buildNext(): Promise<Build> {
  // It stays in the checkout, so that its relay finds the SQLite driver.
  const dist = mkdtempSync(join(root, '.cache/next-'))
  onTestFinished(() => rmSync(dist, { recursive: true }))
  cpSync(join(root, 'dist'), dist, { recursive: true })
  const reword = { name: 'reword', transform: (code) => code.replace('Nothing is waiting', 'Nothing waits') }
  const configFile = join(root, 'apps/web/vite.config.ts')
  await build({ configFile, logLevel: 'warn', plugins: [reword], build: { outDir: join(dist, 'web') } })
  return { ...today, relay: join(dist, 'relay/beckon-relay.js'), web: join(dist, 'web') }
}

const scriptIn = (html: string) => /src="(\/assets\/[^"]+\.js)"/.exec(html)[1]

test.each([
  ['262e14e', 'today', () => buildRelease('262e14e'), () => today],
  ['1719ce4', 'today', () => buildRelease('1719ce4'), () => today],
  ['today', 'the next release', () => today, buildNext],
])('the installed app of %s becomes that of %s, keeps its draft, and opens offline', async (_, __, from, to) => {
  const [{ relay, ada }, next, browser] = await Promise.all([startRelayOf(from()), to(), launchChromium()])
  onTestFinished(relay.remove)
  onTestFinished(() => browser.close())
  const question = (await ada.agent.post('/questions', { message: 'Ship **it**?' })).body
  const page = await (await openContext(browser, { origin: relay.url, user: ada, size: 'desktop' })).newPage()
  const running = async () => scriptIn(await page.content())
  const stored = () =>
    page.evaluate(async () => {
      const lists = await Promise.all((await caches.keys()).map(async (name) => (await caches.open(name)).keys()))
      return lists.flat().map(({ url }) => new URL(url).pathname)
    })
  await page.goto(`/q/${question.id}`)
  await expect.poll(() => page.evaluate(() => navigator.serviceWorker.controller?.state)).toBe('activated')
  await answerBox(page).click()
  await answerBox(page).fill('Written before the upgrade')
  await attach(page, png())
  const old = await running()
  await expect.poll(stored).toContain(old)

  await relay.kill()
  relay.program = next.relay
  await relay.start()
  const fresh = scriptIn(await (await fetch(relay.url)).text())
  expect(fresh).not.toBe(old)
  await expect.poll(stored, { timeout: 30_000 }).not.toContain(old)
  // An old page reloads when the person next changes screens.
  const changeScreens = async () => {
    await page.getByRole('link', { name: /Inbox/ }).click({ timeout: 1000 })
    return running()
  }
  await expect.poll(changeScreens, { timeout: 30_000 }).toBe(fresh)

  await page.getByText('Ship it?').first().waitFor()
  await relay.kill()
  await (await page.context().newCDPSession(page)).send('Network.clearBrowserCache')
  await page.goto('/history')
  await page.getByRole('searchbox').waitFor()
  await page.goto(`/q/${question.id}`)
  await expect.poll(() => answerBox(page).inputValue()).toBe('Written before the upgrade')
  await button(page, 'Send').click()
  await shown(page, 'Queued')
  await relay.start()
  await expect
    .poll(async () => (await reread(ada, question)).answer, { timeout: 30_000 })
    .toMatchObject({ text: 'Written before the upgrade', attachments: [{ width: 8 }] })
})
