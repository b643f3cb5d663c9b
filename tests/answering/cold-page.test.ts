import { expect, onTestFinished, test } from 'vitest'
import { button, shown, useInbox } from '../support/browser-inbox.ts'
import { startService } from '../support/push.ts'

const inbox = useInbox()
const { ask, open, answerTo } = inbox

/** Opens a question in a browser whose requests for some of the app's files wait until they are let go. */
async function openWithout(files, question, options = {}) {
  const page = await open('/api/v1/relay', options)
  let release: (how: 'continue' | 'abort') => void
  const released = new Promise((resolve) => (release = resolve))
  await page.route(files, async (route) => route[await released]())
  const visit = () => page.goto(`/q/${question.id}`, { waitUntil: 'commit' })
  return { page, visit, release }
}

const app = /\/assets\/show-app-.+\.js/

async function answerLink(): Promise<[{ id: string }, string]> {
  const bark = await startService()
  onTestFinished(bark.close)
  const channel = await inbox.user.post('/channels', {
    kind: 'bark',
    url: `${bark.url}/abcdefghijklmnopqrstuv`,
    answerLinks: true,
  })
  onTestFinished(async () => void (await inbox.user.delete(`/channels/${channel.body.id}`)))
  const question = await ask()
  const link = () => bark.requests.map(({ json }) => json?.url).find((url) => url?.includes(`${question.id}#link=`))
  await expect.poll(link).toBeDefined()
  return [question, link()]
}

test.each(['a sign-in', 'an answer link'])(
  'with %s, the question is fetched while the app is on its way',
  async (by) => {
    const [question, link] = by === 'a sign-in' ? [await ask()] : await answerLink()
    const { page, release } = await openWithout(app, question, link ? { user: undefined } : {})
    const read = `**/api/v1/questions/${question.id}`
    await Promise.all([page.waitForResponse(read), page.goto(link ?? `/q/${question.id}`, { waitUntil: 'commit' })])
    // The app must make do with that response.
    await page.route(/\/api\/v1\/questions(\/\w+)?(\?|$)/, () => {})
    release('continue')
    await page.getByRole('radio', { name: 'No' }).tap()
    await button(page, 'Send').tap()
    expect(await answerTo(question)).toMatchObject({ choices: [1] })
  },
)

test('ordinary Markdown and an earlier answer are shown, and answered, with only the files that the page names', async () => {
  const message = '## Paging\n\nSee [this](https://shop.example).\n\n| a | b |\n|-|-|\n| 1 | 2 |\n\n```js\nship()\n```'
  await inbox.user.post(`/questions/${(await ask({ message })).id}/answer`, { choices: [0] })
  const question = await ask({ message })
  const { page, visit } = await openWithout(/\/assets\/(?!index-|parser-|show-app-)/, question)
  await visit()
  for (const part of ['h2', 'a', 'table', '.code-frame pre']) await page.locator(`.markdown ${part}`).waitFor()
  await shown(page, 'Answered before')
  await page.getByRole('radio', { name: 'No' }).tap()
  await button(page, 'Send').tap()
  expect(await answerTo(question)).toMatchObject({ choices: [1] })
})

test('the service worker is not installed before the first screen is drawn', async () => {
  const page = await open('/api/v1/relay', { serviceWorkers: 'allow' })
  await page.addInitScript(() => {
    window.drawnFirst = new Promise((resolve) => {
      navigator.serviceWorker.register = async () => resolve(document.querySelector('.shell') !== null)
    })
  })
  await page.goto(`/q/${(await ask()).id}`)
  expect(await page.evaluate(() => window.drawnFirst)).toBe(true)
})

test.each([
  ['phone', 'en', 'could not be loaded', 'Reload', 'Send'],
  ['desktop', 'zh-CN', '无法加载应用', '刷新', '发送'],
])('if the app never arrives, a %s says so in %s and offers to reload', async (size, locale, said, reload, send) => {
  const { page, visit, release } = await openWithout(app, await ask(), { size, locale })
  await visit()
  release('abort')
  await shown(page, said)
  await page.unroute(app)
  await button(page, reload).click()
  await button(page, send).waitFor()
})
