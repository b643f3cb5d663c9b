import { afterAll, expect, onTestFinished, test } from 'vitest'
import { signIn } from '../support/api.ts'
import { expectAccessible, openPage } from '../support/browser.ts'
import { answerBox, button, shown } from '../support/browser-inbox.ts'
import { startService } from '../support/push.ts'
import { launchRelay, password } from '../support/relay-process.ts'

const relay = await launchRelay()
afterAll(() => relay.remove())

const open = (path) => openPage(relay, { path })

async function addUserWithBark(name, options = {}) {
  const user = await relay.addUser(name)
  const bark = await startService()
  onTestFinished(bark.close)
  await user.post('/channels', { kind: 'bark', url: `${bark.url}/key`, label: 'Phone', ...options })
  /** Gives what a tap on the question's notification opens. */
  async function ask(message) {
    const { id } = (await user.agent.post('/questions', { message })).body
    const link = () => bark.requests.map(({ json }) => json?.url).find((url) => url?.includes(id))
    await expect.poll(link).toBeDefined()
    return link().replace(relay.url, '')
  }
  return { user, ask }
}

async function byPassword(page, { name }) {
  await page.getByLabel('Name').fill(name)
  await page.getByLabel('Password').fill(password)
  await button(page, 'Sign in').click()
}

test('with no answer link, a tap opens the question after one sign-in, even one in another tab', async () => {
  const { user, ask } = await addUserWithBark('lin')
  const path = await ask('Ship it?')
  const page = await open(path)
  await shown(page, 'The question opens next')
  const tab = await page.context().newPage()
  await tab.goto((await user.post('/pairings', {})).body.url)
  await button(tab, 'Sign in as lin').click()
  await answerBox(tab).waitFor()
  expect(tab.url()).toBe(relay.url + path)

  await tab.goto(await ask('And the next?'))
  await answerBox(tab).waitFor()
})

test('after a sign-out an open link says that it is off and keeps its draft, and one tap turns answering on', async () => {
  const { user, ask } = await addUserWithBark('ada', { answerLinks: true })
  const phone = await open(await ask('Ship it?'))
  await answerBox(phone).fill('After lunch')
  const desk = await openPage(relay, { user })
  await signIn(relay.url, 'ada', password)
  await user.delete('/sessions')

  await shown(phone, 'This answer link was turned off')
  expect(await phone.locator('main').innerText()).not.toMatch(/closed|No run/)
  await phone.getByRole('link', { name: 'Open the app' }).click()
  await byPassword(phone, user)
  await expect.poll(() => answerBox(phone).inputValue()).toBe('After lunch')

  await shown(desk, 'Answering from Phone is off')
  await expectAccessible(desk)
  expect(await ask('Meanwhile?')).not.toContain('#link=')
  await button(desk, 'Turn on again for Phone').click()
  await desk.getByText('Answering from Phone is off').waitFor({ state: 'detached' })
  await answerBox(await open(await ask('And now?'))).waitFor()
})
