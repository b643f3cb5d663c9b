import { expect, onTestFinished, test } from 'vitest'
import { openPage } from '../support/browser.ts'
import { startShim } from '../support/mcp.ts'
import { startPushService, startService } from '../support/push.ts'
import { launchRelay } from '../support/relay-process.ts'

test('an agent asks, a phone is notified, a person answers, and the agent gets that answer', async () => {
  const relay = await launchRelay()
  onTestFinished(relay.remove)
  const user = await relay.addUser('ada')
  const [push, bark] = [await startPushService(), await startService()]
  onTestFinished(push.close)
  onTestFinished(bark.close)
  await user.post('/channels', { kind: 'webpush', subscription: push.subscription })
  await user.post('/channels', { kind: 'bark', url: `${bark.url}/ExampleDeviceKey123456`, answerLinks: true })
  const agent = await startShim({ url: relay.url, token: user.agent.token, env: { BECKON_WAIT_SECONDS: '300' } })
  onTestFinished(agent.close)

  async function answerOnPhone(options, choice, text) {
    const page = await openPage(relay, options)
    await page.getByRole('radio', { name: choice }).click()
    await page.getByRole('textbox', { name: 'Your answer' }).fill(text)
    await page.getByRole('button', { name: 'Send', exact: true }).click()
  }

  const first = agent.ask({ message: 'Which **database**?', predefined_options: ['SQLite', 'PostgreSQL'] })
  const { notification } = await push.push()
  const shown = { title: 'shop', body: 'Which database?\n1. SQLite\n2. PostgreSQL' }
  expect(notification).toMatchObject(shown)
  expect((await bark.request()).json).toMatchObject({ ...shown, device_key: 'ExampleDeviceKey123456' })
  await answerOnPhone({ user, path: notification.navigate, serviceWorkers: 'allow' }, 'PostgreSQL', 'We need replicas.')
  const { text } = await first
  expect(text).toContain('PostgreSQL')
  expect(text).toContain('We need replicas.')
  expect(text).not.toContain('SQLite')
  expect((await bark.request(1)).json).toMatchObject({ id: notification.tag, delete: '1' })

  // A tap in Bark opens a browser that is not signed in.
  const second = agent.ask({ message: 'Migrate now?', predefined_options: ['Now', 'Tonight'] })
  await answerOnPhone({ path: (await bark.request(2)).json.url }, 'Tonight', 'After the backup.')
  expect((await second).text).toMatch(/Tonight[\s\S]*After the backup\./)
}, 180_000)
