import { expect, test } from 'vitest'
import { expectAccessible } from '../support/browser.ts'
import { button, newRun, useInbox } from '../support/browser-inbox.ts'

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
  const expected = ['支付网关服务Codex', 'xmy-agent', 'shop mainClaude Code laptop', 'shop mainClaude Code build-7']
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
