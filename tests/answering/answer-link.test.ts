import { afterAll, beforeAll, expect, test } from 'vitest'
import { expectAccessible } from '../support/browser.ts'
import { answerBox, attach, button, shown, useInbox } from '../support/browser-inbox.ts'
import { png } from '../support/images.ts'
import { startService } from '../support/push.ts'

const inbox = useInbox()
const { ask, open, answerTo, notesOf } = inbox

const bark = await startService()
beforeAll(() =>
  inbox.user.post('/channels', { kind: 'bark', url: `${bark.url}/abcdefghijklmnopqrstuv`, answerLinks: true }),
)
afterAll(bark.close)

/** Taps the question's Bark notification, in a browser that has never signed in. */
async function tap({ id }) {
  const link = () => bark.requests.map(({ json }) => json?.url).find((url) => url?.includes(`/q/${id}#link=`))
  await expect.poll(link).toBeDefined()
  return open(link(), { user: undefined })
}

test('an answer link shows its question and images, takes an answer, and leads nowhere else', async () => {
  const image = (await inbox.user.agent.post('/attachments', png({ width: 64, height: 48 }))).body.id
  const question = await ask({ attachments: [image] })
  const page = await tap(question)
  await expect
    .poll(() =>
      page
        .locator('.question-column img')
        .first()
        .evaluate((img) => img.naturalWidth),
    )
    .toBe(64)
  expect(await page.getByRole('link').count()).toBe(0)
  expect(await button(page, 'Thread').count()).toBe(0)
  await expectAccessible(page)

  await page.getByRole('radio', { name: 'No' }).tap()
  await attach(page, png())
  await button(page, 'Send').tap()
  expect(await answerTo(question)).toMatchObject({ choices: [1], by: 'ada', attachments: [{ width: 8 }] })
  await inbox.user.agent.post(`/questions/${question.id}/received`)
  await shown(page, 'Received by the agent')
})

test('on an answer link too, a draft whose question closes can go to the run as a note', async () => {
  const question = await ask()
  const page = await tap(question)
  await answerBox(page).fill('One more thing')
  await inbox.user.post(`/questions/${question.id}/answer`, { choices: [0] })
  await button(page, 'Send as a note').tap()
  await shown(page, 'Note sent')
  expect(await notesOf(question.run)).toMatchObject([{ text: 'One more thing' }])
})

test('a draft whose link was turned off is kept to copy, with no note to send', async () => {
  const question = await ask()
  const page = await tap(question)
  await answerBox(page).fill('Half an answer')
  const { items } = (await inbox.user.get('/channels')).body
  for (const answerLinks of [false, true]) await inbox.user.patch(`/channels/${items[0].id}`, { answerLinks })
  await page.reload()
  await shown(page, 'It stays on this device')
  expect(await page.getByLabel('Your draft').inputValue()).toBe('Half an answer')
  expect(await button(page, 'Send as a note').count()).toBe(0)
})

test('a link that does not work says so, and offers the sign-in', async () => {
  const page = await open(`/q/${(await ask()).id}#link=not-a-grant`, { user: undefined })
  await shown(page, 'This link no longer works')
  await page.getByRole('link', { name: 'Open the app' }).tap()
  await page.getByLabel('Password').waitFor()
})
