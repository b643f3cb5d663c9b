import { expect, onTestFinished, test } from 'vitest'
import { expectAccessible, openPage } from '../support/browser.ts'
import { button } from '../support/browser-inbox.ts'
import { startProvider } from '../support/oidc.ts'
import { launchRelay, password } from '../support/relay-process.ts'

async function scene(env = {}) {
  const provider = await startProvider({ refreshTokens: false })
  const { oidcIssuer, oidcClientId, oidcClientSecret } = provider.settings
  const relay = await launchRelay({
    env: {
      BECKON_OIDC_ISSUER: oidcIssuer,
      BECKON_OIDC_CLIENT_ID: oidcClientId,
      BECKON_OIDC_CLIENT_SECRET: oidcClientSecret,
      ...env,
    },
  })
  onTestFinished(() => relay.remove())
  provider.serve(relay.url)
  const ada = await relay.addUser('ada', { admin: true })
  const open = (options) => openPage(relay, { ...options, visits: oidcIssuer })
  return { relay, ada, open }
}

async function atProvider(page, subject) {
  await page.getByLabel('Employee').fill(subject)
  await button(page, 'Go').click()
}
const signOn = (page) => page.getByRole('button', { name: /^Continue with 127/ }).click()

test('a user links their account, a stranger is turned away, and an invitation lets them in', async () => {
  const { ada, open } = await scene()
  const account = await open({ user: ada, path: '/settings/account' })
  await button(account, 'Link').click()
  await account.getByLabel('Current password').fill(password)
  await button(account.getByRole('dialog'), 'Link').click()
  await atProvider(account, 'u-1')
  await button(account, 'Unlink').waitFor()
  await account.getByText('so a sign-on lasts 12 hours').waitFor()
  await button(account, 'Sign on again').click()
  await atProvider(account, 'u-1')
  await account.getByRole('heading', { name: 'Inbox' }).waitFor()

  const phone = await open({ path: '/history' })
  await phone.getByRole('button', { name: /^Continue with/ }).waitFor()
  await expectAccessible(phone)
  await signOn(phone)
  await atProvider(phone, 'u-1')
  await phone.getByRole('heading', { name: 'History' }).waitFor()

  const stranger = await open({})
  await signOn(stranger)
  await atProvider(stranger, 'grace')
  await stranger.getByText('No account here is linked').waitFor()
  await stranger.goto((await ada.post('/invitations', {})).body.url)
  await signOn(stranger)
  await atProvider(stranger, 'grace')
  await stranger.getByRole('heading', { name: 'Choose your name' }).waitFor()
  expect(await stranger.getByLabel('Name').getAttribute('autocorrect')).toBe('off')
  await button(stranger, 'Create account').click()
  await stranger.getByRole('heading', { name: 'Inbox' }).waitFor()
  expect((await ada.get('/users')).body.items.map(({ name }) => name)).toContain('grace')
})

test("a newcomer keeps a team owner's invitation through a cancelled sign-on, and can delete the account", async () => {
  const { relay, ada, open } = await scene({ BECKON_OIDC_SIGN_UP: 'true' })
  const bob = await relay.addUser('bob')
  await bob.post('/teams', { name: 'ops' })
  const { pathname, hash } = new URL((await bob.post('/invitations', { team: 'ops' })).body.url)
  const page = await open({ path: pathname + hash, size: 'phone' })
  await page.getByText('If you have no account yet, continue with').waitFor()
  const leaving = page.waitForRequest(/[?&]state=/)
  await signOn(page)
  const asked = new URL((await leaving).url())
  await page.getByLabel('Employee').waitFor()
  const cancelled = { error: 'access_denied', state: asked.searchParams.get('state'), iss: asked.origin }
  await page.goto(`${relay.url}/sso?${new URLSearchParams(cancelled)}`)
  await page.getByRole('link', { name: 'Back to the invitation' }).click()
  await signOn(page)
  await atProvider(page, 'grace')
  await button(page, 'Create account').click()
  await page.getByRole('heading', { name: 'Inbox' }).waitFor()
  expect((await bob.get('/teams')).body.items[0].members.map(({ name }) => name)).toEqual(['bob', 'grace'])

  await page.goto(`${relay.url}/settings/account`)
  await page.getByText('This account needs none').waitFor()
  await page.getByRole('button', { name: /^Delete account/ }).click()
  await button(page.getByRole('dialog'), 'Delete account').click()
  await page.getByRole('heading', { name: 'Sign in to Beckon' }).waitFor()
  expect((await ada.get('/users')).body.items.map(({ name }) => name)).toEqual(['ada', 'bob'])
})
