import { beforeEach, expect, test } from 'vitest'
import { button, shown, useInbox } from '../support/browser-inbox.ts'

const inbox = useInbox()
const { ask, openStale } = inbox
// A user who has chosen no language gets one saved as the page loads.
beforeEach(() => inbox.user.patch('/settings', { language: 'en', remoteMode: false, quickReplies: ['Go on', 'Stop'] }))

/** Makes the page read everything again. */
const resync = (page) => page.evaluate(() => dispatchEvent(new Event('online')))
const remoteMode = (page, checked) => page.getByRole('switch', { name: 'Remote mode', checked, disabled: false })

/** Lets the relay serve the request that `act` causes, and keeps its reply from the page until it may `arrive` or is `cut`. */
async function hold(page, call, act, { refused = false } = {}) {
  const [method, path] = call.split(' ')
  const held = []
  await page.route(`**/api/v1${path}`, (route) =>
    held.length > 0 || route.request().method() !== method ? route.fallback() : held.push(route),
  )
  await act()
  await expect.poll(() => held).toHaveLength(1)
  const [route] = held
  const response = await route.fetch()
  expect(response.ok()).toBe(!refused)
  const drawn = () => page.evaluate(() => fetch('/healthz').then(() => new Promise(requestAnimationFrame)))
  return { arrive: () => route.fulfill({ response }).then(drawn), cut: () => route.abort().then(drawn) }
}

async function openAgents() {
  const page = await openStale('/agents')
  await remoteMode(page, false).waitFor()
  return page
}

test('an older read of the settings does not undo a newer one', async () => {
  const page = await openAgents()
  const older = await hold(page, 'GET /settings', () => resync(page))
  await inbox.user.patch('/settings', { remoteMode: true })
  await resync(page)
  await remoteMode(page, true).waitFor()
  await older.arrive()
  expect(await remoteMode(page, true).count()).toBe(1)
})

test("a save's late reply does not hide what another device changed after it", async () => {
  const page = await openStale('/settings/general')
  const save = await hold(page, 'PATCH /settings', () => page.getByRole('switch', { name: 'Sound' }).click())
  await inbox.user.patch('/settings', { quickReplies: ['Theirs'] })
  await resync(page)
  await button(page, 'Edit: Theirs').waitFor()
  await save.arrive()
  await button(page, 'Edit: Theirs').waitFor()
})

test("a save's reply that comes after the sign-out stores nothing", async () => {
  const user = await inbox.relay.addUser('bob')
  await user.patch('/settings', { language: 'en' })
  const page = await inbox.open('/agents', { user, size: 'desktop' })
  const save = await hold(page, 'PATCH /settings', () => remoteMode(page).click())
  await page.getByRole('link', { name: 'Settings' }).click()
  await page.getByRole('link', { name: 'Account' }).click()
  await button(page, 'Sign out').click()
  await page.waitForURL('/')
  await save.arrive()
  expect(await page.evaluate(() => localStorage.getItem('beckon.settings'))).toBeNull()
})

test('a request that fails after a later one was answered does not make the relay seem out of reach', async () => {
  const page = await openAgents()
  const hung = await hold(page, 'GET /settings', () => resync(page))
  await inbox.user.patch('/settings', { remoteMode: true })
  await resync(page)
  await remoteMode(page, true).waitFor()
  await page.route('**/api/**', () => {})
  await hung.cut()
  expect(await page.locator('.offline-bar').count()).toBe(0)
})

test("a screen's older read does not undo a save", async () => {
  const page = await openStale('/settings/notifications')
  const pause = page.getByRole('switch', { name: 'Pause all notifications' })
  await pause.waitFor()
  const older = await hold(page, 'GET /notifications/settings', () => resync(page))
  const save = await hold(page, 'PATCH /notifications/settings', () => pause.click())
  await save.arrive()
  await older.arrive()
  expect(await pause.isChecked()).toBe(true)
})

test("a screen's late save does not hide what another device changed after it", async () => {
  const user = await inbox.relay.addUser('kim')
  const page = await inbox.open('/settings/notifications', { user })
  const switchOf = (name, checked) => page.getByRole('switch', { name, checked })
  const save = await hold(page, 'PATCH /notifications/settings', () => switchOf('Pause all').click())
  await user.patch('/notifications/settings', { hideContent: true })
  await switchOf('Hide', true).waitFor()
  await page.route('**/api/v1/notifications/settings', () => {})
  await save.arrive()
  expect(await switchOf('Hide', true).count()).toBe(1)
})

test('a switch that was saved stays, although the settings cannot be read again', async () => {
  const page = await openStale('/settings/notifications')
  const hide = page.getByRole('switch', { name: 'Hide' })
  const save = await hold(page, 'PATCH /notifications/settings', () => hide.click())
  const read = await hold(page, 'GET /notifications/settings', save.arrive)
  await page.route('**/api/v1/notifications/settings', () => {})
  await read.cut()
  expect(await hide.isChecked()).toBe(true)
})

test("a switch's reply does not take back the switch that was pressed next", async () => {
  const page = await inbox.open('/settings/notifications', { user: await inbox.relay.addUser('lou') })
  const switchOf = (name) => page.getByRole('switch', { name })
  const first = await hold(page, 'PATCH /notifications/settings', () => switchOf('Pause all').click())
  await switchOf('Hide').click()
  await hold(page, 'PATCH /notifications/settings', first.cut)
  await shown(page, 'The relay cannot be reached')
  expect(await switchOf('Hide').isChecked()).toBe(true)
})

test("an answer's late reply does not take back the agent's receipt", async () => {
  const { id } = await ask()
  const page = await openStale(`/q/${id}`)
  await page.getByRole('radio', { name: 'No' }).click()
  const answer = await hold(page, `POST /questions/${id}/answer`, () => button(page, 'Send').click())
  await inbox.user.agent.post(`/questions/${id}/received`)
  const read = await hold(page, `GET /questions/${id}`, () => resync(page))
  await read.arrive()
  await answer.arrive()
  await shown(page, 'Received by the agent')
})

async function saveAndLeave(page) {
  await button(page, 'Edit: Go on').click()
  const save = await hold(page, 'PATCH /settings', () => button(page.getByRole('dialog'), 'Save').click())
  await page.keyboard.press('Escape')
  await page.getByRole('dialog').waitFor({ state: 'detached' })
  return save
}

test('a dialog that was closed while it saved does not close the next one', async () => {
  const page = await openStale('/settings/general')
  const save = await saveAndLeave(page)
  await button(page, 'Edit: Stop').click()
  await page.getByRole('dialog').waitFor()
  await save.arrive()
  expect(await page.getByRole('dialog').count()).toBe(1)
})

test('a dialog that was opened again outlasts the late reply to a deletion', async () => {
  const page = await inbox.open('/history', { user: await inbox.relay.addUser('pat'), size: 'desktop' })
  const dialog = page.getByRole('dialog')
  await button(page, 'Export or delete').click()
  await button(page, 'Delete my history').click()
  const reply = await hold(page, 'DELETE /history', () => button(dialog, 'Delete').click())
  await page.keyboard.press('Escape')
  await dialog.waitFor({ state: 'detached' })
  await button(page, 'Export or delete').click()
  await Promise.all([page.locator('.toast').waitFor(), reply.arrive()])
  expect(await dialog.count()).toBe(1)
})

test('a failure is told even if its dialog was closed meanwhile', async () => {
  const page = await openStale('/settings/general')
  const save = await saveAndLeave(page)
  await Promise.all([shown(page, 'The relay cannot be reached'), save.cut()])
})

test('a confirmation does not stay above another screen', async () => {
  const page = await openAgents()
  await page.getByRole('link', { name: 'Settings' }).click()
  await page.getByRole('link', { name: 'Connect agents' }).click()
  // The command moves all below it when it comes.
  await shown(page, '--setup --hooks')
  await page.getByRole('button', { name: /^Revoke/ }).click()
  await page.getByRole('dialog').waitFor()
  await page.goBack()
  await page.getByRole('dialog').waitFor({ state: 'detached' })
  expect((await inbox.user.get('/tokens')).body.items).toHaveLength(1)
})

test('a confirmation does not stay above the sign-in screen', async () => {
  const user = await inbox.relay.addUser('max')
  const page = await inbox.open('/history', { user })
  await button(page, 'Export or delete').click()
  await button(page, 'Delete my history').click()
  await shown(page, 'Delete your whole history?')
  await user.delete('/sessions/current')
  await page.getByLabel('Password').waitFor({ state: 'attached' })
  expect(await page.getByRole('dialog').count()).toBe(0)
})

test('a sign-in in one tab holds in another, even if a refusal from before it comes late', async () => {
  const { user } = inbox
  const page = await openStale('/history')
  const history = page.getByRole('heading', { name: 'History' })
  await history.waitFor()
  const tab = await page.context().newPage()
  await tab.goto('/history')
  await tab.getByRole('heading', { name: 'History' }).waitFor()
  const refusal = await hold(
    page,
    'GET /me',
    async () => {
      await page.context().clearCookies()
      await resync(page)
    },
    { refused: true },
  )
  await tab.getByLabel('Name').fill(user.name)
  await tab.getByLabel('Password').fill(user.password)
  await button(tab, 'Sign in').click()
  await history.waitFor()
  await page.route('**/api/**', () => {})
  await refusal.arrive()
  expect(await history.count()).toBe(1)
})

async function expectToStay(page, reply) {
  await page.getByRole('navigation').getByRole('link', { name: 'History', exact: true }).click()
  await page.waitForURL('/history')
  await reply.arrive()
  expect(new URL(page.url()).pathname).toBe('/history')
}

test("a sample question's late reply does not take the person from another screen", async () => {
  const page = await inbox.open('/', { user: await inbox.relay.addUser('eve'), size: 'desktop' })
  const sample = await hold(page, 'POST /questions/sample', () => button(page, 'Send a sample question').press('Enter'))
  await expectToStay(page, sample)
})

test("a deleted team's late reply does not take the person from another screen", async () => {
  const user = await inbox.relay.addUser('joe')
  const { id } = (await user.post('/teams', { name: 'ops' })).body
  const page = await inbox.open(`/settings/teams/${id}`, { user, size: 'desktop' })
  // By key, since the sections above it move it as they load.
  await button(page, 'Delete team').press('Enter')
  const confirm = button(page.getByRole('dialog'), 'Delete team')
  await expectToStay(page, await hold(page, `DELETE /teams/${id}`, () => confirm.click()))
})
