import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { bindingOf, sealing } from '@beckon/contract/form'
import { CompactEncrypt } from 'jose'
import { expect, onTestFinished, test } from 'vitest'
import { expectAccessible, lanUrl } from '../support/browser.ts'
import { answerBox, button, shown, useInbox } from '../support/browser-inbox.ts'
import { answerNext, nextQuestion, startCli, variablesFor } from '../support/cli.ts'
import { startHookedAgent } from '../support/hooked-agent.ts'

const inbox = useInbox()
const value = 'sk-live-4f9Qz7-ünïcode-0123456789abcdef'
const secretCall = { message: 'I need a key to test payments.', questions: [{ question: 'Stripe key', secret: true }] }
const publicKey = { kty: 'EC', crv: 'P-256', x: 'x'.repeat(43), y: 'y'.repeat(43) }
const part = (page, name) => page.getByRole('group', { name })
const openNext = async (options = {}) =>
  inbox.open(`/q/${(await nextQuestion(inbox.user)).id}`, { size: 'phone', ...options })
const filesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile())

/** Answers the open question's secret as the app would. */
async function sendSecret() {
  const { id, fields } = await nextQuestion(inbox.user)
  const header = { ...sealing, field: bindingOf(id, 0) }
  const text = await new CompactEncrypt(Buffer.from(value)).setProtectedHeader(header).encrypt(fields[0].publicKey)
  await answerNext(inbox.user, { values: [{ text }] })
}

const preview = '┌──────┬────────┐\n│ menu │ orders │\n└──────┴────────┘'
const questions = [
  {
    question: 'Which layout?',
    header: 'Layout',
    multiSelect: false,
    options: [{ label: 'Sidebar', description: 'Room for many pages', preview }, { label: 'Tabs' }],
  },
  { question: 'Which browsers?', options: ['Firefox', 'Safari', 'Chrome'] },
  { question: 'How many rows on a page?', type: 'integer' },
  'Anything to leave alone?',
]

test('four questions are one screen and one Send, which a reload and a wrong value do not lose', async () => {
  const shim = await inbox.shim()
  const result = shim.ask({ questions })
  const page = await openNext()
  await shown(page, 'menu │ orders')
  await page.getByText('Sidebar').click()
  await page.getByLabel('Comment on: Which layout?').fill('But narrow')
  expect(await button(part(page, 'Which layout?'), 'Choose several').count()).toBe(0)
  await button(page, 'Choose several').click()
  for (const name of ['Firefox', 'Chrome']) await page.getByRole('checkbox', { name }).check()
  const rows = page.getByRole('textbox', { name: 'How many rows' })
  await rows.fill('2.5')
  await answerBox(page).fill('Thanks')

  await page.reload()
  await shown(page, '3 of 4 answered')
  await button(page, 'Send').click()
  await shown(page, 'Enter a whole number.')
  await expectAccessible(page)
  await rows.fill('25')
  await button(page, 'Send').click()

  expect((await result).text).toContain(
    [
      'Question 1: `Which layout?`\nThey chose: `Sidebar`\nThey wrote:\n```\nBut narrow\n```',
      'Question 2: `Which browsers?`\nThey chose: `Firefox`\nThey chose: `Chrome`',
      'Question 3: `How many rows on a page?`\nThey wrote:\n```\n25\n```',
      'Question 4: `Anything to leave alone?`\nLEFT OPEN',
    ].join('\n\n'),
  )
})

test('a form that closes first goes to its run as a note, without its secret', async () => {
  const fields = [
    { kind: 'boolean', label: 'Migrate now?' },
    { kind: 'secret', label: 'Password', publicKey },
  ]
  const { id, run } = await inbox.ask({ options: [], fields })
  const page = await inbox.open(`/q/${id}`)
  await page.getByRole('radio', { name: 'No' }).check()
  await page.locator('input[type=password]').fill(value)
  await inbox.user.agent.post(`/questions/${id}/withdraw`)
  await button(page, 'Send as a note').click()
  await expect.poll(() => inbox.notesOf(run)).toMatchObject([{ text: 'Migrate now? → No' }])
})

test('a secret reaches a file on the asking machine, and is nowhere else, even while it is queued', async () => {
  const shim = await inbox.shim()
  const result = shim.ask(secretCall)
  const { id, run } = await nextQuestion(inbox.user)
  const page = await openNext()
  const sent = []
  page.on('request', (request) => sent.push(request.postData()))
  const storage = async () => JSON.stringify(await page.context().storageState({ indexedDB: true }))
  await shown(page, `Sealed in this browser for ${run.host}`)
  await page.locator('input[type=password]').fill(value)
  const typed = await storage()
  await page.context().setOffline(true)
  await button(page, 'Send').click()
  await shown(page, 'Queued')
  const queued = await storage()
  expect(queued).toMatch(/eyJ[\w-]+\.\./)
  await page.context().setOffline(false)

  const { text } = await result
  const path = text.match(/is saved at (.+)/)[1]
  expect([readFileSync(path, 'utf8'), statSync(path).mode & 0o777]).toEqual([value, 0o600])
  expect(path.startsWith(shim.directory)).toBe(false)
  await expect.poll(async () => (await inbox.reread({ id })).answer.values).toEqual([{ sealed: true }])

  const { relay, user } = inbox
  expect((await relay.command(['backup', join(relay.home, 'backup.db')])).status).toBe(0)
  const files = [...filesIn(relay.home), ...filesIn(shim.home).filter((file) => file !== path)]
  expect(files.join()).toMatch(/\.db-wal/)
  expect(files.join()).not.toContain('/keys/')
  const exports = await Promise.all(
    ['json', 'csv'].map(async (kind) => (await user.get(`/history/export.${kind}`)).body),
  )
  const elsewhere = [text, typed, queued, await storage(), sent, exports, relay.output, shim.stderr()]
  const everything = JSON.stringify(elsewhere) + files.map((file) => readFileSync(file, 'latin1')).join()
  expect(everything).toContain('Stripe key')
  for (const trace of ['4f9Qz7', Buffer.from(value).toString('base64url').slice(0, 16)])
    expect(everything.includes(trace)).toBe(false)

  await shim.client.close()
  await expect.poll(() => existsSync(path)).toBe(false)
})

test('a later shim opens a secret on the same machine, and on another is told to ask again', async () => {
  const first = await inbox.shim({ env: { BECKON_WAIT_SECONDS: '0.1' } })
  const outcomes = []
  const ids = []
  for (const env of [{ HOME: first.home }, {}]) {
    const { handle } = await first.ask(secretCall)
    const result = (await inbox.shim({ env })).ask({ resume: handle })
    ids.push((await nextQuestion(inbox.user)).id)
    await sendSecret()
    outcomes.push((await result).text)
  }
  expect(readFileSync(outcomes[0].match(/is saved at (.+)/)[1], 'utf8')).toBe(value)
  expect(outcomes[1]).toMatch(/could not be opened: it was sealed for another machine.*Ask for it again/)
  await shown(await inbox.open(`/q/${ids[0]}`), 'Received by the agent')
  await shown(await inbox.open(`/q/${ids[1]}`), 'The secret did not arrive')
})

test('a field says what it takes before anything is entered', async () => {
  const fields = [
    { kind: 'number', label: 'Rows', min: 1, max: 10 },
    { kind: 'text', label: 'Title', max: 40 },
    { kind: 'choice', label: 'Regions', options: [{ label: 'A' }, { label: 'B' }], multiple: true, min: 2 },
  ]
  const { page } = await inbox.read({ fields })
  await part(page, 'Rows').waitFor()
  expect(await part(page, 'Rows').innerText()).toContain('at least 1 and at most 10')
  expect(await part(page, 'Title').innerText()).toContain('at most 40 characters')
  expect(await part(page, 'Regions').innerText()).toContain('Choose at least 2')
})

test('Dismiss carries the text of the fields, and no choice or secret', async () => {
  const result = (await inbox.shim()).ask({ questions: [...questions, ...secretCall.questions] })
  const page = await openNext()
  await page.getByText('Sidebar').click()
  await page.getByRole('textbox', { name: 'How many rows' }).fill('Ask design')
  await page.locator('input[type=password]').fill(value)
  await button(page, 'Dismiss').click()
  const { text } = await result
  expect(text).toContain('Question 3: `How many rows on a page?`\nThey wrote, without deciding:\n```\nAsk design\n```')
  expect(text).not.toMatch(/Sidebar|Stripe/)
})

test('a secret loses the spaces that were pasted around it, and outlasts Edit and a reload', async () => {
  const { done } = startCli(['ask', '--secret', 'Token'], { env: variablesFor(inbox.relay, inbox.user) })
  const { id } = await nextQuestion(inbox.user)
  const page = await openNext()
  const input = page.locator('input[type=password]')
  await input.fill(` ${value}\u00a0 `)
  await input.press('Space')
  await shown(page, 'ends with a space')
  await input.press('Backspace')
  await page.route('**/api/v1/relay', (route) => route.abort())
  await button(page, 'Send').click()
  await shown(page, 'Queued')
  await page.goto(`/q/${id}`)
  await button(page, 'Edit').click()
  await page.unroute('**/api/v1/relay')
  await page.reload()
  await shown(page, 'The secret that you entered is sealed')
  await button(page, 'Send').click()
  expect(await done).toMatchObject({ status: 0, stdout: `${value}\n` })
})

test('an answer that held only a secret is passed on as a request to ask again, and says so', async () => {
  const question = await inbox.ask({ options: [], fields: [{ kind: 'secret', label: 'Password', publicKey }] })
  await inbox.user.agent.post(`/runs/${question.run.id}/end`)
  const text = `eyJhbGci..${'n'.repeat(16)}.CIPHERTEXT.${'t'.repeat(22)}`
  await inbox.user.post(`/questions/${question.id}/answer`, { values: [{ text }] })
  const { run } = await inbox.ask()
  const page = await inbox.open(`/q/${question.id}`)
  await shown(page, 'A secret cannot go in a note')
  await button(page, 'Send as a note').click()
  await shown(page, 'Passed on, without the secret')
  expect(await inbox.notesOf(run)).toMatchObject([{ text: expect.stringMatching(/^Password → .*Ask me for it again/) }])
})

test('a digit brings its option into sight above a tall dock', async () => {
  const options = Array.from({ length: 9 }, (_, index) => ({ label: `Plan ${index + 1}`, description: 'A\nB\nC' }))
  const { page } = await inbox.read({ message: 'Long.\n\n'.repeat(40), options }, { size: 'desktop' })
  await answerBox(page).fill('line\n'.repeat(12))
  await page.keyboard.press('Escape')
  const box = (selector) => page.locator(selector).boundingBox()
  for (const key of '123456789531') {
    await page.keyboard.press(key)
    const hiddenPx = async () => {
      const [option, pane, dock] = await Promise.all(
        ['.option:has(:checked)', '.question-body', '.question-dock'].map(box),
      )
      return Math.max(option.y + option.height - dock.y, pane.y - option.y)
    }
    await expect.poll(hiddenPx).toBeLessThan(1)
  }
})

test('a secret goes when its conversation ends, though the shim lives on', async () => {
  const agent = await startHookedAgent({ url: inbox.relay.url, token: inbox.user.agent.token, withShim: true })
  onTestFinished(agent.close)
  await agent.hook('UserPromptSubmit', { prompt: 'Test the payments' })
  const result = agent.shim.ask(secretCall)
  await sendSecret()
  const path = (await result).text.match(/is saved at (.+)/)[1]
  expect(existsSync(path)).toBe(true)
  await agent.hook('SessionEnd', { reason: 'clear' })
  await expect.poll(() => existsSync(path)).toBe(false)
})

test('`beckon ask --secret` prints only the value, with the line breaks that were pasted', async () => {
  const { done } = startCli(['ask', '--secret', 'Signing key'], { env: variablesFor(inbox.relay, inbox.user) })
  const page = await openNext()
  const pasted = '-----BEGIN-----\nabc\n-----END-----\n'
  await page.locator('input[type=password]').evaluate((input, text) => {
    const clipboardData = new DataTransfer()
    clipboardData.setData('text/plain', text)
    input.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true }))
  }, pasted)
  await shown(page, '3 lines pasted')
  await answerBox(page).fill('It lasts a week')
  await button(page, 'Send').click()
  expect(await done).toMatchObject({ status: 0, stdout: pasted, stderr: expect.stringContaining('It lasts a week') })
})

test('a secret cannot be typed on plain HTTP, and the page says why', async () => {
  const fields = [{ kind: 'secret', label: 'Password', publicKey }]
  const { page } = await inbox.read({ fields }, { origin: lanUrl(inbox.relay) })
  await shown(page, 'cannot be sealed on a plain HTTP page')
  expect(await page.locator('input[type=password]').count()).toBe(0)
})

test('an answer that looks like a key is sent only after a warning', async () => {
  const question = await inbox.ask()
  const page = await inbox.open(`/q/${question.id}`)
  await answerBox(page).fill(`ghp_${'a1'.repeat(18)}`)
  await button(page, 'Send').click()
  await shown(page, 'This looks like a key')
  expect((await inbox.reread(question)).state).toBe('open')
  await button(page, 'Send anyway').click()
  expect((await inbox.answerTo(question)).text).toContain('ghp_')
})

test("a server's form is asked again until the answer fits its schema", async () => {
  const { relay, user } = inbox
  await user.patch('/settings', { remoteMode: true })
  const requested_schema = { type: 'object', properties: { tag: { type: 'string', pattern: '^v\\d$' } } }
  const event = { hook_event_name: 'Elicitation', session_id: 'one', message: 'Which tag?', requested_schema }
  const { done } = startCli(['hook', 'claude-code'], { env: variablesFor(relay, user), input: JSON.stringify(event) })
  await answerNext(user, { values: [{ text: 'two' }] })
  expect((await answerNext(user, { values: [{ text: 'v2' }] })).message).toMatch(/not sent.*tag: .*Which tag\?/s)
  expect(JSON.parse((await done).stdout).hookSpecificOutput).toMatchObject({ action: 'accept', content: { tag: 'v2' } })
})
