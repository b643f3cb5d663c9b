import { defaultSettings } from '@beckon/contract'
import { afterEach, expect, test } from 'vitest'
import { expectAccessible } from '../support/browser.ts'
import { button, useInbox } from '../support/browser-inbox.ts'

const inbox = useInbox()

const saved = async () => (await inbox.user.get('/settings')).body

afterEach(() => inbox.user.patch('/settings', defaultSettings))

test('sound, vibration and quick replies are saved', async () => {
  const page = await inbox.open('/settings/general', { size: 'phone' })
  await page.getByRole('slider', { name: 'Volume' }).fill('25')
  await page.getByRole('switch', { name: 'Play a sound' }).uncheck()
  await page.getByRole('switch', { name: 'Vibrate' }).uncheck()
  await expect.poll(saved).toMatchObject({ soundVolume: 25, soundMuted: true, vibrate: false })

  for (const reply of ['Go on', 'Stop', 'Later']) {
    await page.getByLabel('New quick reply').fill(reply)
    await button(page, 'Add').click()
    await button(page, `Edit: ${reply}`).waitFor()
  }
  await button(page, 'Move up: Stop').click()
  await button(page, 'Move up: Go on').waitFor()
  await button(page, 'Edit: Later').click()
  await button(page, 'Delete').click()
  await button(page, 'Edit: Go on').click()
  await page.getByRole('dialog').getByRole('textbox').fill('Go on, with tests')
  await button(page.getByRole('dialog'), 'Save').click()
  await button(page, 'Edit: Go on, with tests').waitFor()
  expect((await saved()).quickReplies).toEqual(['Stop', 'Go on, with tests'])
  await expectAccessible(page)
})

test('the theme and the language apply at once and outlive a reload, and a switch that is not saved goes back', async () => {
  const page = await inbox.open('/settings/general')
  await page.getByRole('radio', { name: 'Dark' }).check()
  await page.getByRole('radio', { name: '简体中文' }).check()
  await page.getByRole('heading', { name: '快捷回复' }).waitFor()
  await page.reload()
  await page.getByRole('radio', { name: '深色', checked: true }).waitFor()
  await page.locator('html[data-theme=dark]').waitFor({ state: 'attached' })

  const vibrate = page.getByRole('switch', { name: '振动' })
  await vibrate.waitFor()
  await page.context().setOffline(true)
  await vibrate.click()
  await page.getByText('无法连接中继。请检查').waitFor()
  await expect.poll(() => vibrate.isChecked()).toBe(true)
})

test('edits to the check-in settings outlast leaving the page until they are saved', async () => {
  const page = await inbox.open('/settings/general')
  const interval = page.getByLabel('Seconds between check-ins')
  await interval.fill('5 min')
  await page.getByText('Enter a whole number from 1 to 86400').waitFor()
  await interval.fill('1')
  await page.getByRole('group', { name: 'Text at a check-in' }).getByRole('radio', { name: 'My own' }).check()
  await page.getByRole('textbox', { name: 'Text at a check-in' }).fill('Tidy the tests meanwhile')
  await page.getByRole('group', { name: 'Text after each reply' }).getByRole('radio', { name: 'None' }).check()
  await page.goto('/')
  await page.goBack()
  await page.getByText('Not saved yet').waitFor()
  await button(page, 'Save').click()
  await page.getByText('Not saved yet').waitFor({ state: 'detached' })
  await expect
    .poll(saved)
    .toMatchObject({ checkInSeconds: 1, checkInText: 'Tidy the tests meanwhile', replySuffix: '' })
})

test('on a slow network, a screen shows that it is loading until its code has come', async () => {
  const page = await inbox.open('/api/v1/relay')
  const held = []
  await page.route(/assets\/screens-.*\.js$/, (route) => held.push(route))
  await page.goto('/', { waitUntil: 'commit' })
  await page.getByRole('link', { name: 'History' }).click()
  await page.locator('main > .spinner').waitFor()
  await expect.poll(() => held.length).toBe(1)
  await held[0].continue()
  await page.getByRole('heading', { name: 'History' }).waitFor()
})
