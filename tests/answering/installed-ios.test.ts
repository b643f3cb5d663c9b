import { expect, test } from 'vitest'
import { expectAccessible } from '../support/browser.ts'
import { button, shown, useInbox } from '../support/browser-inbox.ts'

const inbox = useInbox()

/** Runs in the page. As in WebKit, the share sheet opens only just after a tap, and each tap opens one. */
function playHomeScreenApp() {
  window.ios = { tapped: false, shareable: true, closesSheet: false, shared: [] }
  addEventListener('click', () => (ios.tapped = true), true)
  Object.defineProperties(navigator, { standalone: { value: true }, maxTouchPoints: { value: 5 } })
  navigator.canShare = () => ios.shareable
  navigator.share = async ({ files: [file] }) => {
    if (!ios.tapped) throw new DOMException('', 'NotAllowedError')
    ios.tapped = false
    ios.shared.push({ name: file.name, text: await file.text() })
    if (ios.closesSheet) throw new DOMException('', 'AbortError')
  }
}

async function openInstalled(path, options = {}) {
  const page = await inbox.open('/healthz', options)
  const downloads = []
  page.on('download', (download) => downloads.push(download.suggestedFilename()))
  await page.addInitScript(playHomeScreenApp)
  await page.goto(path)
  const set = (state) => page.evaluate((given) => void Object.assign(ios, given), state)
  const nextShared = async () => (await page.waitForFunction(() => ios.shared.shift())).jsonValue()
  return { page, downloads, set, nextShared }
}

test('each export goes to the share sheet under its own name', async () => {
  await inbox.user.post(`/questions/${(await inbox.ask()).id}/answer`, { text: 'Tomorrow' })
  const { page, downloads, nextShared } = await openInstalled('/settings/account')
  await button(page, 'Download').click()
  expect(await nextShared()).toEqual({ name: expect.stringMatching(/\.json$/), text: expect.stringContaining('"ada"') })
  await page.goto('/settings/admin/audit')
  await page.getByRole('button', { name: /^Export/ }).click()
  expect((await nextShared()).name).toMatch(/audit.*\.csv$/)
  await page.goto('/history')
  await button(page, 'Export or delete').click()
  await button(page, 'CSV').click()
  expect((await nextShared()).text).toContain('Tomorrow')
  expect(downloads).toEqual([])
})

test("an agent's file goes to the share sheet", async () => {
  const file = (await inbox.user.agent.post(`/attachments?name=${encodeURIComponent('报告.zip')}`, Buffer.from('PK\0')))
    .body
  const { id } = await inbox.ask({ attachments: [file.id] })
  const { page, downloads, nextShared } = await openInstalled(`/q/${id}`)
  await button(page, 'Download 报告.zip').click()
  expect([await nextShared(), downloads]).toEqual([{ name: '报告.zip', text: 'PK\0' }, []])
})

test('a failed download is tried again, a slow one asks for a fresh tap, and one that cannot be shared goes to Safari', async () => {
  const { page, downloads, set, nextShared } = await openInstalled('/history')
  await button(page, 'Export or delete').click()
  await page.route(/export\.json/, (route) => set({ tapped: false }).then(() => route.continue()), { times: 1 })
  await page.route(/export\.json/, (route) => route.abort(), { times: 1 })
  await button(page, 'JSON').click()
  await page
    .getByRole('dialog', { name: 'The file was not downloaded' })
    .getByText('Try again', { exact: true })
    .click()
  await set({ closesSheet: true })
  await button(page, 'Save or share').click()
  expect((await nextShared()).name).toMatch(/\.json$/)

  await set({ shareable: false })
  await button(page, 'JSON').click()
  await shown(page, `Open ${inbox.relay.url}/history in Safari`)
  await expectAccessible(page)
  expect(downloads).toEqual([])
})

test('opened signed out, it says how to get a code, and takes one', async () => {
  const { page } = await openInstalled('/', { user: undefined })
  await shown(page, 'To get a code, open Beckon in Safari')
  await button(page, 'Use a code instead').click()
  await page.getByLabel('Code').fill((await inbox.user.post('/pairings')).body.shortCode)
  await button(page, 'Sign in').click()
  await page.getByRole('navigation').waitFor()
})
