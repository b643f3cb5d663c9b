import { afterAll, expect, test } from 'vitest'
import { expectAccessible, lanUrl, openPage } from '../support/browser.ts'
import { answerBox, button, shown } from '../support/browser-inbox.ts'
import { nextQuestion, startCli, variablesFor } from '../support/cli.ts'
import { addAuthenticator } from '../support/passkeys.ts'
import { launchRelay, password } from '../support/relay-process.ts'

// The first test sets the relay up.
const relay = await launchRelay()
afterAll(() => relay.remove())
const origin = `http://localhost:${relay.port}`

async function addPasskey(page, name) {
  await button(page, 'Add a passkey').click()
  await page.getByLabel('Name').fill(name)
  await button(page, 'Create passkey').click()
  await shown(page, 'The passkey is added')
}

async function requireFor(page, purpose) {
  const name = new RegExp(`Require a passkey to ${purpose}`)
  await page.getByRole('switch', { name }).click()
  await page.getByRole('switch', { name, checked: true }).and(page.locator('[aria-checked=true]')).waitFor()
}

test('set-up offers a passkey, which then signs in with no name, where the password no longer does', async () => {
  await expect.poll(() => relay.output).toContain('/setup#')
  const page = await openPage(relay, { origin, path: relay.output.match(/\/setup#[\w-]+/)[0] })
  await addAuthenticator(page)
  async function typePassword(action) {
    await page.getByLabel('Name').fill('root')
    await page.getByLabel('Password').fill(password)
    await button(page, action).click()
  }
  await typePassword('Create account')
  await addPasskey(page, 'Phone')

  await page.goto('/settings/account')
  await page.getByRole('button', { name: /^Phone/ }).click()
  await page.getByLabel('Name').fill('Work phone')
  await button(page, 'Save').click()
  await page.getByRole('button', { name: /^Work phone/ }).waitFor()
  await requireFor(page, 'sign in')
  await expectAccessible(page)
  await button(page, 'Add a phone').click()
  await shown(page, 'It works once')
  await page.keyboard.press('Escape')

  await button(page, 'Sign out').click()
  await typePassword('Sign in')
  await shown(page, 'signs in only with a passkey')
  await page.goto('/history')
  await button(page, 'Sign in with a passkey').click()
  await page.getByRole('heading', { name: 'History' }).waitFor()
})

test('allowing and voting ask for the passkey, and the draft stays if that fails or the relay is out of reach', async () => {
  const ada = await relay.addUser('ada')
  await ada.patch('/settings', { remoteMode: true })
  const page = await openPage(relay, { origin, user: ada, path: '/settings/account' })
  const authenticator = await addAuthenticator(page)
  await addPasskey(page, 'Phone')
  await requireFor(page, 'approve')

  async function prompt() {
    const env = variablesFor(relay, ada)
    const event = { hook_event_name: 'PermissionRequest', session_id: 'one', cwd: env.HOME, tool_name: 'Bash' }
    const input = JSON.stringify({ ...event, tool_input: { command: 'make deploy' } })
    const { done } = startCli(['hook', 'claude-code'], { env, input })
    const { id } = await nextQuestion(ada)
    await page.goto(`/q/${id}`)
    return { id, decision: async () => JSON.parse((await done).stdout).hookSpecificOutput.decision.behavior }
  }

  const first = await prompt()
  expect((await ada.post(`/questions/${first.id}/answer`, { choices: [0] })).status, 'the cookie alone').toBe(403)
  await answerBox(page).fill('Then tag it')
  await authenticator.verifies(false)
  await button(page, 'Allow').click()
  await shown(page, 'No passkey was used')
  await authenticator.verifies(true)
  await page.context().setOffline(true)
  await button(page, 'Allow').click()
  await shown(page, 'Nothing was sent or queued')
  await page.context().setOffline(false)
  expect(await answerBox(page).inputValue()).toBe('Then tag it')
  await button(page, 'Allow').click()
  expect(await first.decision()).toBe('allow')

  const gate = { message: 'Release?', options: [{ label: 'Yes' }, { label: 'No' }], approvals: 1 }
  const { id } = (await ada.agent.post('/questions', gate)).body
  await page.goto(`/q/${id}`)
  await page.getByRole('radio', { name: 'Yes' }).click()
  await button(page, 'Send').click()
  expect((await ada.agent.get(`/questions/${id}?wait=30`)).body.votes).toMatchObject([{ by: 'ada' }])

  const second = await prompt()
  await authenticator.verifies(false)
  await button(page, 'Deny').click()
  expect(await second.decision()).toBe('deny')
})

test('an invitation is followed by the offer too', async () => {
  const { url } = (await (await relay.addUser('lin', { admin: true })).post('/invitations', {})).body
  const page = await openPage(relay, { origin, path: `/invite${new URL(url).hash}` })
  await page.getByLabel('Name').fill('grace')
  await page.getByLabel('Password').fill(password)
  await button(page, 'Create account').click()
  await button(page, 'Add a passkey').waitFor()
})

test('where passkeys cannot work, Account says why', async () => {
  const user = await relay.addUser('mei')
  const open = (origin) => openPage(relay, { origin, user, path: '/settings/account' })
  await shown(await open(relay.url), 'never to an IP address')
  await shown(await open(lanUrl(relay)), 'only over HTTPS')
})
