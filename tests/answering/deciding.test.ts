import { expect, test } from 'vitest'
import { answerBox, button, shown, stopTime, useInbox } from '../support/browser-inbox.ts'

const inbox = useInbox()
const { ask, open, answerTo, reread } = inbox

/** Stops the page's time once `control` takes presses, so that whatever follows is within the same moment. */
async function stopTimeAt(page, control) {
  await control.tap({ trial: true })
  await stopTime(page)
}

async function openWithClock(path) {
  const page = await open(path)
  await page.clock.install()
  return page
}

async function tapAtOnce(page, control) {
  const { x, y, width, height } = await control.boundingBox()
  await page.touchscreen.tap(x + width / 2, y + height / 2)
}

/** The question has stayed open only if a later Finish is what closes it. */
async function expectUndecided(page, question) {
  await page.clock.runFor(1000)
  await page.clock.resume()
  await button(page, 'Finish').tap()
  expect(await answerTo(question)).toMatchObject({ kind: 'finish', choices: [] })
}

test('the second tap on an inbox row neither chooses nor closes, even if the finger stays down', async () => {
  const question = await ask()
  const page = await openWithClock('/')
  await stopTimeAt(page, page.getByText('Ship it?'))
  await page.getByText('Ship it?').tap()
  await tapAtOnce(page, page.locator('.option').first())
  await tapAtOnce(page, button(page, 'Dismiss'))

  await button(page, 'Dismiss').hover({ force: true })
  await page.mouse.down()
  await page.clock.runFor(1000)
  await page.mouse.up()
  await expectUndecided(page, question)
})

test.each([
  ['the window moves it', (page) => page.setViewportSize({ width: 390, height: 600 })],
  ['it passes to another question', (page) => button(page, 'Dismiss').evaluate((it) => (it.dataset.decides = 'next'))],
  ['the page comes forward', (page) => page.evaluate(() => document.dispatchEvent(new Event('visibilitychange')))],
  [
    'a dialog over it closes',
    async (page) => {
      await page.keyboard.press('i')
      await page.getByRole('dialog').waitFor()
      await page.keyboard.press('Escape')
      await page.getByRole('dialog').waitFor({ state: 'detached' })
    },
  ],
])('a control ignores a tap just after %s', async (_, change) => {
  const question = await ask()
  const page = await openWithClock(`/q/${question.id}`)
  await stopTimeAt(page, button(page, 'Dismiss'))
  await change(page)
  await tapAtOnce(page, button(page, 'Dismiss'))
  await expectUndecided(page, question)
})

test('a scroll that a tap brought about holds the options, and one by hand does not', async () => {
  const question = await ask({ message: 'A paragraph.\n\n'.repeat(60) })
  const page = await openWithClock(`/q/${question.id}`)
  const yes = page.getByRole('radio', { name: 'Yes' })
  await stopTimeAt(page, button(page, 'Dismiss'))
  await page.locator('.jump-to-options').tap()
  await tapAtOnce(page, yes)
  expect(await yes.isChecked()).toBe(false)

  await page.clock.runFor(1000)
  await page.locator('.question-body').evaluate((pane) => pane.scrollBy(0, -20))
  await tapAtOnce(page, yes)
  await expect.poll(() => yes.isChecked()).toBe(true)
})

test('a key that is held down closes one question and no more', async () => {
  const [first, second] = [await ask(), await ask({ message: 'Drop the table?' })]
  const page = await open(`/q/${first.id}`, { size: 'desktop' })
  await shown(page, 'Drop the table?')
  await answerBox(page).fill('Done')
  for (const key of ['Control', 'Shift', 'Enter']) await page.keyboard.down(key)
  await page.getByRole('article').getByText('Drop the table?').waitFor()
  await button(page, 'Dismiss').click({ trial: true })
  await page.keyboard.down('Enter')
  for (const key of ['Control', 'Shift']) await page.keyboard.up(key)
  await button(page, 'Finish').focus()
  await page.keyboard.down('Enter')
  await page.keyboard.up('Enter')

  await button(page, 'Dismiss').click()
  expect([(await reread(first)).answer.kind, (await answerTo(second)).kind]).toEqual(['finish', 'decline'])
})
