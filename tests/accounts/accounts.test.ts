import { readFileSync } from 'node:fs'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { apiCaller, asToken, signIn } from '../support/api.ts'
import { expectAccessible, lanUrl, openPage } from '../support/browser.ts'
import { button } from '../support/browser-inbox.ts'
import { launchRelay, password } from '../support/relay-process.ts'

// The tests follow one relay from its first start, so each builds on those before it.
let relay: Awaited<ReturnType<typeof launchRelay>>
let root: Awaited<ReturnType<typeof signIn>>
beforeAll(async () => {
  relay = await launchRelay()
})
afterAll(() => relay?.remove())

const open = (options = {}) => openPage(relay, options)
const pathOf = (url) => url.replace(/^https?:\/\/[^/]+/, '')
const signedInAs = (page) => page.evaluate(async () => (await (await fetch('/api/v1/me')).json()).name)
const inApp = (page) => page.getByRole('navigation').first().waitFor()

async function enter(page, name, secret, action) {
  await page.getByLabel('Name').fill(name)
  await page.getByLabel('Password').fill(secret)
  await button(page, action).click()
}

test('the printed set-up link makes the admin, and says so when it is opened again', async () => {
  await expect.poll(() => relay.output).toMatch(/\/setup#[\w-]+/)
  const [link] = relay.output.match(/\/setup#[\w-]+/)
  const page = await open()
  await page.getByText('This relay has no admin yet').waitFor()
  await expectAccessible(page)

  await page.goto(`${link}.`)
  await enter(page, 'root', password, 'Create account')

  await page.getByText('For Docker, or an agent on another machine').click()
  await page.getByText(`login ${relay.url} --setup`).waitFor()
  expect(page.url()).toBe(`${relay.url}/`)
  await page.goto(link)
  await page.getByText('This relay is already set up.').waitFor()
  root = await signIn(relay.url, 'root', password)
})

test('a refusal that was on its way during the sign-in does not sign the user out', async () => {
  const page = await open({ path: '/healthz' })
  const held = []
  await page.route('**/api/v1/settings', (route) => (held.length > 0 ? route.continue() : held.push(route)))
  await page.goto('/history')
  await expect.poll(() => held).toHaveLength(1)
  const [route] = held
  const response = await route.fetch()
  expect(response.status()).toBe(401)
  await enter(page, 'root', password, 'Sign in')
  await inApp(page)

  await route.fulfill({ response })
  await (await route.request().response()).finished()
  await page.getByRole('link', { name: 'Agents' }).click()
  await page.getByRole('heading', { name: 'Agents', exact: true }).waitFor()
})

test("a login's link survives signing in, a wrong password keeps what was typed, and approval gives the token", async () => {
  const agent = apiCaller(relay.url)
  const grant = (
    await agent.post('/device/code', { label: 'build-box' }, { headers: { 'x-forwarded-for': '203.0.113.9' } })
  ).body
  const page = await open({ path: pathOf(grant.verification_uri_complete) })
  await enter(page, ' ROOT ', 'not the password', 'Sign in')
  await page.getByRole('alert').getByText('The name or the password is wrong.').waitFor()
  await page.getByLabel('Password').fill(password)
  await page.keyboard.press('Enter')

  await page.getByText(grant.user_code).waitFor()
  await page.getByText('That is not this device’s address.').waitFor()
  await expectAccessible(page)
  await button(page, 'Approve').click()

  await page.getByRole('heading', { name: 'Approved' }).waitFor()
  const { access_token } = (await agent.post('/device/token', grant)).body
  expect((await asToken(relay.url, access_token).get('/agent')).body).toMatchObject({
    user: 'root',
    tokenLabel: 'build-box',
  })
})

test('a typed code can be denied, in Chinese too', async () => {
  const agent = apiCaller(relay.url)
  const grant = (await agent.post('/device/code')).body
  const page = await open({ user: root, locale: 'zh-CN', path: '/device' })
  await page.getByLabel('代码').fill(grant.user_code.toLowerCase())
  await button(page, '继续').click()
  await button(page, '拒绝').click()

  await page.getByRole('heading', { name: '已拒绝' }).waitFor()
  expect((await agent.post('/device/token', grant)).body.error.code).toBe('access_denied')
})

test('a token made by hand works until it is revoked, and the switch sets remote mode', async () => {
  const page = await open({ user: root, size: 'desktop', path: '/settings/agents' })
  const dialog = page.getByRole('dialog')
  await button(page, 'Make a token by hand').click()
  await dialog.getByLabel('Label').fill('nightly')
  await dialog.getByLabel('Expires').selectOption('30')
  await button(dialog, 'Create token').click()
  const agent = asToken(relay.url, await dialog.locator('code').first().innerText())
  await expectAccessible(page)
  await button(dialog, 'Done').click()

  await page.getByRole('switch', { name: /^Remote mode/ }).click()
  await expect.poll(async () => (await agent.get('/agent')).body.remoteMode).toBe(false)
  await expectAccessible(page)

  await button(page, 'Revoke nightly').click()
  await button(dialog, 'Revoke').click()
  await page.getByText('nightly').waitFor({ state: 'detached' })
  expect((await agent.get('/agent')).status).toBe(401)
})

test('a phone signs in with the short code, gets the page that it came for, and is signed out at once from the desktop', async () => {
  const origin = lanUrl(relay)
  const desktop = await open({ user: root, size: 'desktop', origin, path: '/settings/account' })
  await button(desktop, 'Add a phone').click()
  await desktop.getByRole('img', { name: 'QR code' }).waitFor()
  await expectAccessible(desktop)

  const phone = await open({
    origin,
    path: '/history',
    userAgent: 'Mozilla/5.0 (Linux; Android 14) Chrome/130.0 Mobile',
  })
  await button(phone, 'Use a code instead').click()
  await phone.getByLabel('Code').fill(await desktop.locator('.short-code').innerText())
  await button(phone, 'Sign in').click()
  await phone.getByRole('heading', { name: 'History' }).waitFor()

  await desktop.getByText('The new device is signed in.').waitFor()
  await expectAccessible(desktop)
  await button(desktop, 'Sign out Chrome, Android').click()
  // The dialog reads the channels, and its button moves once they have come.
  await desktop.locator('dialog:not(:has(.spinner))').waitFor()
  await button(desktop.getByRole('dialog'), 'Sign out').click()
  await phone.getByRole('heading', { name: 'Sign in to Beckon' }).waitFor()
})

test("opening a QR code's link spends nothing until its button is pressed", async () => {
  const page = await open({ path: pathOf((await root.post('/pairings')).body.url) })
  await button(page, 'Sign in as root').waitFor()
  expect(await signedInAs(page)).toBeUndefined()
  await page.reload()
  await button(page, 'Sign in as root').click()
  await inApp(page)
  expect(await signedInAs(page)).toBe('root')
})

async function takeLink(page) {
  const dialog = page.getByRole('dialog').last()
  const link = pathOf(await dialog.locator('code').innerText())
  await button(dialog, 'Done').click()
  return link
}

test("an admin's invitation makes an account in the team, once", async () => {
  await root.post('/teams', { name: 'ops' })
  const admin = await open({ user: root, path: '/settings/admin' })
  await button(admin, 'Invite').click()
  await admin.getByRole('dialog').getByLabel('Team').selectOption('ops')
  await button(admin, 'Make link').click()
  const invitation = await takeLink(admin)
  await expectAccessible(admin)

  const page = await open({ path: invitation })
  await page.getByText('root invites you to the team ops.').waitFor()
  await enter(page, 'ada', password, 'Create account')
  await inApp(page)

  await page.goto(invitation)
  await page.getByRole('heading', { name: 'This link does not work' }).waitFor()
})

test("a user who has an account signs in at a team's invitation, and joins", async () => {
  await root.post('/teams', { name: 'design' })
  const { url } = (await root.post('/invitations', { team: 'design' })).body
  const page = await open({ size: 'desktop', path: pathOf(url) })
  await button(page, 'I have an account').click()
  await enter(page, 'ada', password, 'Sign in')
  await button(page, 'Join design').click()
  await inApp(page)
  expect((await root.get('/teams')).body.items.find(({ name }) => name === 'design').members).toHaveLength(2)
})

test("an admin's reset link sets a new password, and the user is told who reset it", async () => {
  const page = await open({ user: root, path: '/settings/admin' })
  await page.getByRole('button', { name: /^ada/ }).click()
  await button(page, 'Reset password').click()
  await button(page.getByRole('dialog', { name: 'Reset the password of ada' }), 'Reset password').click()

  await page.goto(await takeLink(page))
  await page.getByLabel('New password').fill('a second password')
  await button(page, 'Set password').click()

  await page
    .locator('.inbox-scroller > :first-child')
    .getByText(/^By root, on/)
    .waitFor()
  expect(await signedInAs(page)).toBe('ada')
})

test('the audit log is filtered and exported', async () => {
  const page = await open({ user: root, locale: 'zh-CN', path: '/settings/admin/audit' })
  await page.getByText('创建邀请 · ops').waitFor()
  await expectAccessible(page)

  await page.getByLabel('显示').selectOption('password')

  await expect.poll(() => page.getByRole('main').getByRole('listitem').count()).toBe(2)
  await page.getByText('重置密码 · ada').waitFor()
  await page.getByText('使用重置链接').waitFor()
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('link', { name: '导出 CSV' }).click(),
  ])
  expect(readFileSync(await download.path(), 'utf8').match(/password\.\w+|session\.\w+/g)).toEqual([
    'password.changed',
    'password.reset',
  ])
})

test('a user changes their password, exports their data and deletes their account', async () => {
  const user = await signIn(relay.url, 'ada', 'a second password')
  const page = await open({ user, path: '/settings/account' })
  const dialog = page.getByRole('dialog')
  await button(page, 'Change password').click()
  await dialog.getByLabel('Current password').fill('a second password')
  await dialog.getByLabel('New password').fill('a third password')
  await button(dialog, 'Change password').click()
  await page.getByText('Your password is changed.').waitFor()

  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('link', { name: 'Download' }).click(),
  ])
  expect(JSON.parse(readFileSync(await download.path(), 'utf8')).user.name).toBe('ada')

  await page.getByRole('button', { name: /^Delete account/ }).click()
  await dialog.getByLabel('Current password').fill('a third password')
  await button(dialog, 'Delete account').click()
  await page.getByRole('heading', { name: 'Sign in to Beckon' }).waitFor()
  expect((await root.get('/users')).body.items).toMatchObject([{ name: 'root' }])
})
