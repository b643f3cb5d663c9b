import { expect, onTestFinished, test } from 'vitest'
import { expectAccessible, openPage } from '../support/browser.ts'
import { button } from '../support/browser-inbox.ts'
import { startProvider } from '../support/oidc.ts'
import { launchRelay, password } from '../support/relay-process.ts'

test('a user links their account, a stranger is turned away, and an invitation lets them in', async () => {
  const provider = await startProvider({ refreshTokens: false })
  const { oidcIssuer, oidcClientId, oidcClientSecret } = provider.settings
  const relay = await launchRelay({
    env: {
      BECKON_OIDC_ISSUER: oidcIssuer,
      BECKON_OIDC_CLIENT_ID: oidcClientId,
      BECKON_OIDC_CLIENT_SECRET: oidcClientSecret,
    },
  })
  onTestFinished(() => relay.remove())
  provider.serve(relay.url)
  const ada = await relay.addUser('ada', { admin: true })
  const open = (options) => openPage(relay, { ...options, visits: oidcIssuer })
  async function atProvider(page, subject) {
    await page.getByLabel('Employee').fill(subject)
    await button(page, 'Go').click()
  }
  const signOn = (page) => page.getByRole('button', { name: /^Continue with 127/ }).click()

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
  await stranger.getByRole('heading', { name: 'Choose your name' }).waitFor()
  await button(stranger, 'Create account').click()
  await stranger.getByRole('heading', { name: 'Inbox' }).waitFor()
  expect((await ada.get('/users')).body.items.map(({ name }) => name)).toContain('grace')
})
