import { randomUUID } from 'node:crypto'
import { beforeEach, expect, test } from 'vitest'
import { expectAccessible } from '../support/browser.ts'
import { button, newRun, rowTexts, shown, stopTime, useInbox } from '../support/browser-inbox.ts'

const inbox = useInbox()
beforeEach(() => inbox.user.patch('/settings', { remoteMode: true }))
let sequence = 0

async function stall(kind, message, run = newRun()) {
  const state = kind === 'turn_ended' ? 'idle' : 'stuck'
  const progress = { run, sequence: ++sequence, state, stall: { id: randomUUID(), kind, message } }
  expect((await inbox.user.agent.post(`/runs/${run.id}/progress`, progress)).status).toBe(200)
  return run
}

const prompt = (run, command) =>
  inbox.ask({
    run,
    kind: 'permission',
    title: 'Allow Bash?',
    message: `\`\`\`sh\n${command}\n\`\`\``,
    permission: { tool: 'Bash', input: { command } },
    options: [{ label: 'Allow' }, { label: 'Deny' }],
  })

const waiting = async () => (await inbox.user.get('/reports')).body.items.map(({ start }) => start)

test('the inbox, its count and Agents agree, and a report is replied to or marked done', async () => {
  await prompt(
    newRun({ project: 'checkout-service-v2', branch: 'feature/a-long-name', client: 'claude-code' }),
    'npm test',
  )
  const asker = await stall('turn_ended', 'Tests pass. **Commit?**')
  await stall('turn_ended', 'Docs are built')
  await stall('error', 'Rate limit')
  const page = await inbox.open('/agents')
  await shown(page, 'Needs you · 4')
  await shown(page, 'npm test')
  await expect.poll(() => page.title()).toBe('(4) Beckon')
  await page.getByRole('link', { name: 'Inbox' }).tap()
  await expect
    .poll(() => rowTexts(page))
    .toEqual(['Allow Bash? npm test', 'Rate limit', 'Tests pass. Commit?', 'Docs are built'])
  expect(await page.getByText('checkout-service-v2').evaluate((name) => name.scrollWidth <= name.clientWidth)).toBe(
    true,
  )
  await expectAccessible(page)

  await page.getByText('Tests pass.').tap()
  await page.getByRole('textbox', { name: 'Note' }).fill('Yes, commit')
  await page.reload()
  await button(page, 'Send').waitFor()
  await expectAccessible(page)
  await button(page, 'Send').tap()
  await page.getByRole('article').getByText('Docs are built').waitFor()
  await shown(page, 'Note sent')
  expect(await inbox.notesOf(asker)).toMatchObject([{ text: 'Yes, commit' }])
  await button(page, 'Done').tap()
  await expect.poll(() => rowTexts(page)).toEqual(['Allow Bash? npm test', 'Rate limit'])
  await page.getByRole('link', { name: 'Agents' }).tap()
  await shown(page, 'Needs you · 2')
})

test('Agents counts as the inbox does, with several questions of one run and one that has no run', async () => {
  const run = await stall('turn_ended', 'Half done')
  for (const command of ['make one', 'make two']) await prompt(run, command)
  await inbox.ask({ run: undefined })
  const page = await inbox.open('/agents')
  await expect.poll(() => page.title()).toBe('(4) Beckon')
  await shown(page, 'Needs you · 4')
  await page.getByRole('link', { name: '1 more in the inbox' }).tap()
  await shown(page, 'Ship it?')
})

test('a reply that was queued offline leaves the report that came meanwhile', async () => {
  const run = await stall('turn_ended', 'First')
  const page = await inbox.open('/')
  await page.getByText('First').tap()
  await page.getByRole('textbox', { name: 'Note' }).fill('Go on')
  await page.route('**/api/v1/relay', (route) => route.abort())
  await button(page, 'Send').tap()
  await shown(page, 'Queued')
  await stall('turn_ended', 'Second', run)
  await page.unroute('**/api/v1/relay')
  await page.reload()
  await expect.poll(() => inbox.notesOf(run)).toHaveLength(1)
  expect((await inbox.user.get('/reports')).body.items).toMatchObject([{ start: 'Second', earlier: 0 }])
})

test('a report whose client cannot be woken says so, and takes no reply', async () => {
  await stall('turn_ended', 'Which colour?', newRun({ client: 'gemini', missing: ['wake'] }))
  const page = await inbox.open('/')
  await page.getByText('Which colour?').tap()
  await shown(page, 'A note cannot start its next turn')
  expect(await page.getByRole('textbox').count()).toBe(0)
})

test('marking all done leaves a report that the list has not shown', async () => {
  const run = await stall('turn_ended', 'One')
  await stall('turn_ended', 'Two')
  const { body: json } = await inbox.user.get('/reports')
  const page = await inbox.open('/healthz')
  await page.route('**/api/v1/reports', (route) => route.fulfill({ json }))
  await page.goto('/')
  await stall('turn_ended', 'One again', run)
  await stall('turn_ended', 'Three')
  await button(page, 'Mark all 2 done').tap()
  await expect.poll(waiting).toEqual(['One again', 'Three'])
})

test("after a decision the run's next prompt opens by itself, and a second tap decides nothing", async () => {
  const run = newRun({ host: 'laptop', directory: '/home/ada/shop' })
  const first = await prompt(run, 'make one')
  await inbox.ask({ message: 'Of another agent' })
  const page = await inbox.open('/healthz')
  await page.clock.install()
  await page.goto(`/q/${first.id}`)
  await shown(page, 'laptop')
  await shown(page, '/home/ada/shop')
  await button(page, 'Allow').tap({ trial: true })
  const { x, y } = await button(page, 'Allow').boundingBox()
  await stopTime(page)
  await button(page, 'Allow').tap()
  await shown(page, 'opens here by itself')
  await page.touchscreen.tap(x + 20, y + 20)
  await page.clock.runFor(2000)

  const second = await prompt(run, 'make two')
  await shown(page, 'make two')
  expect((await inbox.reread(second)).seenAt, 'nobody may be looking').toBeNull()
  await page.touchscreen.tap(x + 20, y + 20)
  await page.clock.resume()
  await button(page, 'Deny').tap()
  expect((await inbox.answerTo(second)).choices).toEqual([1])
  await page.getByRole('article').getByText('Of another agent').waitFor()
})

test("after its last prompt, a run's report opens by itself, but none from before that prompt", async () => {
  const run = await stall('turn_ended', 'An earlier turn')
  const page = await inbox.open(`/q/${(await prompt(run, 'make one')).id}`)
  await button(page, 'Allow').tap()
  await shown(page, 'opens here by itself')
  await stall('turn_ended', 'Of another agent')
  await expect.poll(() => page.title()).toBe('(2) Beckon')
  expect(page.url()).toContain('/q/')

  await stall('turn_ended', 'It is made', run)
  await page.getByRole('article').getByText('It is made').waitFor()
})

test('a report does not hide that a decision is still queued', async () => {
  const run = newRun()
  const { id } = await prompt(run, 'make one')
  await stall('error', 'Rate limit', run)
  const page = await inbox.open(`/q/${id}`)
  await expect.poll(() => page.title()).toBe('(2) Beckon')
  await page.route('**/answer', (route) => route.abort())
  await button(page, 'Allow').tap()
  await shown(page, 'opens here by itself')
  expect(page.url()).toContain(id)

  await page.unroute('**/answer')
  await page.evaluate(() => dispatchEvent(new Event('online')))
  await page.getByRole('article').getByText('Rate limit').waitFor()
})

test("a run's page folds the prompts that were simply allowed, or left to the terminal, into its steps", async () => {
  const run = newRun()
  const { user } = inbox
  async function step(command, close) {
    const steps = [{ text: `Bash: ${command}`, at: Date.now() }]
    await user.agent.post(`/runs/${run.id}/progress`, { run, sequence: ++sequence, state: 'working', steps })
    const { id } = await prompt(run, command)
    await close?.(`/questions/${id}`)
    return id
  }
  const decide = (answer) => async (path) => {
    await user.post(`${path}/answer`, answer)
    await user.agent.post(`${path}/received`, {})
  }
  await step('make one', decide({ choices: [0] }))
  const second = await step('make two', decide({ choices: [0] }))
  await step('make at the desk', (path) => user.agent.post(`${path}/withdraw`))
  await step('make denied', decide({ choices: [1] }))
  await step('make with words', decide({ choices: [0], text: 'Then stop' }))
  await step('make unconfirmed', (path) => user.post(`${path}/answer`, { choices: [0] }))
  await step('make open')

  const page = await inbox.open(`/agents/${run.id}`)
  await shown(page, 'Ran 4 commands, asked 3 times')
  expect(await page.getByRole('article').locator('code').allInnerTexts()).toEqual(
    ['denied', 'with words', 'unconfirmed', 'open'].map((what) => `make ${what}`),
  )
  await page.getByText('Ran 4 commands').tap()
  await expectAccessible(page)
  await page.getByRole('link', { name: 'Allow Bash? make two' }).tap()
  await page.waitForURL(`**/q/${second}`)
})

test('an open fold stays open while prompts come and go, and when earlier ones join it', async () => {
  const run = newRun()
  const withdraw = ({ id }) => inbox.user.agent.post(`/questions/${id}/withdraw`)
  for (let count = 0; count < 52; count++) await withdraw(await prompt(run, `make ${count}`))
  const page = await inbox.open(`/agents/${run.id}`)
  const isOpen = () => page.getByText('make 51').isVisible()
  await page.getByText('Asked 50 times').tap()
  await button(page, 'Show earlier').tap()
  await shown(page, 'Asked 52 times')
  expect.soft(await isOpen(), 'with earlier ones').toBe(true)

  const next = await prompt(run, 'make more')
  await page.getByRole('article').getByText('make more').waitFor()
  expect.soft(await isOpen(), 'above an open prompt').toBe(true)
  await withdraw(next)
  await shown(page, 'Asked 53 times')
  expect.soft(await isOpen(), 'with that prompt').toBe(true)

  await page.getByText('Asked 53 times').tap()
  await prompt(run, 'make the last')
  await page.getByRole('article').getByText('make the last').waitFor()
  expect(await isOpen(), 'once it was closed').toBe(false)
})

test("the line that is kept of a prompt spells out a character that can't be seen", async () => {
  await inbox.user.post(`/questions/${(await prompt(newRun(), 'rm \u202Etxt.a')).id}/answer`, { choices: [0] })
  const page = await inbox.open('/history')
  await page.getByRole('searchbox').fill('txt.a')
  expect(await page.getByText('txt.a').first().textContent()).toBe('rm ⟨U+202E⟩txt.a')
})

test('history folds permissions away, and opens a report that was found by its words', async () => {
  const run = await stall('turn_ended', 'The ledger balances')
  for (const command of ['rm one', 'rm two']) {
    await inbox.user.post(`/questions/${(await prompt(run, command)).id}/answer`, { choices: [0] })
  }
  const page = await inbox.open('/history')
  await shown(page, 'The ledger balances')
  expect(await page.getByText('rm two').count()).toBe(0)
  await page.getByText('2 permissions').first().tap()
  await shown(page, 'rm two')
  await expectAccessible(page)
  await page.getByRole('searchbox').fill('ledger')
  await page.getByText('rm two').waitFor({ state: 'detached' })
  await page.getByText('The ledger balances').tap()
  await page.getByRole('article').getByText('The ledger balances').waitFor()
  await page.getByRole('link', { name: 'Back' }).tap()
  expect(await page.getByRole('searchbox').inputValue()).toBe('ledger')
})
