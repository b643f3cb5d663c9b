import { randomUUID } from 'node:crypto'
import { expect, onTestFinished, test } from 'vitest'
import { answerBox, button, newRun, rowTexts, shown, useInbox } from '../support/browser-inbox.ts'
import { startService } from '../support/push.ts'

const inbox = useInbox()
const { ask, open, answerTo, reread } = inbox

/** Opens a question in a browser whose requests for some of the app's files wait until they are let go. */
async function openWithout(files, question, options = {}) {
  const page = await open('/api/v1/relay', options)
  let release: (how: 'continue' | 'abort') => void
  const released = new Promise((resolve) => (release = resolve))
  await page.route(files, async (route) => route[await released]())
  const visit = () => page.goto(`/q/${question.id}`, { waitUntil: 'commit' })
  return { page, visit, release }
}

const parser = /\/assets\/(parser|plain-text)-/
const app = /\/assets\/show-app-.+\.js/

/** The words and the box of all that is shown before the app has loaded. */
const layout = (page) =>
  page
    .locator(
      '.question-status > *, .question-column > p, .question-title, .markdown-page *, .option input, .option-text > *',
    )
    .evaluateAll((all) => all.map((element) => [element.textContent, element.getBoundingClientRect().toJSON()]))

/** Far from a whole hour, so that its countdown reads the same throughout a test. */
const steadyCall = () => ({ id: randomUUID(), waitSeconds: 5400 })

const richOptions = [
  { label: 'By cursor', description: 'Stable while rows are added. '.repeat(3), recommended: true },
  { label: '<b>By offset</b>', preview: 'LIMIT 20\nOFFSET 40' },
]
const rich = {
  title: 'Paging',
  get run() {
    return newRun({ task: 'Speed up the shop' })
  },
  message: 'The list is slow.\nIt has 40,000 rows.\n\nHow shall I page it?',
  options: richOptions,
  severalOnRequest: true,
  placeholder: 'Say which column to sort by, and how many rows a page should have at most',
}
const marked = {
  message: `**Paging.** May \`${'list_'.repeat(12)}\` change?\n- \`limit\` stays\n- \`offset\` נעלם\n\nThen:\n1. Ship`,
}
const long = { message: 'The list is slow.\n\n'.repeat(40).trim(), multiple: true }

test.each([
  ['a short question', {}, {}, []],
  ['a question with all its parts', rich, {}, ['Go on']],
  ['a question in Chinese on a narrow phone', rich, { locale: 'zh-CN', viewport: { width: 320, height: 900 } }, []],
  ['a question on a narrow phone', {}, { viewport: { width: 320, height: 640 } }, ['Go on']],
  ['a question with code, bold words and lists', marked, {}, []],
  ['a long question, scrolled to its end', long, {}, []],
  ['a long question with room for Show source', { message: `${long.message} \`Page\` it?` }, {}, []],
])('%s is shown before the app has loaded, and then nothing moves', async (_, fields, options, quickReplies) => {
  const before = (await inbox.user.get('/settings')).body.quickReplies
  onTestFinished(async () => void (await inbox.user.patch('/settings', { quickReplies: before })))
  await inbox.user.patch('/settings', { quickReplies })
  const question = await ask({ ...fields, call: steadyCall() })
  const { page, visit, release } = await openWithout(app, question, options)
  await visit()
  await page.locator('.question-body').evaluate((body) => body.scrollTo(0, body.scrollHeight))
  const first = await layout(page)
  expect(first.flat()).toContain(`${question.options[1].label} `)

  const nextFrame = await page.evaluateHandle(() => ({
    optionCount: new Promise((resolve) =>
      new MutationObserver(() =>
        requestAnimationFrame(() => resolve(document.querySelectorAll('.shell .option').length)),
      ).observe(document.getElementById('root'), { childList: true }),
    ),
  }))
  release('continue')
  expect(await nextFrame.evaluate(({ optionCount }) => optionCount)).toBe(2)
  expect(await layout(page)).toEqual(first)
})

test('a choice that was made before the app had loaded is the one that is sent', async () => {
  const question = await ask({
    message: 'Which?',
    options: [{ label: 'A' }, { label: 'B' }, { label: 'C' }],
    multiple: true,
  })
  const { page, visit, release } = await openWithout(app, question)
  await visit()
  for (const name of 'CABA') await page.getByRole('checkbox', { name }).tap()
  release('continue')
  await button(page, 'Send').tap()
  expect(await answerTo(question)).toMatchObject({ choices: [1, 2] })
})

test('an answer link shows its question before the app has loaded, and keeps the choice', async () => {
  const bark = await startService()
  onTestFinished(bark.close)
  const channel = await inbox.user.post('/channels', { kind: 'bark', url: `${bark.url}/abcdefghijklmnopqrstuv` })
  onTestFinished(async () => void (await inbox.user.delete(`/channels/${channel.body.id}`)))
  const question = await ask({ message: 'Merge it?', call: steadyCall() })
  const link = () => bark.requests.map(({ json }) => json?.url).find((url) => url?.includes(`${question.id}#link=`))
  await expect.poll(link).toBeDefined()
  const { page, release } = await openWithout(app, question, { user: undefined })
  await page.goto(link(), { waitUntil: 'commit' })
  await page.getByRole('radio', { name: 'No' }).tap()
  const first = await layout(page)
  release('continue')
  await button(page, 'Send').waitFor()
  expect(await layout(page)).toEqual(first)
  await button(page, 'Send').tap()
  expect(await answerTo(question)).toMatchObject({ choices: [1] })
})

test('the app waits for a finger that is on an option, and keeps its tap', async () => {
  const { page, visit, release } = await openWithout(app, await ask())
  await visit()
  const option = page.getByRole('radio', { name: 'No' })
  const { x, y } = await option.boundingBox()
  const session = await page.context().newCDPSession(page)
  await session.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints: [{ x: x + 5, y: y + 5 }] })
  release('continue')
  await page.evaluate(
    'import(document.querySelector("[rel=modulepreload]").href).then(() => new Promise(requestAnimationFrame))',
  )
  expect(await page.locator('.first-view').count()).toBe(1)
  await option.dispatchEvent('click')
  await session.send('Input.dispatchTouchEvent', { type: 'touchCancel', touchPoints: [] })
  await button(page, 'Send').waitFor()
  expect(await option.isChecked()).toBe(true)
})

test('the app waits for the last of two fingers', async () => {
  const { page, visit, release } = await openWithout(app, await ask({ message: 'Hold on?' }))
  await page.clock.install()
  await visit()
  const { x, y } = await page.getByRole('radio', { name: 'No' }).boundingBox()
  const [thumb, palm] = [
    { id: 1, x: x + 5, y: y + 5 },
    { id: 2, x: x + 200, y: y - 200 },
  ]
  const session = await page.context().newCDPSession(page)
  await session.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints: [thumb, palm] })
  await session.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [palm] })
  release('continue')
  await page.evaluate('import(document.querySelector("[rel=modulepreload]").href).then(() => {})')
  await page.clock.runFor(1000)
  expect(await page.locator('.first-view').count()).toBe(1)
  await session.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [thumb] })
  await button(page, 'Send').waitFor()
})

test('a choice that was made before the app had loaded does not pass for the answer that another tab is sending', async () => {
  const question = await ask({ message: 'Drop the table?' })
  const { page, visit, release } = await openWithout(app, question)
  await visit()
  await page.getByRole('radio', { name: 'No' }).tap()
  await page.context().route(/\/answer$/, (route) => route.abort())
  const other = await page.context().newPage()
  await other.goto(`/q/${question.id}`)
  await button(other, 'Send').waitFor()
  await other.getByRole('radio', { name: 'Yes' }).tap()
  await button(other, 'Send').tap()
  await shown(other, 'Not confirmed yet')
  release('continue')
  await shown(page, 'Not confirmed yet')
  expect(await page.getByRole('radio', { name: 'Yes' }).isChecked()).toBe(true)
})

test.each([
  ['phone', 'en', 'Reload', 'Send'],
  ['desktop', 'zh-CN', '刷新', '发送'],
])('if the app never arrives, a %s says so in %s and offers to reload', async (size, locale, reload, send) => {
  const { page, visit, release } = await openWithout(app, await ask({ message: 'Still there?', call: steadyCall() }), {
    size,
    locale,
  })
  await visit()
  if (size === 'phone') await shown(page, 'Still there?')
  const first = await layout(page)
  release('abort')
  await page.getByRole('alert').waitFor()
  expect(await layout(page)).toEqual(first)
  await page.unroute(app)
  await button(page, reload).click()
  await button(page, send).waitFor()
})

test('a question that has a draft waits for the app, which shows the draft', async () => {
  const question = await ask()
  const page = await open(`/q/${question.id}`)
  await answerBox(page).fill('Not yet')
  await page.addInitScript(`new MutationObserver(() => {
    window.sawFirstView ||= document.querySelector('.first-view') !== null
  }).observe(document, { childList: true, subtree: true })`)
  await page.route(app, async (route) => {
    const ready = `document.styleSheets.length && performance.getEntriesByName(origin + '/api/v1/settings').length`
    // The page's policy refuses the `eval` with which `waitForFunction` tries again.
    await expect.poll(() => page.evaluate(ready)).toBeTruthy()
    await route.continue()
  })
  await page.reload()
  await expect.poll(() => answerBox(page).inputValue()).toBe('Not yet')
  expect(await page.evaluate('sawFirstView')).toBe(false)
})

test('the question and its parser are fetched while the app is still on its way', async () => {
  const { page, visit, release } = await openWithout(app, await ask({ message: '*Ship* it?' }))
  await Promise.all([page.waitForRequest(parser), visit()])
  expect(await page.locator('.question').count()).toBe(0)
  release('continue')
  await page.locator('.markdown em').waitFor()
})

test('a plain question is shown by the files that the page names, with no further round trip', async () => {
  const { page, visit } = await openWithout(/\/assets\/(?!index-|show-app-)/, await ask())
  await visit()
  await button(page, 'Send').waitFor()
  await shown(page, 'Ship it?')
  await page.getByRole('radio', { name: 'No' }).waitFor()
})

test('after one tap on a plain question, the parser is kept for use offline', async () => {
  const page = await open(`/q/${(await ask()).id}`, { serviceWorkers: 'allow' })
  await page.getByRole('radio', { name: 'No' }).tap()
  const kept = () =>
    page.evaluate(async () => {
      const cache = await caches.open((await caches.keys())[0] ?? 'none')
      return (await cache.keys()).map(({ url }) => url).join()
    })
  await expect.poll(kept).toContain('/assets/plain-text-')
})

test.each([
  ['Markdown', '*Ship* it?\n\n- cart\n- payment', parser],
  ['code', 'Run this?\n\n```\nnpm run deploy\n```', /\/assets\/rich-leaf-/],
])('nothing can be chosen or sent before %s has its shape, and then nothing moves', async (_, message, files) => {
  const question = await ask({ message })
  const { page, visit, release } = await openWithout(files, question)
  await visit()
  await page.locator('.question-header').waitFor()
  expect(await page.locator('.option, .composer').count()).toBe(0)
  expect((await reread(question)).seenAt).toBeNull()

  const firstPlace = page.evaluate(
    () =>
      new Promise((resolve) =>
        new MutationObserver(() => {
          const option = document.querySelector('.option')
          if (option) resolve(option.getBoundingClientRect().y)
        }).observe(document.body, { childList: true, subtree: true }),
      ),
  )
  await page.evaluate(() => {})
  release('continue')
  await page.locator('.markdown :is(li, pre)').first().waitFor()
  expect((await page.locator('.option').first().boundingBox()).y).toBe(await firstPlace)
})

test('if the parser never arrives, a question is listed, shown whole and can be answered', async () => {
  await ask({ message: '*Next*' })
  const question = await ask({ message: '*Ship* it?' })
  const { page, visit, release } = await openWithout(parser, question)
  release('abort')
  await visit()
  await shown(page, 'could not be formatted')
  await shown(page, '*Ship* it?')
  await page.getByRole('radio', { name: 'No' }).tap()
  await button(page, 'Send').tap()
  expect(await answerTo(question)).toMatchObject({ choices: [1] })
  await page.goto('/')
  await expect.poll(() => rowTexts(page)).toEqual(['*Next*'])
})
