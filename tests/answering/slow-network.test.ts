import { expect, test } from 'vitest'
import { expectAccessible } from '../support/browser.ts'
import { answerBox, attach, button, shown, useInbox } from '../support/browser-inbox.ts'
import { png } from '../support/images.ts'

const inbox = useInbox()
const file = { name: 'build.log', mimeType: 'text/plain', buffer: Buffer.alloc(2_000_000, 'a') }

async function withFile() {
  const question = await inbox.ask()
  const page = await inbox.open('/api/v1/relay', { size: 'phone' })
  await page.clock.install()
  await page.goto(`/q/${question.id}`)
  await page.locator('input[type=file]').nth(1).setInputFiles(file)
  return { question, page }
}

test('a slow upload shows its progress, outlasts any deadline while it moves, and can be cancelled', async () => {
  const { question, page } = await withFile()
  const network = await page.context().newCDPSession(page)
  const limit = (uploadThroughput) =>
    network.send('Network.emulateNetworkConditions', {
      offline: false,
      latency: 0,
      downloadThroughput: -1,
      uploadThroughput,
    })
  await network.send('Network.enable')
  await limit(20_000)
  const uploads = []
  page.on('request', (request) => request.url().includes('/attachments') && uploads.push(request))
  await button(page, 'Send').click()

  const progress = () => page.locator('progress').evaluate((bar) => bar.value)
  for (let passed = 0; passed < 300_000; passed += 30_000) {
    await expect.poll(progress).toBeGreaterThan(await progress())
    await page.clock.fastForward(30_000)
  }
  await shown(page, /Uploading: \d+%/)
  await expectAccessible(page)
  expect(uploads.map((request) => request.failure())).toEqual([null])

  await page.getByRole('link', { name: 'Back' }).click()
  await page.getByRole('link', { name: 'Sending…' }).click()
  await Promise.all([
    page.waitForEvent('requestfailed', (request) => request === uploads[0]),
    button(page, 'Cancel').click(),
  ])
  await answerBox(page).fill('On a better link')
  await limit(-1)
  await button(page, 'Send').click()
  expect(await inbox.answerTo(question)).toMatchObject({
    text: 'On a better link',
    attachments: [{ bytes: 2_000_000 }],
  })
})

test('an upload that stalls is queued, and sent when the link is back', async () => {
  const { question, page } = await withFile()
  await page.route('**/attachments?*', () => {}, { times: 1 })
  await Promise.all([page.waitForRequest('**/attachments?*'), button(page, 'Send').click()])
  await page.clock.fastForward(240_000)
  await page.clock.fastForward(5_000)
  expect(await inbox.answerTo(question)).toMatchObject({ attachments: [{ name: 'build.log' }] })
})

test('a photo that is added after the network has dropped on a first visit is shown, queued and sent', async () => {
  const question = await inbox.ask()
  const page = await inbox.open(`/q/${question.id}`)
  await answerBox(page).waitFor()
  await page.context().setOffline(true)
  await attach(page, png())
  await button(page, 'Send').click()
  await shown(page, 'Queued')
  await page.context().setOffline(false)
  expect(await inbox.answerTo(question)).toMatchObject({ attachments: [{ width: 8 }] })
})
