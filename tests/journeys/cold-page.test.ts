import { expect, test } from 'vitest'
import { button, rowTexts, shown, useInbox } from '../support/browser-inbox.ts'

const { ask, open, answerTo, reread } = useInbox()

/** Opens a question in a browser whose requests for some of the app's files wait until they are let go. */
async function openWithout(files, question) {
  const page = await open('/api/v1/relay')
  let release: (how: 'continue' | 'abort') => void
  const released = new Promise((resolve) => (release = resolve))
  await page.route(files, async (route) => route[await released]())
  const visit = () => page.goto(`/q/${question.id}`, { waitUntil: 'commit' })
  return { page, visit, release }
}

const parser = /\/assets\/(parser|plain-text)-/

test('the question and its parser are fetched while the app is still on its way', async () => {
  const { page, visit, release } = await openWithout(
    /\/assets\/show-app-.+\.js/,
    await ask({ message: '**Ship** it?' }),
  )
  await Promise.all([page.waitForRequest(parser), visit()])
  expect(await page.locator('.question').count()).toBe(0)
  release('continue')
  await page.locator('.markdown strong').waitFor()
})

test('a plain question is shown by the files that the page names, with no further round trip', async () => {
  const { page, visit } = await openWithout(/\/assets\/(?!index-|show-app-)/, await ask())
  await visit()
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
  ['Markdown', '**Ship** it?\n\n- cart\n- payment', parser],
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
  await ask({ message: '**Next**' })
  const question = await ask({ message: '**Ship** it?' })
  const { page, visit, release } = await openWithout(parser, question)
  release('abort')
  await visit()
  await shown(page, 'could not be formatted')
  await shown(page, '**Ship** it?')
  await page.getByRole('radio', { name: 'No' }).tap()
  await button(page, 'Send').tap()
  expect(await answerTo(question)).toMatchObject({ choices: [1] })
  await page.goto('/')
  await expect.poll(() => rowTexts(page)).toEqual(['**Next**'])
})
