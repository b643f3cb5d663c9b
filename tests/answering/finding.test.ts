import { expect, test } from 'vitest'
import { expectAccessible } from '../support/browser.ts'
import { button, newRun, useInbox } from '../support/browser-inbox.ts'
import { drag, touch } from '../support/gestures.ts'
import { png } from '../support/images.ts'
import { readPixels } from '../support/pixels.ts'

const inbox = useInbox()

const names = (page) => page.locator('.run-line').evaluateAll((lines) => lines.map((line) => line.textContent))
const cutNames = (page) =>
  page
    .locator('.run-line > *')
    .evaluateAll((parts) => parts.filter((part) => part.scrollWidth > part.clientWidth).map((part) => part.textContent))

test('rows name their runs in full, with the host of those that look alike, and keys scroll the question', async () => {
  const long = 'Read this.\n\n'.repeat(100)
  for (const context of [
    { project: '支付网关服务', branch: undefined, client: 'codex-mcp-client' },
    { project: 'x', branch: undefined, client: 'my-agent', host: 'laptop' },
    { client: 'claude-code', host: 'laptop' },
    { client: 'claude-code', host: 'build-7' },
  ]) {
    await inbox.ask({ message: long, run: newRun(context) })
  }
  const expected = ['支付网关服务Codex', 'xmy-agent', 'shop laptop mainClaude Code', 'shop build-7 mainClaude Code']
  const page = await inbox.open('/history', { size: 'desktop' })
  await expect.poll(() => names(page)).toEqual(expected.toReversed())
  expect(await cutNames(page)).toEqual([])

  await page.getByRole('link', { name: 'Inbox' }).click()
  await expect.poll(() => names(page)).toEqual(expected)
  expect(await cutNames(page)).toEqual([])

  for (const key of ['PageDown', 'ArrowDown']) {
    const before = page.url()
    await page.keyboard.press('j')
    await page.waitForURL((url) => url.href !== before)
    await page.locator('.question-body p').nth(99).waitFor()
    await page.keyboard.press(key)
    await expect.poll(() => page.locator('.question-body').evaluate((body) => body.scrollTop)).toBeGreaterThan(0)
  }
  await expectAccessible(page)
})

test('History is where it was left after a look at a question, and shows what became of that one', async () => {
  for (let step = 0; step < 36; step++) await inbox.ask({ message: `Step ${step}?`, run: undefined, call: undefined })
  const page = await inbox.open('/history', { size: 'phone' })
  await button(page, 'Show older').click()
  const row = page.locator('.history-entry', { hasText: 'Step 3?' })
  await row.scrollIntoViewIfNeeded()
  const top = async () => Math.round((await row.boundingBox()).y)
  const before = await top()

  for (const back of [() => page.goBack(), () => page.getByRole('link', { name: 'Back' }).click()]) {
    await row.getByRole('link').click()
    await page.locator('.question-body').waitFor()
    await inbox.user.post(`/questions/${new URL(page.url()).pathname.slice(3)}/answer`, { choices: [0] })
    await back()
    await row.getByText('Answered').waitFor()
    expect(await top()).toBe(before)
  }
})

test('a tall screenshot is zoomed and moved with two fingers, and a mark lands where it was drawn', async () => {
  const [grey, red] = [
    [200, 200, 200],
    [240, 45, 45],
  ]
  const tall = png({ width: 400, height: 2000, colour: grey })
  const { id, page } = await inbox.read({ message: 'Where?', images: [tall] }, { size: 'phone' })
  await button(page, 'Image 1 of 1').click()
  await button(page, 'Annotate').click()
  const canvas = page.locator('dialog canvas')
  const fitted = await canvas.boundingBox()
  const fingers = (y, gap) => [-gap, gap].map((x) => ({ x: 195 + x, y }))
  await touch(page, [fingers(300, 30), fingers(350, 45), fingers(400, 60)])
  await expect.poll(async () => (await canvas.boundingBox()).width / fitted.width).toBeCloseTo(2, 1)
  expect(await button(page, 'Undo').getAttribute('aria-disabled')).toBe('true')
  await button(page, 'Zoom in').click()
  await expect.poll(async () => (await canvas.boundingBox()).width / fitted.width).toBeCloseTo(4, 1)

  const box = await canvas.boundingBox()
  await drag(page, 'phone', [
    { x: 150, y: 300 },
    { x: 250, y: 400 },
  ])
  await button(page, 'Attach').click()
  await button(page, 'Annotate image 1').waitFor()
  await button(page, 'Send').click()
  const { attachments } = await inbox.answerTo({ id })
  const { at } = await readPixels(page, (await inbox.user.get(`/attachments/${attachments[0].id}`)).body)
  const under = (x, y) => at(...[x - box.x, y - box.y].map((offset) => Math.floor((offset / box.width) * 400)))
  expect([under(200, 300), under(200, 304), under(200, 350)]).toEqual([red, grey, grey])
})
