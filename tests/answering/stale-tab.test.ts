import { expect, onTestFinished, test } from 'vitest'
import { button, shown, useInbox } from '../support/browser-inbox.ts'
import { startService } from '../support/push.ts'

const inbox = useInbox()
const { openStale } = inbox
const read = async (path) => (await inbox.user.get(path)).body

async function startFailingService() {
  const service = await startService({ status: 404 })
  onTestFinished(async () => {
    for (const { id } of (await read('/channels')).items) await inbox.user.delete(`/channels/${id}`)
    await service.close()
  })
  return service
}

test('saving quick replies or check-ins keeps what another tab changed', async () => {
  await inbox.user.patch('/settings', { quickReplies: ['Go on', 'Stop'] })
  const page = await openStale('/settings/general')
  await button(page, 'Edit: Stop').waitFor()
  await inbox.user.patch('/settings', { quickReplies: ['Go on', 'Theirs'], replySuffix: 'Their suffix' })
  await page.getByLabel('Seconds between check-ins').fill('9')
  await page.getByLabel('New quick reply').fill('Mine')
  await button(page, 'Add').click()
  await button(page, 'Edit: Mine').waitFor()
  await inbox.user.patch('/settings', { checkInText: 'Their text' })
  await button(page, 'Save').click()
  await expect
    .poll(() => read('/settings'))
    .toMatchObject({ quickReplies: ['Go on', 'Theirs', 'Mine'], checkInSeconds: 9, checkInText: 'Their text' })
})

test('saving a channel or quiet hours keeps what another tab changed', async () => {
  const { url } = await startFailingService()
  const { id } = (await inbox.user.post('/channels', { kind: 'bark', url: `${url}/abcdefghijklmnopqrstuv` })).body
  const quietHours = { start: '22:00', end: '07:00', timeZone: 'UTC' }
  await inbox.user.patch('/notifications/settings', { quietHours })
  const page = await openStale('/settings/notifications')
  await page.getByLabel('From', { exact: true }).fill('21:00')
  const theirs = { end: '09:00', timeZone: 'Asia/Tokyo' }
  await inbox.user.patch('/notifications/settings', { quietHours: { ...quietHours, ...theirs } })
  await page.locator('.quiet-times [type=submit]').click()
  await expect.poll(() => read('/notifications/settings')).toMatchObject({ quietHours: { start: '21:00', ...theirs } })

  await page.locator('.row-end .icon-only').click()
  await inbox.user.patch(`/channels/${id}`, { label: 'Work phone' })
  await page.getByRole('dialog').getByLabel('Sound').fill('bell')
  await button(page.getByRole('dialog'), 'Save').click()
  await expect
    .poll(() => read('/channels'))
    .toMatchObject({ items: [{ label: 'Work phone', options: { sound: 'bell' } }] })
})

test('in the Add dialog, only an accepted correction of the same kind replaces a channel', async () => {
  const { url } = await startFailingService()
  const page = await inbox.open('/settings/notifications', { size: 'desktop' })
  await page.getByRole('button', { name: /^Add/ }).click()
  const dialog = page.getByRole('dialog')
  async function add(kind, address, outcome) {
    await dialog.getByRole('radio', { name: kind }).check()
    await dialog.getByRole('textbox').first().fill(address)
    await Promise.all([page.waitForResponse(outcome), dialog.locator('[type=submit]').click()])
    return (await read('/channels')).items.map(({ id }) => id)
  }
  const [first] = await add('ntfy', `${url}/one`, '**/test')
  expect(await add('ntfy', 'no address', (response) => response.status() === 400)).toEqual([first])
  const [kept, webhook] = await add('Webhook', `${url}/hook`, '**/test')
  expect(kept).toBe(first)
  expect(await add('ntfy', `${url}/two`, '**/test')).toEqual([webhook, expect.not.stringMatching(first)])
})

test('the pairing dialog stops showing a code that another tab has replaced', async () => {
  const page = await inbox.open('/settings/account', { size: 'desktop' })
  await button(page, 'Add a phone').click()
  await page.locator('.short-code').waitFor()
  await inbox.user.post('/pairings')
  await shown(page, 'used or replaced')
})
