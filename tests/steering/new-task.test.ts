import { randomUUID } from 'node:crypto'
import { afterAll, expect, test } from 'vitest'
import { expectAccessible, openPage } from '../support/browser.ts'
import { button, shown } from '../support/browser-inbox.ts'
import { addAuthenticator } from '../support/passkeys.ts'
import { launchRelay } from '../support/relay-process.ts'

const relay = await launchRelay()
let users = 0
afterAll(() => relay.remove())

const taskBox = (page) => page.getByRole('textbox', { name: 'Task' })
const noteBox = (page) => page.getByRole('textbox', { name: 'Note' })

/** A user whose launcher and hooks the test plays. */
async function newUser() {
  const user = await relay.addUser(`user${++users}`)
  await user.patch('/settings', { remoteMode: true })
  const machine = { name: 'laptop', folders: ['/code/blog', '/code/shop'], clients: ['claude-code', 'codex'] }
  const machineId = randomUUID()
  const run = { id: randomUUID(), project: 'shop', client: 'codex', host: 'laptop', directory: '/code/shop' }
  const watch = async (wait = 0) =>
    (await user.agent.post(`/machines/${machineId}/watch?wait=${wait}`, machine)).body.requests
  const next = async () => (await watch(20))[0]
  const report = ({ id }, outcome) => user.agent.post(`/launches/${id}/outcome`, outcome)
  async function work(state = 'working') {
    const progress = { run, state, sequence: Date.now(), task: 'Fix the cart', controls: ['pause', 'resume', 'stop'] }
    const reply = await user.agent.post(`/runs/${run.id}/progress`, progress)
    expect(reply.status, JSON.stringify(reply.body)).toBeLessThan(300)
  }
  async function started(request) {
    await work()
    expect((await report(request, { runId: run.id, terminal: 'codex resume 0199' })).body.state).toBe('started')
  }
  const end = () => user.agent.post(`/runs/${run.id}/end`)
  return {
    user,
    run,
    watch,
    next,
    report,
    work,
    started,
    end,
    open: (path, more = {}) => openPage(relay, { user, path, ...more }),
  }
}

test('a task survives a reload and a failure, leads to its run, and its choices are remembered', async () => {
  const { open, watch, next, report, started, run } = await newUser()
  const page = await open('/agents', { viewport: { width: 320, height: 640 } })
  const { x, width } = await page.getByRole('switch', { name: 'Remote mode' }).boundingBox()
  expect(x + width, 'the header fits a small phone').toBeLessThanOrEqual(320)
  await page.getByRole('link', { name: 'New task' }).click()
  await shown(page, 'beckon launcher allow')
  await watch()
  await page.getByLabel('Project').selectOption({ label: 'shop' })
  await page.getByLabel('Client').selectOption({ label: 'Codex' })
  await page.getByRole('switch', { name: 'New worktree' }).click()
  await taskBox(page).fill('Fix the cart')
  await page.reload()
  await button(page, 'Start').waitFor()
  await expectAccessible(page)
  await button(page, 'Start').click()
  await shown(page, 'Waiting for laptop')
  const wanted = { folder: '/code/shop', client: 'codex', worktree: true, prompt: 'Fix the cart' }
  const first = await next()
  expect(first).toMatchObject(wanted)

  await report(first, { failure: { cause: 'untrusted_hooks', error: 'Type `/hooks` in Codex.' } })
  await shown(page, 'Type /hooks in Codex.')
  await expectAccessible(page)
  const other = await open('/agents')
  await other.getByRole('link', { name: /Fix the cart.*Failed/ }).click()
  await button(other, 'Edit and send again').click()
  await button(other, 'Start').click()
  const second = await next()
  expect(second).toMatchObject(wanted)
  await started(second)
  await other.waitForURL(`**/agents/${run.id}`)
  await shown(other, 'codex resume 0199')

  await other.goto('/agents/new')
  await shown(other, 'laptop:/code/shop')
  expect([await taskBox(other).inputValue(), await other.getByLabel('Client').inputValue()]).toEqual(['', 'codex'])
})

test('a launch whose reply was lost is sent again after a reload, and counts once', async () => {
  const { open, watch } = await newUser()
  await watch()
  const page = await open('/agents/new')
  await page.route('**/launches', async (route) => {
    if (route.request().method() !== 'POST') return route.continue()
    await route.fetch()
    await route.abort()
  })
  await taskBox(page).fill('Write a post')
  await button(page, 'Start').dblclick()
  await shown(page, 'The relay cannot be reached')
  await page.unroute('**/launches')
  await page.reload()
  await button(page, 'Start').click()
  await shown(page, 'Waiting for laptop')
  expect(await watch()).toMatchObject([{ prompt: 'Write a post' }])

  await button(page, 'Cancel').click()
  expect(await taskBox(page).inputValue()).toBe('Write a post')
  expect(await watch()).toEqual([])
})

test('writing to an ended run continues it, and it can then be ended', async () => {
  const { open, watch, next, report, work, started, end, run } = await newUser()
  await work('idle')
  await end()
  const page = await open(`/agents/${run.id}`)
  await shown(page, 'beckon launcher allow')
  await watch()
  await noteBox(page).fill('Now the tests')
  // The first reply comes only after the text has been taken back, and must leave it there.
  const late = []
  await page.route('**/api/v1/launches', async (route) => {
    const response = await route.fetch()
    if (late.push(() => route.fulfill({ response })) > 1) await late.at(-1)()
  })
  await button(page, 'Continue').click()
  await report(await next(), { failure: { cause: 'still_open', error: 'It is open in a terminal.' } })
  await shown(page, 'It is open in a terminal.')
  await button(page, 'Edit and send again').click()
  await page.getByText('It is open in a terminal.').waitFor({ state: 'detached' })
  await expect.poll(() => late).toHaveLength(1)
  await late[0]()
  await button(page, 'Continue').click()
  const request = await next()
  expect(request).toMatchObject({ kind: 'continue', runId: run.id, prompt: 'Now the tests' })
  await started(request)

  await button(page, 'End').waitFor()
  await expectAccessible(page)
  await button(page, 'End').click()
  await button(page.getByRole('dialog'), 'End').click()
  await shown(page, 'Waiting for its machine to end it')
  expect(await next()).toMatchObject({ kind: 'end', runId: run.id })
})

test('a Cancel that came too late leaves no text to send twice, although the reply to sending it has not come', async () => {
  const { open, watch, next, work, started, end, run } = await newUser()
  await watch()
  await work('idle')
  await end()
  const page = await open(`/agents/${run.id}`)
  // The relay gets the request, and its reply never comes.
  await page.route('**/api/v1/launches', (route) => route.fetch())
  await page.route('**/api/v1/launches/*', async (route) => {
    if (route.request().method() === 'DELETE') await started(await next())
    await route.continue()
  })
  await noteBox(page).fill('Now the tests')
  await button(page, 'Continue').click()
  await button(page, 'Cancel').click()
  await shown(page, 'has taken this launch')
  await expect.poll(() => noteBox(page).inputValue()).toBe('')
})

test('a note that an agent never got can continue it', async () => {
  const { user, open, watch, next, work, end, run } = await newUser()
  await watch()
  await work('idle')
  await user.post(`/runs/${run.id}/notes`, { text: 'Use tabs' })
  await end()
  const page = await open(`/agents/${run.id}`)
  await button(page, 'Continue with it').click()
  expect(await next()).toMatchObject({ kind: 'continue', prompt: expect.stringContaining('sent you a note') })
})

test('writing to a run that a note cannot wake continues it', async () => {
  const { open, watch, next, work, run } = await newUser()
  await watch()
  run.missing = ['wake']
  await work('idle')
  const page = await open(`/agents/${run.id}`)
  await noteBox(page).fill('Wake up')
  await button(page, 'Continue').click()
  expect(await next()).toMatchObject({ kind: 'continue', prompt: 'Wake up' })
})

test('a draft with an attachment is not continued without it, and the page says why', async () => {
  const { open, watch, work, end, run } = await newUser()
  await watch()
  await work('idle')
  const page = await open(`/agents/${run.id}`)
  await noteBox(page).fill('Read this')
  const file = { name: 'log.txt', mimeType: 'text/plain', buffer: Buffer.from('A line') }
  await page.locator('input[type=file]:not([accept])').setInputFiles(file)
  await shown(page, 'log.txt')
  await end()
  await shown(page, 'Only text can continue it')
  expect(await button(page, 'Continue').isDisabled()).toBe(true)
})

test('someone who requires a passkey to approve is asked for it', async () => {
  const { open, watch } = await newUser()
  await watch()
  const page = await open('/settings/account', { origin: `http://localhost:${relay.port}` })
  await addAuthenticator(page)
  await button(page, 'Add a passkey').click()
  await page.getByLabel('Name').fill('Phone')
  await button(page, 'Create passkey').click()
  const toApprove = page.getByRole('switch', { name: /Require a passkey to approve/ })
  await toApprove.click()
  await toApprove.and(page.locator('[aria-checked=true]')).waitFor()

  await page.goto('/agents/new')
  await taskBox(page).fill('Deploy')
  const confirmed = page.waitForResponse('**/confirmations')
  await button(page, 'Start').click()
  await confirmed
  await shown(page, 'Waiting for laptop')
  expect(await watch()).toMatchObject([{ prompt: 'Deploy' }])
})
