import { expect, onTestFinished, test } from 'vitest'
import { expectAccessible, openPage } from '../support/browser.ts'
import { button } from '../support/browser-inbox.ts'
import { launchRelay } from '../support/relay-process.ts'
import { startTelegram } from '../support/telegram.ts'

test('a chat is paired in the app, and a tap in it answers a waiting agent', async () => {
  const [bot, relay] = await Promise.all([startTelegram(), launchRelay()])
  onTestFinished(() => relay.remove().finally(bot.close))
  const user = await relay.addUser('ada')
  const phone = bot.account(42, 'ada_l')
  const page = await openPage(relay, { user, path: '/settings/notifications' })

  await button(page, 'Add').click()
  await page.getByRole('radio', { name: 'Telegram' }).check()
  await page.getByText('More options').click()
  await page.getByLabel('Bot API server').fill(bot.url)
  await page.getByLabel('Bot token').fill('123456:mistyped')
  await button(page, 'Get a pairing code').click()
  await page.getByText('Telegram does not know this token').waitFor()
  await page.getByLabel('Bot token').fill(` ${bot.token} `)
  await button(page, 'Get a pairing code').click()
  const link = new URL(await page.getByRole('link', { name: 'Open Telegram' }).getAttribute('href'))
  await expectAccessible(page)
  phone.write(`/start ${link.searchParams.get('start')}`)
  await page.getByText('Paired with @ada_l on Telegram.').waitFor()
  await page.getByRole('listitem').filter({ hasText: 'Telegram @ada_l' }).getByText('Working').waitFor()

  const options = [{ label: 'Redis' }, { label: 'Postgres' }]
  const { id } = (await user.agent.post('/questions', { message: 'Which store?', options })).body
  const waiting = user.agent.get(`/questions/${id}?wait=30`)
  const deliveries = async () => (await user.get(`/questions/${id}/deliveries`)).body.items
  await expect.poll(deliveries).toContainEqual(expect.objectContaining({ state: 'accepted' }))
  const message = bot.messages.at(-1)
  phone.tap(message, '2. Postgres')
  expect((await waiting).body.answer).toMatchObject({ choices: [1], by: 'ada' })
  await expect.poll(() => message.text).toContain('Answered by ada: Postgres')
})
