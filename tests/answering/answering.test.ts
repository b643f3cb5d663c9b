import { expect, test } from 'vitest'
import { expectAccessible } from '../support/browser.ts'
import { answerBox, attach, button, newRun, shown, stopTime, useInbox } from '../support/browser-inbox.ts'
import { png } from '../support/images.ts'

const inbox = useInbox()
const { ask, open, answerTo, reread, notesOf } = inbox

test('a choice and a comment reach the agent, and the status follows them', async () => {
  await inbox.user.patch('/settings', { quickReplies: ['Add a test first'] })
  const question = await ask({
    title: 'Paging',
    options: [{ label: 'By cursor', description: 'Fast at any depth', recommended: true }, { label: 'By page' }],
    warnings: ['chart.png was not found'],
  })
  const page = await open(`/q/${question.id}`, { size: 'desktop' })
  for (const text of [
    'Fast at any depth',
    'Recommended',
    question.label,
    'chart.png was not found',
    /checks in after \d+ min/,
  ]) {
    await shown(page, text)
  }
  expect(await page.getByRole('radio', { checked: true }).count()).toBe(0)
  expect(await button(page, 'Send').isDisabled()).toBe(true)
  await expect.poll(async () => (await reread(question)).seenAt).not.toBeNull()

  await page.getByRole('radio', { name: 'By cursor' }).click()
  await page.getByRole('radio', { name: 'By page' }).click()
  await answerBox(page).fill('好的')
  await button(page, 'Add a test first').click()
  await expectAccessible(page)
  await button(page, 'Send').click()

  expect(await answerTo(question)).toMatchObject({ kind: 'reply', choices: [1], text: '好的\nAdd a test first' })
  await shown(page, 'The agent has not received it yet')
  await inbox.user.agent.post(`/questions/${question.id}/received`)
  await shown(page, 'Received by the agent')
})

test('a draft with an image survives a reload, and one whose question closes first goes as a note', async () => {
  const several = await ask({ multiple: true, options: [{ label: 'A' }, { label: 'B' }, { label: 'C' }] })
  const question = await ask()
  const page = await open(`/q/${several.id}`, { size: 'phone' })
  for (const name of ['C', 'B', 'A', 'B']) await page.getByRole('checkbox', { name }).click()
  await attach(page, png({ width: 40, height: 30 }))
  await answerBox(page).fill('See the picture')

  await page.reload()
  await page.locator('.composer img').waitFor()
  // The next question opens only if the page knows of it.
  await expect.poll(() => page.title()).toBe('(2) Beckon')
  await button(page, 'Send').click()
  const sent = { choices: [0, 2], text: 'See the picture', attachments: [{ width: 40, height: 30 }] }
  expect(await answerTo(several)).toMatchObject(sent)

  await page.getByRole('radio', { name: 'No' }).click()
  expect(await answerBox(page).inputValue()).toBe('')
  await answerBox(page).fill('Wait for QA')
  await inbox.user.post(`/questions/${question.id}/answer`, { choices: [0] })

  await shown(page, 'Answered elsewhere')
  expect(await page.getByText('Sent', { exact: true }).count()).toBe(0)
  expect(await page.getByRole('textbox', { name: 'Your draft' }).inputValue()).toBe('Wait for QA')
  await expectAccessible(page)
  await page.getByRole('link', { name: 'Back to the inbox' }).click()
  await page.getByRole('list', { name: 'Not delivered' }).getByText('Wait for QA').click()
  await button(page, 'Send as a note').click()
  await shown(page, 'Note sent')
  expect(await notesOf(question.run)).toMatchObject([{ text: 'No\nWait for QA', about: 'Ship it?' }])
  await page.getByRole('list', { name: 'Not delivered' }).waitFor({ state: 'detached' })
})

test('the second tap of a double tap does not land on the next question, which Finish or Dismiss can close', async () => {
  const [first, second] = [await ask(), await ask({ message: 'Drop the table?' })]
  const third = await ask({ message: 'Rename it?' })
  const page = await open(`/q/${second.id}`)
  await answerBox(page).fill('Half a thought')
  await page.getByRole('link', { name: 'Back' }).click()
  await page.clock.install()
  await page.getByText('Ship it?').click()
  await page.getByRole('radio', { name: 'Yes' }).tap()
  await button(page, 'Send').tap({ trial: true })
  const { x, y } = await button(page, 'Send').boundingBox()

  await stopTime(page)
  await page.touchscreen.tap(x + 20, y + 20)
  await page.getByRole('article').getByText('Drop the table?').waitFor()
  await page.touchscreen.tap(x + 20, y + 20)
  await shown(page, 'shop: Sent')
  await page.clock.resume()

  await answerBox(page).click()
  await answerBox(page).fill('A whole thought')
  await button(page, 'Finish').tap()
  await page.getByRole('article').getByText('Rename it?').waitFor()
  await page.getByRole('radio', { name: 'Yes' }).tap()
  await button(page, 'Dismiss').tap()
  expect(await answerTo(first)).toMatchObject({ choices: [0] })
  expect(await answerTo(second)).toMatchObject({ kind: 'finish', text: 'A whole thought' })
  expect(await answerTo(third)).toMatchObject({ kind: 'decline', choices: [] })
})

test('the keyboard does everything, and the Enter that confirms IME input sends nothing', async () => {
  const run = newRun()
  await inbox.user.agent.post('/updates', { message: 'Tests are green', run })
  const [first, second, third] = [await ask({ run }), await ask({ message: 'Second' }), await ask({ message: 'Third' })]
  const page = await open('/', { size: 'desktop' })
  const { keyboard } = page
  await shown(page, 'Third')

  await keyboard.press('?')
  await shown(page, 'Next in the inbox')
  await expectAccessible(page)
  await keyboard.press('Escape')
  for (const [key, question] of [
    ['j', first],
    ['j', second],
    ['k', first],
  ]) {
    await keyboard.press(key)
    await page.getByRole('article').getByText(question.label).waitFor()
  }
  for (const [key, text] of [
    ['t', 'Tests are green'],
    ['i', 'Expires'],
  ]) {
    await keyboard.press(key)
    await page.getByRole('dialog').getByText(text).waitFor()
    await keyboard.press('Escape')
    await page.getByRole('dialog').waitFor({ state: 'detached' })
  }

  await keyboard.type('2rjk 1')
  for (const composing of [{ isComposing: true }, { keyCode: 229 }]) {
    await answerBox(page).dispatchEvent('keydown', { key: 'Enter', ctrlKey: true, ...composing })
  }
  await keyboard.type('\nmore')
  await page.clock.install()
  await stopTime(page)
  await keyboard.press('Control+Enter')
  expect(await answerTo(first)).toMatchObject({ choices: [1], text: 'jk 1\nmore' })

  await page.getByRole('article').getByText('Second').waitFor()
  await keyboard.press('Control+Shift+X')
  expect(await answerBox(page).isEnabled(), 'a key is guarded as a second tap is').toBe(true)
  await page.clock.resume()
  await button(page, 'Finish').click({ trial: true })
  await keyboard.press('Control+Shift+Enter')
  await page.getByRole('article').getByText('Third').waitFor()
  await button(page, 'Dismiss').click({ trial: true })
  await keyboard.press('Control+Shift+X')
  expect([(await answerTo(second)).kind, (await answerTo(third)).kind]).toEqual(['finish', 'decline'])
})

test('nothing is sent when the countdown reaches zero, nor when the answer is too long, and the draft stays', async () => {
  const question = await ask({ options: [{ label: 'Yes', recommended: true }] })
  const page = await open(`/q/${question.id}`)
  await answerBox(page).fill('Still thinking')
  await inbox.user.agent.post(`/questions/${question.id}/calls`, {
    run: newRun(),
    call: { id: 'short', waitSeconds: 1 },
  })

  await shown(page, 'Agent is checking in')
  await expect.poll(() => page.locator('.ring > :last-child').getAttribute('stroke-dasharray')).toMatch(/^0 /)
  expect(await answerBox(page).inputValue()).toBe('Still thinking')

  await answerBox(page).fill('word '.repeat(40_001))
  await button(page, 'Send').click()
  await shown(page, '200,000 characters at most')
  expect(await answerBox(page).inputValue()).toHaveLength(200_005)
  expect((await reread(question)).state).toBe('open')
})

test('an answer whose run has ended shows as not delivered, and goes once to the run that was chosen', async () => {
  const question = await ask()
  const other = newRun({ project: 'billing' })
  await inbox.user.agent.post('/updates', { message: 'Started', run: other })
  const page = await open(`/q/${question.id}`)
  await answerBox(page).fill('Use the cache')
  await inbox.user.agent.post(`/runs/${question.run.id}/end`)
  await shown(page, 'Agent not waiting')
  await button(page, 'Send').click()

  await shown(page, 'Not delivered')
  const picker = page.getByRole('combobox', { name: 'Run' })
  expect(await picker.inputValue(), 'another project is no default').toBe('')
  expect(await button(page, 'Send as a note').isDisabled()).toBe(true)

  const successor = newRun()
  await inbox.user.agent.post('/updates', { message: 'Started', run: successor })
  await expect.poll(() => picker.locator('option').count()).toBe(3)
  expect(await picker.inputValue(), 'a run that starts is not chosen by itself').toBe('')
  await page.reload()
  await expect.poll(() => picker.inputValue()).toBe(successor.id)
  await inbox.user.agent.post(`/runs/${successor.id}/end`)
  await expect.poll(() => picker.inputValue()).toBe('')

  expect(await picker.locator('option').last().textContent()).toBe('billing · main · Connected · Codex')
  await picker.selectOption(other.id)
  await button(page, 'Send as a note').click()
  await shown(page, 'Note sent')
  await page.reload()
  await shown(page, 'Passed on')
  expect(await page.getByText(/Not delivered|Send as a note/).count()).toBe(0)
  expect(await notesOf(other)).toMatchObject([{ text: 'Use the cache' }])
})

test('expired, withdrawn and unknown questions each say what became of them', async () => {
  const withdrawn = await ask()
  const expired = await ask({ lifeSeconds: 1 })
  const page = await open(`/q/${withdrawn.id}`)
  await answerBox(page).waitFor()
  await inbox.user.agent.post(`/questions/${withdrawn.id}/withdraw`)
  await shown(page, 'The agent no longer needs an answer')
  await page.goto(`/q/${expired.id}`)
  await shown(page, 'Nobody answered in time')
  await page.goto('/q/nothing')
  await shown(page, 'This question is not here')
  await expectAccessible(page)
})

test('a permission request shows the whole command, says where its options are, and offers no Finish', async () => {
  await inbox.user.patch('/settings', { remoteMode: true })
  const message = `\`\`\`sh\necho ${'a'.repeat(120)} && rm -r build${'\necho more'.repeat(40)}\n\`\`\``
  const question = await ask({
    kind: 'permission',
    message,
    lifeSeconds: 600,
    options: [{ label: 'Allow' }, { label: 'Deny' }],
  })
  const page = await open(`/q/${question.id}`)
  await shown(page, 'Permission request')
  await shown(page, 'Agent waiting')
  await page.locator('.ring > [stroke-dasharray="40 40"]').waitFor()
  expect(await page.locator('pre').evaluate((pre) => pre.scrollWidth <= pre.clientWidth)).toBe(true)
  expect(await button(page, 'Finish').count()).toBe(0)
  await button(page, '2 options').tap()
  await button(page, '2 options').waitFor({ state: 'detached' })
  await page.getByRole('radio', { name: 'Deny' }).tap()
  await button(page, 'Send').tap()
  expect(await answerTo(question)).toMatchObject({ choices: [1] })
})

test('a key that follows Escape at once opens its dialog, which the closing of the last one leaves open', async () => {
  const run = newRun()
  await inbox.user.agent.post('/updates', { message: 'Tests are green', run })
  const page = await open(`/q/${(await ask({ run })).id}`, { size: 'desktop' })
  const dialog = page.getByRole('dialog')
  await button(page, 'Thread').click()
  await dialog.getByText('Tests are green').waitFor()

  for (const [key, text] of [
    ['i', 'Expires'],
    ['i', 'Expires'],
    ['t', 'Tests are green'],
  ]) {
    // A browser tells of a closed dialog only with its next frame. This is Escape and the key before that frame.
    await dialog.evaluate(async (element, pressed) => {
      element.requestClose()
      await null
      dispatchEvent(new KeyboardEvent('keydown', { key: pressed }))
      await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))
    }, key)
    await dialog.getByText(text).waitFor()
  }
})
