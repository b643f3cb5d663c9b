import { expect, test } from 'vitest'
import { expectAccessible, lanUrl } from '../support/browser.ts'
import { answerBox, button, shown, stopTime, useInbox } from '../support/browser-inbox.ts'
import { drag } from '../support/gestures.ts'
import { png } from '../support/images.ts'
import { readPixels } from '../support/pixels.ts'

// The order of events is tested beside the source, in draft-life.test.ts. These show that the screens follow it.
const inbox = useInbox()
const { ask, open, answerTo, reread, notesOf } = inbox

const withdraw = ({ id }) => inbox.user.agent.post(`/questions/${id}/withdraw`)
const keptText = (page) => page.getByRole('textbox', { name: 'Your draft' })
const pick = (page, buffer) =>
  page.locator('input[type=file]').first().setInputFiles({ name: 'photo.png', mimeType: 'image/png', buffer })

/** Holds back the encoding of images, as a slow phone does. Gives the function that lets it go on. */
async function slowEncoding(page) {
  await page.evaluate(() => {
    const { toBlob } = HTMLCanvasElement.prototype
    const released = new Promise((resolve) => (window.release = resolve))
    HTMLCanvasElement.prototype.toBlob = function (...args) {
      released.then(() => toBlob.apply(this, args))
    }
  })
  return () => page.evaluate(() => window.release())
}

test('on plain HTTP two tabs share a draft, and Send waits for a large photo, which overwrites no newer text', async () => {
  const question = await ask()
  const page = await open(`/q/${question.id}`, { origin: lanUrl(inbox.relay) })
  const other = await page.context().newPage()
  await other.goto(page.url())
  await answerBox(other).waitFor()
  const releases = [await slowEncoding(page), await slowEncoding(other)]
  await answerBox(page).fill('First words')
  await pick(page, png({ width: 2400, height: 300 }))
  await other.getByRole('img', { name: 'Preparing image 1' }).waitFor()
  expect(await answerBox(other).inputValue()).toBe('First words')
  await answerBox(other).fill('Newer words')
  await expect.poll(() => answerBox(page).inputValue()).toBe('Newer words')

  await button(page, 'Send').click()
  await button(other, 'Sending…').waitFor()
  expect((await reread(question)).state).toBe('open')
  for (const release of releases) await release()
  expect(await answerTo(question)).toMatchObject({ text: 'Newer words', attachments: [{ width: 2000 }] })
  for (const tab of [page, other]) {
    await shown(tab, 'The agent has not received it yet')
    await expect.poll(() => tab.getByText(/Not delivered|not sent|Answered elsewhere/).count()).toBe(0)
  }
})

test('Edit beats a slow network, and is not offered once the relay may have the answer, which stays our own', async () => {
  const question = await ask()
  const page = await open(`/q/${question.id}`)
  await answerBox(page).fill('Old answer')
  await page.context().setOffline(true)
  await button(page, 'Send').click()
  await shown(page, 'Queued')

  const slow = []
  await page.route('**/api/v1/relay', (route) => slow.push(route), { times: 1 })
  await page.context().setOffline(false)
  await expect.poll(() => slow).toHaveLength(1)
  await button(page, 'Edit').click()
  await answerBox(page).fill('New answer')
  await slow[0].continue()

  await page.route('**/answer', (route) => route.fetch().then(() => route.abort()))
  await button(page, 'Send').click()
  expect(await answerTo(question)).toMatchObject({ text: 'New answer' })
  await shown(page, 'Not confirmed yet')
  await shown(page, 'Answered by ada')
  expect(await page.getByText(/^(Edit|Answered elsewhere|Sent)$/).count()).toBe(0)
  await page.unrouteAll({ behavior: 'wait' })
  await page.reload()
  await shown(page, 'The agent has not received it yet')
})

test('a queued choice is kept and shown, its card outlives being emptied, and its note is queued and holds what it shows', async () => {
  const question = await ask()
  const page = await open(`/q/${question.id}`)
  await page.getByRole('radio', { name: 'No' }).click()
  await page.context().setOffline(true)
  await button(page, 'Send').click()
  await page.getByRole('link', { name: 'Back' }).click()
  await page.getByRole('list', { name: 'Queued' }).waitFor()
  await withdraw(question)
  await page.context().setOffline(false)
  await shown(page, 'Your draft is kept')
  await page.getByRole('list', { name: 'Not delivered' }).getByRole('link').click()

  await keptText(page).fill('x')
  await expectAccessible(page)
  expect(await page.getByRole('checkbox', { name: 'No' }).isChecked()).toBe(true)
  await page.getByRole('checkbox', { name: 'No' }).click()
  await keptText(page).fill('')
  await page.reload()
  await keptText(page).fill('On second thoughts')
  await page.context().setOffline(true)
  await button(page, 'Send as a note').click()
  await shown(page, 'It will be sent once the relay is in reach')
  await page.context().setOffline(false)
  await shown(page, 'Note sent')
  expect(await notesOf(question.run)).toMatchObject([{ text: 'On second thoughts' }])
})

test("marks on the agent's image outlive Back and the question's closing, and reach the run", async () => {
  const attachments = [(await inbox.user.agent.post('/attachments', png({ width: 400, height: 400 }))).body.id]
  const question = await ask({ attachments })
  const page = await open('/', { size: 'desktop' })
  async function drawAcross(height) {
    await page.getByRole('radio', { name: 'Pen', exact: true }).check()
    const box = await page.locator('dialog canvas').boundingBox()
    const points = [0.2, 0.8].map((across) => ({ x: box.x + box.width * across, y: box.y + box.height * height }))
    await drag(page, 'desktop', points)
  }
  await page.getByText('Ship it?').click()
  for (const name of ['Image 1 of 1', 'Annotate']) await button(page, name).click()
  await drawAcross(0.25)
  await page.goBack()
  await page.getByText('Ship it?').click()
  await button(page, 'Annotate image 1').click()
  await drawAcross(0.75)
  await withdraw(question)

  await button(page, 'Send as a note').click()
  await shown(page, 'Note sent')
  const [note] = await notesOf(question.run)
  const { at } = await readPixels(page, (await inbox.user.get(`/attachments/${note.attachments[0].id}`)).body)
  expect([100, 200, 300].map((y) => at(200, y)[0] > 150)).toEqual([true, false, true])
})

test("a pairing link asks before it erases another user's drafts, and a new account does not inherit them by name", async () => {
  const bob = await inbox.relay.addUser('bob')
  const run = { id: 'bobs', aliveSeconds: 600 }
  await bob.agent.post('/updates', { message: 'Started', run })
  const page = await open('/agents/bobs', { user: bob })
  const stored = () => page.evaluate(() => JSON.stringify({ ...localStorage }))
  async function pairAs(user) {
    const { pathname, hash } = new URL((await user.post('/pairings')).body.url)
    await page.goto(pathname + hash)
    await button(page, `Sign in as ${user.name}`).click()
  }
  await page.getByRole('textbox', { name: 'Note' }).fill('A private note')

  await pairAs(inbox.user)
  await page.getByRole('dialog', { name: 'Erase the unsent drafts of bob?' }).getByText('Cancel').click()
  await page.goto('/agents/bobs')
  expect(await page.getByRole('textbox', { name: 'Note' }).inputValue()).toBe('A private note')

  expect((await inbox.user.delete(`/users/${bob.id}`)).status).toBe(204)
  await page.getByLabel('Password').waitFor()
  expect(await stored()).toContain('A private note')
  await pairAs(await inbox.relay.addUser('bob'))
  await shown(page, 'Inbox')
  await expect.poll(stored).not.toContain('A private note')
})

test('the drafts, images and queued answer that the first release stored open whole', async () => {
  const [drafted, queued] = [await ask(), await ask()]
  const uploaded = (await inbox.user.post('/attachments', png({ width: 3 }))).body.id
  const answer = { text: 'From the tunnel', choices: [0], imageCount: 2 }
  const small = {
    owner: 'ada',
    [`draft.${drafted.id}`]: { text: 'Half written', choices: [1], imageCount: 2 },
    [`draft.${queued.id}`]: answer,
    [`queue.${queued.id}`]: { kind: 'finish', ...answer, key: 'first', uploaded: [uploaded], state: 'queued' },
    [`draft.note.${drafted.run.id}`]: { text: 'An old note', choices: [], imageCount: 1 },
  }
  const widths = { [drafted.id]: [1, 2], [queued.id]: [3, 4], [`note.${drafted.run.id}`]: [5] }
  const large = Object.entries(widths).map(([key, all]) => [`draft.${key}`, all.map((width) => [...png({ width })])])
  const page = await open('/api/v1/relay')
  await page.evaluate(
    async ([small, large]) => {
      for (const [key, value] of Object.entries(small)) localStorage.setItem(`beckon.${key}`, JSON.stringify(value))
      const request = indexedDB.open('beckon')
      request.onupgradeneeded = () => {
        const store = request.result.createObjectStore('private')
        const stored = (bytes) => ({ type: 'image/png', bytes: new Uint8Array(bytes).buffer })
        for (const [key, images] of large) store.put(images.map(stored), key)
      }
      await new Promise((resolve) => (request.onsuccess = resolve))
    },
    [small, large],
  )

  await page.goto(`/q/${drafted.id}`)
  const sized = (...all) => all.map((width) => ({ width }))
  const sent = { kind: 'finish', text: 'From the tunnel', choices: [0], attachments: sized(3, 4) }
  expect(await answerTo(queued)).toMatchObject(sent)
  await page.locator('.composer img').nth(1).waitFor()
  await button(page, 'Remove image 1').click()
  await button(page, 'Send').click()
  expect(await answerTo(drafted)).toMatchObject({ text: 'Half written', choices: [1], attachments: sized(2) })
  await page.goto(`/agents/${drafted.run.id}`)
  await button(page, 'Send').click()
  await expect.poll(() => notesOf(drafted.run)).toMatchObject([{ text: 'An old note', attachments: sized(5) }])
})

test('on a small phone, typing scrolls nothing, Add images has its full width, and a toast keeps off the status', async () => {
  const long = await ask({ message: 'A paragraph.\n\n'.repeat(100) })
  await ask({ message: 'The next one' })
  const page = await open(`/q/${long.id}`, { viewport: { width: 320, height: 640 } })
  await answerBox(page).click()
  const scrolled = () => page.locator('.question-body').evaluate((body) => body.scrollTop)
  const before = await scrolled()
  await page.keyboard.type('Fine')
  expect(await scrolled()).toBe(before)
  expect((await button(page, 'Add images or files').boundingBox()).width).toBeGreaterThanOrEqual(44)

  // The next question opens only if the page knows of it.
  await expect.poll(() => page.title()).toBe('(2) Beckon')
  await page.clock.install()
  await stopTime(page)
  await button(page, 'Send').tap()
  await shown(page, 'The next one')
  const [toast, status] = [
    await page.locator('.toast').boundingBox(),
    await page.locator('.question-status').boundingBox(),
  ]
  expect(toast.y + toast.height).toBeLessThanOrEqual(status.y)
})
