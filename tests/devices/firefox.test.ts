import { expect, onTestFinished, test } from 'vitest'
import { launchRelay } from '../support/relay-process.ts'
import { startAutopush, startFirefox } from './firefox.ts'

const patiently = { timeout: 60_000, interval: 100 }

test('Firefox subscribes in the app, shows a question with the app closed, and renews a dropped subscription', async () => {
  const relay = await launchRelay()
  onTestFinished(relay.remove)
  const user = await relay.addUser('ada')
  const autopush = await startAutopush()
  const firefox = await startFirefox(autopush.url)

  const channels = expect.poll(async () => (await user.get('/channels')).body.items, patiently)
  const notifications = expect.poll(
    () =>
      firefox.evaluate(async () =>
        (await (await navigator.serviceWorker.ready).getNotifications()).map(({ title, body, tag }) => ({
          title,
          body,
          tag,
        })),
      ),
    patiently,
  )
  const ask = async (message) =>
    (await user.agent.post('/questions', { message, options: [{ label: 'Yes' }], run: { id: 'r1', project: 'shop' } }))
      .body
  const closeApp = () => firefox.goto(`${relay.url}/icon-192.png`)

  await closeApp()
  await firefox.setCookie(user.cookie)
  await firefox.goto(`${relay.url}/settings/notifications`)
  await firefox.press('Turn on')
  await channels.toMatchObject([{ kind: 'webpush', label: expect.stringContaining('Firefox'), current: true }])
  await closeApp()
  const question = await ask('发布 **now**? 🚀')
  await notifications.toEqual([{ title: 'shop', body: '发布 now? 🚀\n1. Yes', tag: question.id }])

  await user.post(`/questions/${question.id}/answer`, { choices: [0] })
  autopush.subscriptions.clear()
  await ask('Lost?')
  await channels.toMatchObject([{ dropped: true }])
  await firefox.goto(`${relay.url}/`)
  await channels.toMatchObject([{ dropped: false }])
  await closeApp()
  const { id } = await ask('Back?')
  await notifications.toMatchObject([{ tag: id }])
}, 300_000)
