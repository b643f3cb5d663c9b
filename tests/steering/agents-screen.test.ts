import { expect, test } from 'vitest'
import { expectAccessible } from '../support/browser.ts'
import { button, newRun, stopTime, useInbox } from '../support/browser-inbox.ts'

const inbox = useInbox()
const controls = ['pause', 'resume', 'stop']
let sequence = 0

async function report(project, progress) {
  const run = { id: project, project, aliveSeconds: 3600 }
  const reply = await inbox.user.agent.post(`/runs/${run.id}/progress`, { run, sequence: ++sequence, ...progress })
  expect(reply.status).toBe(200)
  return run
}

/** The control that the run's machine would hear of. */
async function requested(project) {
  const watcher = { id: project, sequence: ++sequence }
  return (await inbox.user.agent.post(`/runs/${project}/watch?wait=0`, { watcher })).body.control
}

test('the switch turns remote mode on, and those who need the user then stand above the others', async () => {
  const page = await inbox.open('/')
  await page.getByRole('switch', { name: 'Remote mode' }).click()
  await expect.poll(async () => (await inbox.user.get('/settings')).body.remoteMode).toBe(true)
  await page.getByRole('link', { name: 'Agents' }).click()
  await page.getByRole('heading', { name: 'Agents', exact: true }).waitFor()
  await page.getByRole('switch', { name: 'Remote mode', checked: true }).waitFor()

  const run = await report('ledger', { state: 'working', task: 'Fix rounding', steps: ['Run cargo test'], controls })
  await report('infra', { state: 'stuck', stall: { id: 'a', kind: 'error', message: 'Rate limit reached' } })
  const group = (name) => page.getByRole('region', { name })
  await group('Live')
    .getByRole('link', { name: /ledger.*Fix rounding.*Working.*Run cargo test/ })
    .waitFor()
  await group('Needs you')
    .getByRole('link', { name: /infra.*Rate limit reached.*Error/ })
    .waitFor()
  await expectAccessible(page)

  const asked = await inbox.user.agent.post('/questions', {
    message: 'Round half up?',
    run,
    call: { id: 'a', waitSeconds: 600 },
  })
  await group('Needs you')
    .getByRole('link', { name: /ledger.*Asking.*Round half up/ })
    .waitFor()
  await page.goto(`/q/${asked.body.id}`)
  await page.getByText('Task: Fix rounding').waitFor()
})

test('a run reads like a conversation, once its user has accepted words and output', async () => {
  await inbox.user.patch('/settings', { remoteMode: true, sendsWordsOffered: false })
  await report('cart', { state: 'working', task: 'Fix the cart', controls })
  const page = await inbox.open('/agents/cart')
  await button(page, 'Turn on').click()
  await expect.poll(async () => (await inbox.user.get('/settings')).body.sendsWords).toBe(true)

  const steps = [
    { kind: 'gap', text: '', leftOut: { steps: 4600, failed: 2, messages: 1 } },
    { kind: 'prompt', text: 'And the tax' },
    { kind: 'words', text: 'The **rate** is wrong.' },
    ...['Edit: a.ts', 'Edit: b.ts', 'Bash: make', 'Bash: make test'].map((text) => ({ text })),
    { kind: 'failure', text: 'Bash: make test', output: 'Expected 19' },
  ].map((step) => ({ ...step, at: Date.now() }))
  const stall = { id: 'limit', kind: 'error', message: 'Limit reached', resetsAt: Date.now() + 7_300_000 }
  await report('cart', { state: 'stuck', task: 'And the tax', steps, stall })
  await page.getByText(/Its usage limit resets in 2/).waitFor()
  await expect
    .poll(() => page.locator('.run-view').innerText())
    .toMatch(
      /Fix the cart.*Left out: 4,600 steps \(2 failed\) and 1 message.*And the tax.*The rate is wrong.*Edited 2 files, ran 1 command\s+Bash: make test\s+Failed\s+Error/s,
    )
  await page.getByText('Bash: make test').click()
  await page.getByText('Expected 19').waitFor()
  await expectAccessible(page)
})

test('a control shows as requested until it is confirmed, Resume outlasts remote mode, and a client with no pause says so', async () => {
  await inbox.user.patch('/settings', { remoteMode: true })
  await report('search', { state: 'working', steps: ['Read index.ts'], controls })
  const page = await inbox.open('/agents/search')
  await page.getByRole('list', { name: 'Steps' }).getByText('Read index.ts').waitFor()

  await button(page, 'Pause').click()
  await page.getByText('Pause requested').waitFor()
  await report('search', { confirms: (await requested('search')).id })
  await page.getByText('Held before its next tool. A running command may finish.').waitFor()
  await expectAccessible(page)
  await inbox.user.agent.put('/agent/remote-mode', { on: false })
  await page.reload()
  await page.getByText('Held before its next tool.').waitFor()
  await button(page, 'Resume').click()
  await page.getByText('Resume requested').waitFor()
  expect(await requested('search')).toMatchObject({ action: 'resume', confirmed: false })

  await inbox.user.patch('/settings', { remoteMode: true })
  await report('website', { state: 'working', controls: ['stop'] })
  await page.goto('/agents/website')
  await page.getByText('gives Beckon no way to pause it').waitFor()
  expect(await button(page, 'Pause').count()).toBe(0)
})

test('Stop all asks first, and stops each agent that is at work and can be stopped', async () => {
  await inbox.user.patch('/settings', { remoteMode: true })
  await report('auth', { state: 'working', controls })
  await report('billing', { state: 'working', controls })
  await report('docs', { state: 'idle', controls })
  await report('legacy', { state: 'working', controls: [] })
  const page = await inbox.open('/agents')
  await page.getByRole('link', { name: /legacy/ }).waitFor()
  await button(page, 'Stop all').click()
  await page.getByRole('dialog').getByText('Beckon has no way to stop 1 more').waitFor()
  await button(page.getByRole('dialog'), 'Stop all').click()

  for (const name of [/auth.*Stop requested/, /billing.*Stop requested/])
    await page.getByRole('link', { name }).waitFor()
  const heard = await Promise.all(['auth', 'billing', 'docs', 'legacy'].map(requested))
  expect(heard.map((control) => control?.action)).toEqual(['stop', 'stop', undefined, undefined])
})

test('a row shows the question that has waited longest, whichever the app read first', async () => {
  const run = newRun({ project: 'queue' })
  await inbox.ask({ message: 'The first?', run })
  const second = await inbox.ask({ message: 'The second?', run })
  const page = await inbox.open(`/q/${second.id}`, { size: 'desktop' })
  await page.getByText('The first?').waitFor()
  await page.getByRole('link', { name: 'Agents' }).click()
  const row = page.getByRole('link', { name: /queue.*2 open questions/ })
  expect(await row.innerText()).toContain('The first?')
})

test('a double tap on Pause does not press the Resume that takes its place', async () => {
  await inbox.user.patch('/settings', { remoteMode: true })
  await report('twice', { state: 'working', controls })
  const page = await inbox.open('/agents/twice')
  await page.clock.install()
  await button(page, 'Pause').tap({ trial: true })
  await stopTime(page)
  await button(page, 'Pause').tap()
  await page.getByRole('button', { name: 'Resume' }).and(page.locator(':enabled')).tap({ force: true })
  expect(await button(page, 'Stop').getAttribute('disabled'), 'a request would disable it').toBeNull()
  expect(await requested('twice')).toMatchObject({ action: 'pause' })
})

/** Breaks the run's watch, as a network cut does. */
async function cut(id) {
  const watch = (wait, options) => {
    const body = { watcher: { id, sequence: ++sequence }, known: { remoteMode: true } }
    return inbox.user.agent.post(`/runs/${id}/watch?wait=${wait}`, body, options).catch(() => {})
  }
  await expect
    .poll(async () => {
      await watch(50, { signal: AbortSignal.timeout(100) })
      return (await inbox.user.get(`/runs/${id}`)).body.offlineAt
    })
    .toBeTruthy()
}

test('a machine that is offline has one heading, and its runs still take a note and a stop', async () => {
  await inbox.user.patch('/settings', { remoteMode: true })
  for (const id of ['cart', 'tax']) {
    await report(id, { run: { id, project: id, host: 'laptop' }, state: 'working', controls })
    await cut(id)
  }
  const page = await inbox.open('/agents')
  const rows = page.getByRole('region', { name: 'laptop is offline' }).getByRole('link')
  await expect.poll(() => rows.count()).toBe(2)
  await rows.first().click()
  await button(page, 'Stop').click()
  await page.getByText('It will be stopped when its machine is back').waitFor()
  await page.getByRole('textbox', { name: 'Note' }).fill('Use tabs')
  await button(page, 'Send').click()
  await page.getByText('Waits until its machine is back').waitFor()
  await report('cart', { confirms: (await requested('cart')).id })
  await page.getByText('Stopping').waitFor()
})

test('a run in error needs the user while it is paused, and not once it is stopped', async () => {
  await inbox.user.patch('/settings', { remoteMode: true })
  await report('limit', { state: 'stuck', stall: { id: 'a', kind: 'error', message: 'Rate limit' }, controls })
  const page = await inbox.open('/agents')
  for (const [action, group, name] of [
    ['pause', 'Needs you', /limit.*Error/],
    ['stop', 'Live', /limit.*Stopped/],
  ]) {
    await inbox.user.post('/runs/limit/control', { action })
    await report('limit', { confirms: (await requested('limit')).id })
    await page.reload()
    await page.getByRole('region', { name: group }).getByRole('link', { name }).waitFor()
  }
})

test('the app says within 30 s that it has lost a relay whose requests hang', async () => {
  const page = await inbox.open('/agents')
  await page.getByRole('heading', { name: 'Agents', exact: true }).waitFor()
  await page.clock.install()
  // The reload leaves no earlier request whose reply could still be heard.
  await page.route('**/api/**', () => {})
  await Promise.all([page.waitForRequest('**/events'), page.reload()])
  await page.getByRole('heading', { name: 'Agents', exact: true }).waitFor()
  await page.clock.runFor(31_000)
  await page.locator('.offline-bar').waitFor()
})
