import { expect, onTestFinished, test } from 'vitest'
import { signIn } from '../support/api.ts'
import { expectAccessible, openPage } from '../support/browser.ts'
import { answerBox, button, shown } from '../support/browser-inbox.ts'
import { startProvider } from '../support/oidc.ts'
import { addAuthenticator } from '../support/passkeys.ts'
import { startService } from '../support/push.ts'
import { launchRelay, password } from '../support/relay-process.ts'

async function start(options = {}) {
  const provider = await startProvider()
  const { oidcIssuer, oidcClientId, oidcClientSecret } = provider.settings
  const relay = await launchRelay({
    env: {
      BECKON_OIDC_ISSUER: oidcIssuer,
      BECKON_OIDC_CLIENT_ID: oidcClientId,
      BECKON_OIDC_CLIENT_SECRET: oidcClientSecret,
    },
  })
  onTestFinished(() => relay.remove())
  // A passkey needs a host's name.
  const origin = `http://localhost:${relay.port}`
  provider.serve(origin)
  const open = (path) => openPage(relay, { origin, visits: oidcIssuer, path })
  const user = await relay.addUser('ada')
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
  return { relay, origin, open, user, ask }
}

async function byPassword(page, { name }) {
  await page.getByLabel('Name').fill(name)
  await page.getByLabel('Password').fill(password)
  await button(page, 'Sign in').click()
}

async function atProvider(page) {
  await page.getByLabel('Employee').fill('u-1')
  await button(page, 'Go').click()
}

/** `prepare` is done in the account's settings beforehand. `enter` may give another tab, in which it signed in. */
const ways = {
  password: { enter: byPassword },
  passkey: {
    async prepare(page) {
      await addAuthenticator(page)
      await button(page, 'Add a passkey').click()
      await page.getByLabel('Name').fill('Phone')
      await button(page, 'Create passkey').click()
      await shown(page, 'The passkey is added')
    },
    enter: (page) => button(page, 'Sign in with a passkey').click(),
  },
  'typed-code': {
    async enter(page, user) {
      await button(page, 'Use a code instead').click()
      await page.getByLabel('Code').fill((await user.post('/pairings', {})).body.shortCode)
      await button(page, 'Sign in').click()
    },
  },
  'scanned-code': {
    async enter(page, user) {
      const tab = await page.context().newPage()
      await tab.goto(new URL(`/pair#${(await user.post('/pairings', {})).body.url.split('#')[1]}`, page.url()).href)
      await button(tab, `Sign in as ${user.name}`).click()
      return tab
    },
  },
  'sign-on': {
    async prepare(page) {
      await button(page, 'Link').click()
      await page.getByLabel('Current password').fill(password)
      await button(page.getByRole('dialog'), 'Link').click()
      await atProvider(page)
      await button(page, 'Unlink').waitFor()
    },
    async enter(page) {
      await page.getByRole('button', { name: /^Continue with/ }).click()
      await atProvider(page)
    },
  },
}

test.each(Object.keys(ways))('with no answer link, a tap opens the question after one sign-in by %s', async (way) => {
  const { prepare, enter } = ways[way]
  const { origin, open, user, ask } = await start()
  const page = await open(prepare ? '/settings/account' : '/healthz')
  if (prepare) {
    await byPassword(page, user)
    await prepare(page)
    await button(page, 'Sign out').click()
    await page.getByRole('heading', { name: 'Sign in to Beckon' }).waitFor()
    await page.context().clearCookies()
  }
  const path = await ask('Ship it?')
  await page.goto(path)
  await shown(page, 'The question opens next')
  const tab = (await enter(page, user)) ?? page
  await answerBox(tab).waitFor()
  expect(tab.url()).toBe(origin + path)

  await tab.goto(origin + (await ask('And the next?')))
  await answerBox(tab).waitFor()
})

test('after a sign-out an open link says that it is off and keeps its draft, and one tap turns answering on', async () => {
  const { relay, open, user, ask } = await start({ answerLinks: true })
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
