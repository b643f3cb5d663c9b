import { expect, onTestFinished, test } from 'vitest'
import { expectAccessible, lanUrl } from '../support/browser.ts'
import { answerBox, button, rowTexts, shown, useInbox } from '../support/browser-inbox.ts'
import { startProxy } from '../support/browser-proxy.ts'

const inbox = useInbox({ relayOptions: () => ({ env: { BECKON_PUBLIC_URL: 'https://beckon.example' } }) })
const { ask, open } = inbox

test('the inbox is live: the longest wait is first, and an agent that left sinks', async () => {
  const page = await open('/', { size: 'phone' })
  await shown(page, 'Nothing is waiting for you')
  await shown(page, 'Notifications open https://beckon.example')
  const [first, second] = [await ask({ message: '## First' }), await ask({ message: '**Second**' })]
  await ask({ message: '<b>Third</b>' })
  await expect.poll(() => rowTexts(page)).toEqual(['First', 'Second', '<b>Third</b>'])
  await expect.poll(() => page.title()).toBe('(3) Beckon')
  expect(await page.getByTitle(first.label).textContent()).toMatch(/shop.*main.*Codex.*just now/)

  await inbox.user.agent.post(`/questions/${first.id}/calls/${first.callId}/end`, { reason: 'cancelled' })
  await inbox.user.agent.post(`/questions/${second.id}/withdraw`)
  await expect.poll(() => rowTexts(page)).toEqual(['<b>Third</b>', 'First'])
  await page.getByRole('list', { name: 'Agent not waiting' }).getByText('First').waitFor()
  await expect.poll(() => page.title()).toBe('(2) Beckon')
  await expectAccessible(page)
})

test('on plain HTTP it says what needs HTTPS', async () => {
  const question = await ask()
  const page = await open(`/q/${question.id}`, { size: 'desktop', origin: lanUrl(inbox.relay) })
  await shown(page, 'This address has no HTTPS')
  expect(await page.evaluate(() => isSecureContext)).toBe(false)
  await button(page, 'Capture the screen').click()
  await shown(page, /Screen capture needs HTTPS.*paste a screenshot/)
})

test('a Chinese browser gets the app and the sample question in Chinese', async () => {
  const user = await inbox.relay.addUser('mei')
  const page = await open('/', { user, locale: 'zh-CN' })
  await expect.poll(async () => (await user.get('/settings')).body.language).toBe('zh-CN')
  await button(page, '发送示例问题').click()
  await page.getByRole('radio', { name: '游标分页' }).click()
  await button(page, '发送').click()
  await shown(page, 'mei 已回答')
  await page.locator('html[lang=zh-CN]').waitFor({ state: 'attached' })
})

test('a new question buzzes with no sound and counts on the badge, but takes no focus, and no row moves while pressed', async () => {
  const question = await ask()
  // Only a question that comes after the first list is new.
  const page = await open('/', { size: 'desktop' })
  await page.getByText('Ship it?').click()
  await expect.poll(() => page.title()).toBe('(1) Beckon')
  await page.getByRole('region', { name: 'Inbox' }).getByText('Notifications open').waitFor()
  await page.evaluate(() => {
    window.calls = []
    navigator.vibrate = () => calls.push('vibrate')
    navigator.setAppBadge = async (count) => (window.badge = count)
    OscillatorNode.prototype.start = () => calls.push('tone')
    OscillatorNode.prototype.stop = () => {}
  })
  await answerBox(page).click()
  await page.keyboard.type('before ')
  await ask({ message: 'Newer' })
  await expect.poll(() => page.evaluate(() => [window.badge, ...calls])).toEqual([2, 'vibrate'])
  await page.keyboard.type('after')
  expect(await answerBox(page).inputValue()).toBe('before after')

  await page.getByText('Newer').hover()
  await page.mouse.down()
  await inbox.user.agent.post(`/questions/${question.id}/withdraw`)
  await expect.poll(() => page.title()).toBe('(1) Beckon')
  expect(await rowTexts(page)).toEqual(['Ship it?', 'Newer'])
  await page.mouse.up()
  await expect.poll(() => rowTexts(page)).toEqual(['Newer', 'before after'])
})

test('a question that was sent to a teammate is set apart and not counted', async () => {
  await inbox.relay.addUser('lin')
  const team = (await inbox.user.post('/teams', { name: 'web' })).body
  await inbox.user.post(`/teams/${team.id}/members`, { name: 'lin' })
  await ask({ message: 'For Lin', to: 'lin' })
  await ask({ message: 'For me' })
  const page = await open('/')
  await page.getByRole('list', { name: 'With others' }).getByText('For Lin').click()
  await shown(page, 'Sent to lin')
  await expect.poll(() => page.title()).toBe('(1) Beckon')
})

test('an inbox of several pages is listed whole, and keeps its place', async () => {
  await Promise.all(
    Array.from({ length: 205 }, (_, index) => ask({ message: `Question ${index}`, run: undefined, call: undefined })),
  )
  const page = await open('/')
  await expect.poll(() => page.title()).toBe('(205) Beckon')
  await expect.poll(async () => new Set(await rowTexts(page)).size).toBe(205)

  await page.locator('.question-row').nth(30).click()
  await page.getByRole('link', { name: 'Back' }).click()
  await expect.poll(() => page.locator('.inbox-scroller').evaluate((list) => list.scrollTop)).toBeGreaterThan(1000)
})

test('behind a proxy that buffers the stream, it polls', async () => {
  const proxy = await startProxy(inbox.relay, ({ url }) => (url.endsWith('/events') ? 'hold' : undefined))
  onTestFinished(proxy.close)
  const page = await open('/healthz', { origin: proxy.url })
  await page.clock.install()
  await Promise.all([page.waitForRequest('**/events'), page.goto('/')])
  await shown(page, 'Nothing is waiting for you')
  await ask({ message: 'Through the proxy' })
  await page.clock.fastForward(4_000)
  await shown(page, 'Through the proxy')
})

test('a stream that died unnoticed is replaced on return to the foreground, and by the watchdog', async () => {
  const page = await open('/healthz')
  await page.clock.install()
  await page.addInitScript(() => {
    window.EventSource = class extends EventSource {
      constructor(url) {
        super(url)
        window.greeted = undefined
        this.addEventListener('hello', () => (window.greeted = this))
      }
    }
  })
  await page.goto('/')
  const killStream = async () => {
    await expect.poll(() => page.evaluate(() => Boolean(window.greeted))).toBe(true)
    await page.evaluate(() => window.greeted.close())
  }

  await killStream()
  await ask({ message: 'While in the background' })
  await page.evaluate(() => document.dispatchEvent(new Event('visibilitychange')))
  await shown(page, 'While in the background')

  await killStream()
  await ask({ message: 'While silent' })
  await page.clock.fastForward(60_000)
  await shown(page, 'While silent')
})
