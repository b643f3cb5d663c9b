import { expect, onTestFinished, test } from 'vitest'
import { launchRelay } from '../support/relay-process.ts'
import { startWebKit } from './webkit.ts'

test('in WebKit a person signs in, reads a rich question that arrives live, and answers it', {
  timeout: 300_000,
}, async () => {
  const relay = await launchRelay()
  onTestFinished(relay.remove)
  const user = await relay.addUser('ada', { admin: true })
  const page = await startWebKit()

  await page.goto(relay.url)
  await page.type('[autocomplete=username]', 'ada')
  await page.type('[type=password]', user.password)
  await page.click('[type=submit]')
  await page.poll('document.body.innerText').toContain('Nothing is waiting for you')
  await page.poll('navigator.serviceWorker.controller !== null').toBe(true)

  const message =
    'Is $O(n \\log n)$ fine?\n\n```js\nconst retries = 3\n```\n\n```mermaid\ngraph LR\n  cart --> pay\n```'
  const { id } = (await user.agent.post('/questions', { message, options: [{ label: 'Yes' }, { label: 'No' }] })).body
  await page.click('.question-row')
  for (const part of ['math', '.hljs-keyword', 'img']) await page.find(`.markdown ${part}`)
  await page.click('.option:last-child input')
  await page.type('.composer textarea', 'Too slow')

  await page.goto(`${relay.url}/q/${id}`)
  await page.poll("document.querySelector('.composer textarea')?.value").toBe('Too slow')
  await page.click('.composer .primary')
  expect((await user.agent.get(`/questions/${id}?wait=60`)).body.answer).toMatchObject({
    choices: [1],
    text: 'Too slow',
  })
})
