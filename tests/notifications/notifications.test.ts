import { randomUUID } from 'node:crypto'
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest'
import { signIn } from '../support/api.ts'
import { expectAccessible, lanUrl, openPage } from '../support/browser.ts'
import { button, shown } from '../support/browser-inbox.ts'
import { readPixels } from '../support/pixels.ts'
import { startPushService, startService } from '../support/push.ts'
import { launchRelay } from '../support/relay-process.ts'

const path = '/settings/notifications'
const allowed = { permissions: ['notifications'], serviceWorkers: 'allow' }
let relay: Awaited<ReturnType<typeof launchRelay>>
let user: Awaited<ReturnType<typeof relay.addUser>>

beforeAll(async () => {
  relay = await launchRelay()
})
// Settings, channels and being at the desktop outlast a test, and each of them holds back another's notifications.
beforeEach(async () => {
  user = await relay.addUser(randomUUID())
})
afterAll(() => relay?.remove())

const open = (options) => openPage(relay, { user, ...options })

async function standIn(start = startService) {
  const service = await start()
  onTestFinished(service.close)
  return service
}

const channels = async () => (await user.get('/channels')).body.items
const yesOrNo = [{ label: 'Yes' }, { label: 'No' }]
const ask = async (message, options = yesOrNo) => (await user.agent.post('/questions', { message, options })).body
const answerTo = async ({ id }) => (await user.get(`/questions/${id}`)).body.answer

/** Gives the page's worker `list()`. Chromium forgets a notification that is being shown while they are listed. */
async function watchNotifications(page) {
  await page.evaluate(() => navigator.serviceWorker.ready)
  await expect.poll(() => workerOf(page)).toBeDefined()
  await workerOf(page).evaluate(() => {
    const { registration } = self
    const show = registration.showNotification.bind(registration)
    const showing = new Set()
    registration.showNotification = (...args) => {
      const shown = show(...args).finally(() => showing.delete(shown))
      showing.add(shown)
      return shown
    }
    self.list = async () => {
      while (showing.size > 0) await Promise.all(showing)
      return registration.getNotifications()
    }
  })
}

const workerOf = (page) => page.context().serviceWorkers()[0]

const notificationsOf = (page) =>
  workerOf(page).evaluate(async () =>
    (await self.list()).map(({ title, body, tag, actions }) => ({
      title,
      body,
      tag,
      actions: actions.map((action) => action.title),
    })),
  )

describe('the settings screen', () => {
  test('a pasted Bark URL is tested and corrected, and a later failure is explained everywhere', async () => {
    const bark = await standIn()
    const page = await open({ path })
    await button(page, 'Add').click()
    await page.getByLabel('Bark URL or key').fill('http://nas.lan.test:8080/ExampleDeviceKey123456/Sample text')
    expect(await page.getByLabel('Key', { exact: true }).inputValue()).toBe('ExampleDeviceKey123456')
    await button(page, 'Add and test').click()
    await shown(page, 'BECKON_OUTBOUND_ALLOW=nas.lan.test:8080')
    await page.getByText('More options').click()
    await page.getByLabel('Sound').fill('bell')
    await expectAccessible(page)
    await page.getByLabel('Server', { exact: true }).fill(bark.url)
    const unknownKey = { status: 400, body: { code: 400, message: 'failed to get device token' } }
    bark.replies.push(unknownKey)
    await button(page, 'Add and test').click()
    await shown(page.getByRole('dialog'), 'does not know this key')
    await page.getByLabel('Key', { exact: true }).fill('CorrectedKey')
    await button(page, 'Add and test').click()
    await shown(page, 'Working')
    expect(bark.requests[1].json).toMatchObject({ device_key: 'CorrectedKey', sound: 'bell' })
    expect(await channels()).toHaveLength(1)

    bark.always = unknownKey
    const question = await ask('Ship it?')
    await shown(page, 'does not know this key')
    await expectAccessible(page)
    await page.goto(`/q/${question.id}`)
    await button(page, 'Details').click()
    await shown(page.getByRole('dialog'), 'does not know this key')
    await page.goto('/')
    await shown(page, 'Notifications are not getting through to Bark.')

    await page.getByRole('link', { name: 'See how to fix it' }).click()
    await button(page, 'Correct the address').click()
    await page.getByLabel('Bark URL or key').fill(`${bark.url}/ThirdKey`)
    await expectAccessible(page)
    bark.always = { status: 200 }
    await button(page, 'Save and test').click()
    await shown(page, 'Working')
    expect(bark.requests.at(-1).json).toMatchObject({ device_key: 'ThirdKey', sound: 'bell' })

    await button(page, 'Add').click()
    await page.getByLabel('Bark URL or key').fill(`${bark.url}/ThirdKey`)
    await button(page, 'Add and test').click()
    await shown(page, 'You already had this channel')
    expect(await channels()).toMatchObject([{ options: { sound: 'bell' } }])
    await button(page, 'Change Bark').click()
    await button(page, 'Remove').click()
    await button(page.getByRole('dialog', { name: 'Remove Bark?' }), 'Remove').click()
    await shown(page, 'None yet')
  })

  test("a failure is brought into sight, above a dialog too, and stays with its own kind's form", async () => {
    const bark = await standIn()
    bark.always = { status: 400, body: { code: 400, message: 'failed to get device token' } }
    const page = await open({ path, viewport: { width: 390, height: 500 } })
    const dialog = page.getByRole('dialog')
    await button(page, 'Add').click()
    await page.getByLabel('Bark URL or key').fill(`${bark.url}/WrongKey`)
    await page.getByLabel('Bark URL or key').press('Enter')
    const { y, height } = await dialog.getByRole('alert').boundingBox()
    expect.soft([y >= 0, y + height <= 501]).toEqual([true, true])
    await page.getByRole('radio', { name: 'ntfy' }).check()
    await page.getByLabel('Topic URL').waitFor()
    expect.soft(await dialog.getByRole('alert').count()).toBe(0)

    await button(dialog, 'Close').click()
    await button(page, 'Change Bark').click()
    await page.route('**/api/v1/channels/*', (route) => route.abort())
    await button(page, 'Remove').click()
    await button(page.getByRole('dialog', { name: 'Remove Bark?' }), 'Remove').click()
    const toast = page.locator('.toast[data-tone=danger]')
    const pixels = await readPixels(page, await toast.screenshot())
    expect(pixels.at(30, 3)).toEqual([255, 255, 255])
  })

  test("quiet hours are saved when asked, in the browser's time zone, and kept while off, and a pause shows in the inbox until it is lifted", async () => {
    const page = await open({ path, size: 'desktop', timezoneId: 'Asia/Tokyo' })
    const settings = async () => (await user.get('/notifications/settings')).body
    await page.getByRole('switch', { name: 'Quiet hours' }).click()
    await expect.poll(settings).toMatchObject({ quietHours: { end: '07:00' } })
    const [from, until] = [page.getByLabel('From'), page.getByLabel('Until')]
    await until.press('1')
    await shown(page, 'Not saved yet. Quiet hours are still 22:00 to 07:00.')
    await until.fill('08:30')
    const { quietHours } = await settings()
    expect(quietHours.end).toBe('07:00')
    await user.patch('/notifications/settings', { quietHours: { ...quietHours, start: '23:00' } })
    await expect.poll(() => from.inputValue()).toBe('23:00')
    await button(page, 'Save times').click()
    await page.getByText('Not saved yet').waitFor({ state: 'detached' })
    await page.getByRole('switch', { name: 'Quiet hours' }).click()
    await expect.poll(settings).toMatchObject({ quietHours: null })
    await page.reload()
    await page.getByRole('switch', { name: 'Quiet hours' }).click()
    await page.getByRole('switch', { name: 'Pause all' }).click()
    await expect
      .poll(settings)
      .toMatchObject({ paused: true, quietHours: { start: '23:00', end: '08:30', timeZone: 'Asia/Tokyo' } })
    await page.getByRole('link', { name: 'Inbox' }).click()
    await button(page, 'Resume').click()
    await expect.poll(settings).toMatchObject({ paused: false })
  })

  test('advice on adding a channel is in Chinese, even after another device was used in English', async () => {
    const page = await open({ path, locale: 'zh-CN' })
    await button(page, '添加').click()
    await expect.poll(async () => (await user.get('/settings')).body.language).toBe('zh-CN')
    await user.patch('/settings', { language: 'en' })
    await page.getByLabel('Bark 网址或密钥').fill('http://nas.lan.test:8080/ExampleDeviceKey123456')
    await button(page, '添加并测试').click()
    await page.getByText(/^中继只通过 HTTPS 发送。.*并重启。$/).waitFor()
  })

  test('signing another browser out and changing the password each offer to remove the channels of a lost phone', async () => {
    const { url } = await standIn()
    for (const label of ['Lost', 'Old', 'Mine']) await user.post('/channels', { kind: 'bark', url, key: label, label })
    await signIn(relay.url, user.name, user.password)
    const page = await open({ path: '/settings/account' })
    const dialog = page.getByRole('dialog')
    await button(page, 'Sign out Another program').click()
    await dialog.getByRole('switch', { name: 'Remove Lost' }).check()
    await expectAccessible(page)
    await button(dialog, 'Sign out').click()
    await dialog.waitFor({ state: 'detached' })
    expect((await user.get('/sessions')).body.items).toHaveLength(1)

    await button(page, 'Change password').click()
    await dialog.getByLabel('Current password').fill(user.password)
    await dialog.getByLabel('New password').fill('another password')
    await dialog.getByRole('switch', { name: 'Remove Old' }).check()
    await button(dialog, 'Change password').click()
    await shown(page, 'Your password is changed.')
    expect(await channels()).toMatchObject([{ label: 'Mine' }])
  })

  test('each thing that stands in the way of push has its steps', async () => {
    await shown(await open({ path, origin: lanUrl(relay) }), 'Push notifications need HTTPS')

    const userAgent = 'Mozilla/5.0 (iPhone; CPU iPhone OS 18_4 like Mac OS X) AppleWebKit/605.1.15'
    const iphone = await open({ path: '/healthz', userAgent })
    await iphone.addInitScript(() => Object.defineProperty(Notification, 'permission', { value: 'denied' }))
    await iphone.goto(path)
    await shown(iphone, 'Turn on Allow Notifications')

    await iphone.addInitScript(() => delete window.Notification && delete window.PushManager)
    await iphone.goto(path)
    await shown(iphone, 'Choose Add to Home Screen')
  })

  test('a subscription that vanishes is made again on the return to the foreground', async () => {
    const [first, second] = [await standIn(startPushService), await standIn(startPushService)]
    const page = await open({ path: '/healthz', ...allowed })
    // Chromium subscribes only through Google. Firefox does so for real in `npm run test:devices`.
    await page.addInitScript(
      (subscriptions) => {
        PushManager.prototype.getSubscription = async () => window.subscription
        PushManager.prototype.subscribe = async () => {
          const json = subscriptions.shift()
          if (!json) throw new DOMException('Registration failed', 'AbortError')
          window.subscription = { endpoint: json.endpoint, options: {}, toJSON: () => json }
          return window.subscription
        }
      },
      [null, first.subscription, second.subscription],
    )
    await page.goto(path)
    await button(page, 'Turn on').click()
    await shown(page, 'could not reach its push service')
    await button(page, 'Turn on').click()
    await shown(page, 'Test them or turn them off')
    const [{ id }] = await channels()
    await page.evaluate(() => {
      window.subscription = null
      document.dispatchEvent(new Event('visibilitychange'))
    })
    await expect.poll(channels).toMatchObject([{ id, host: new URL(second.url).host }])
  })
})

describe('the service worker', () => {
  /** A page whose worker is handed each push that the relay sends. */
  async function openWithPush() {
    const push = await standIn(startPushService)
    // Not the app, which would clear notifications by itself.
    const page = await open({ path: '/healthz', ...allowed })
    await page.evaluate(() => navigator.serviceWorker.register('/sw.js'))
    await watchNotifications(page)
    await user.post('/channels', { kind: 'webpush', subscription: push.subscription })
    const cdp = await page.context().newCDPSession(page)
    const registered = new Promise((resolve) =>
      cdp.on(
        'ServiceWorker.workerRegistrationUpdated',
        ({ registrations: [first] }) => first && resolve(first.registrationId),
      ),
    )
    await cdp.send('ServiceWorker.enable')
    const deliver = async (data) =>
      cdp.send('ServiceWorker.deliverPushMessage', { origin: relay.url, registrationId: await registered, data })

    async function notified(message, options?) {
      const index = push.requests.length
      const question = await ask(message, options)
      await deliver(JSON.stringify(await push.push(index)))
      await expect.poll(() => notificationsOf(page)).toContainEqual(expect.objectContaining({ tag: question.id }))
      return question
    }
    const click = ({ id }, init = {}) =>
      workerOf(page).evaluate(
        async ({ tag, init }) => {
          const notification = (await self.list()).find((each) => each.tag === tag)
          const event = new NotificationEvent('notificationclick', { notification, ...init })
          // Only a real tap lets a worker take the focus or open a window, so those two are refused here.
          await new Promise((resolve) =>
            self.dispatchEvent(Object.assign(event, { waitUntil: (work) => work.then(resolve, resolve) })),
          )
        },
        { tag: id, init },
      )
    return { page, deliver, notified, click }
  }

  test('buttons and a reply answer from the notification, and a reply that comes too late is kept', async () => {
    const { page, notified, click } = await openWithPush()
    const two = await notified('Two options?')
    expect(await notificationsOf(page)).toMatchObject([{ actions: ['Yes', 'No'] }])
    await click(two, { action: '1' })
    expect(await answerTo(two)).toMatchObject({ choices: [1] })

    const three = await notified('Three options?', [...yesOrNo, { label: 'Later' }])
    await expect.poll(() => notificationsOf(page)).toMatchObject([{ actions: ['Reply'] }])
    await click(three, { action: 'reply', reply: '明天' })
    expect(await answerTo(three)).toMatchObject({ text: '明天' })

    const late = await notified('Withdrawn?', [])
    await user.agent.post(`/questions/${late.id}/withdraw`)
    await click(late, { action: 'reply', reply: 'My careful words' })
    await expect.poll(() => notificationsOf(page)).toMatchObject([{ body: expect.stringContaining('was not sent') }])
    await page.goto('/')
    await shown(page, 'My careful words')
  })

  test('a push is silent while the app is in front, and a report that was done is cleared', async () => {
    const { page, deliver, notified } = await openWithPush()
    const isSilent = ({ id }) =>
      workerOf(page).evaluate(async (tag) => (await self.list()).find((each) => each.tag === tag).silent, id)
    // Headless Chromium gives every page the focus.
    const inFront = await notified('In front?')
    await page.goto('about:blank')
    expect([await isSilent(inFront), await isSilent(await notified('Away?'))]).toEqual([true, false])

    const report = { title: 'Offline', tag: 'gone', navigate: `${relay.url}/r/gone`, data: {} }
    await deliver(JSON.stringify({ notification: report }))
    await expect.poll(() => notificationsOf(page)).toContainEqual(expect.objectContaining({ tag: 'gone' }))
    await notified('Another?')
    await expect.poll(() => notificationsOf(page)).not.toContainEqual(expect.objectContaining({ tag: 'gone' }))
  })

  test('a long question has no buttons and opens on a tap, stale ones are cleared, and any push shows something', async () => {
    const { page, deliver, notified, click } = await openWithPush()
    const stale = await notified('Stale?')
    await user.post(`/questions/${stale.id}/answer`, { choices: [0] })
    const long = await notified('A long question. '.repeat(30))
    await expect.poll(() => notificationsOf(page)).toMatchObject([{ tag: long.id, actions: [] }])
    await page.goto('/settings')
    await page.getByRole('heading').first().waitFor()
    await click(long)
    await page.waitForURL(`**/q/${long.id}`)
    await deliver('not JSON')
    await expect.poll(() => notificationsOf(page)).toMatchObject([{ title: 'Beckon', body: '' }])
  })
})

/** Types until the page has told the relay that someone is using it. */
async function untilPresent(page) {
  // Only a question that comes after the first list is new.
  await shown(page, 'Nothing is waiting for you')
  // The mouse may have caused the report already, and the next is not due for a while.
  const hasReported = () => performance.getEntriesByType('resource').some(({ name }) => name.endsWith('/presence'))
  await expect.poll(() => page.keyboard.press('Shift').then(() => page.evaluate(hasReported))).toBe(true)
}

test('with no subscription an open page notifies and clears, and using the desktop app holds the phone back', async () => {
  const page = await open({ size: 'desktop', ...allowed })
  await watchNotifications(page)
  await untilPresent(page)
  await page.evaluate(() => {
    document.hasFocus = () => false
    dispatchEvent(new Event('blur'))
  })
  const question = await ask('From the page?')
  await expect
    .poll(() => notificationsOf(page))
    .toMatchObject([{ tag: question.id, body: 'From the page?\n1. Yes\n2. No' }])
  await user.post(`/questions/${question.id}/answer`, { choices: [0] })
  await expect.poll(() => notificationsOf(page)).toEqual([])

  await user.post('/channels', { kind: 'bark', url: `${(await standIn()).url}/key` })
  await page.evaluate(() => delete document.hasFocus)
  await untilPresent(page)
  const held = await ask('Held?')
  await expect
    .poll(async () => (await user.get(`/questions/${held.id}/deliveries`)).body.items[0].reason)
    .toBe('desktop')
})

test('an open tab chimes only from the background, and not in quiet hours', async () => {
  const page = await open({ size: 'desktop' })
  await untilPresent(page)
  await page.evaluate(() => {
    window.calls = []
    navigator.vibrate = () => calls.push('vibrate')
    OscillatorNode.prototype.start = () => calls.push('tone')
    OscillatorNode.prototype.stop = () => {}
    // Each question comes long after the last sound.
    const now = performance.now.bind(performance)
    performance.now = () => now() + (window.skipped ?? 0)
  })
  async function callsFor(message) {
    await page.evaluate(() => Object.assign(window, { skipped: (window.skipped ?? 0) + 1e6, calls: [] }))
    const [reply] = await Promise.all([page.waitForResponse(/notifications\/page/), ask(message)])
    await reply.finished()
    return () => page.evaluate(() => [...new Set(calls)].sort())
  }
  await expect.poll(await callsFor('In front')).toEqual(['vibrate'])
  await page.evaluate(() => {
    document.hasFocus = () => false
  })
  await expect.poll(await callsFor('Behind')).toEqual(['tone', 'vibrate'])

  const timeIn = (hours) => new Date(Date.now() + hours * 3_600_000).toISOString().slice(11, 16)
  await user.patch('/notifications/settings', { quietHours: { start: timeIn(-1), end: timeIn(1), timeZone: 'UTC' } })
  const calls = await callsFor('At night')
  await page.getByText('At night').waitFor()
  expect(await calls()).toEqual([])
})

test('a present user is offered remote mode once, and a second device leaves their language alone', async () => {
  const settings = async () => (await user.get('/settings')).body
  await user.patch('/settings', { remoteModeOffered: false })
  const first = await open({ locale: 'zh-CN' })
  await first.getByText('远程模式现在可以一直开着').waitFor()
  await expect.poll(settings).toMatchObject({ language: 'zh-CN' })
  const second = await open({})
  await second.getByText('Remote mode can now stay on').waitFor()
  await second.getByText('First steps').waitFor()
  const { y, height } = await button(second, 'Turn on').boundingBox()
  expect(y + height, 'it is in sight').toBeLessThan(second.viewportSize().height / 2)
  await button(second, 'Turn on').click()
  await first.getByText('远程模式现在可以一直开着').waitFor({ state: 'detached' })
  expect(await settings()).toMatchObject({ remoteMode: true, language: 'zh-CN' })

  await second.goto(path)
  await second.getByLabel('When an agent stops or needs permission').selectOption('After 2 min')
  await second.getByLabel('Language of notifications').selectOption('English')
  await expect.poll(settings).toMatchObject({ awaySeconds: 120, language: 'en' })
})
