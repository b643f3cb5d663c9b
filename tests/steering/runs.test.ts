import { expect, test } from 'vitest'
import { expectAccessible } from '../support/browser.ts'
import { button, useInbox } from '../support/browser-inbox.ts'

const inbox = useInbox()

const noteBox = (page) => page.getByRole('textbox', { name: 'Note' })

async function startRun(project, updates = ['Started']) {
  const run = { id: project, project, aliveSeconds: 3600 }
  for (const message of updates) await inbox.user.agent.post('/updates', { message, run })
  return run
}
const pendingNotes = async (run) =>
  (await inbox.user.agent.get(`/runs/${run.id}/pending`)).body.notes.map(({ text }) => text)

test('updates arrive live, and a note shows as received only once the agent has it', async () => {
  const shim = await inbox.shim()
  const page = await inbox.open('/agents', { size: 'desktop' })
  await page.getByRole('link', { name: 'Connect an agent' }).first().waitFor()
  await shim.notify({ message: 'Migrating' })
  const row = page.getByRole('link', { name: 'Migrating' })
  await row.waitFor()
  await expectAccessible(page)
  await row.click()

  await noteBox(page).fill('Skip the old tables')
  await page.keyboard.press('Control+Enter')
  const note = page.getByRole('article').filter({ hasText: 'Skip the old tables' })
  await note.getByText('Sent, not yet received').waitFor()
  await expect.poll(() => noteBox(page).inputValue()).toBe('')

  expect((await shim.notify({ message: 'Now **half** done' })).text).toContain('Skip the old tables')
  await note.getByText('Received by the agent').waitFor()
  await page.getByRole('article').locator('strong', { hasText: 'half' }).waitFor()
  await expectAccessible(page)
})

test('a note outlives a reload, the network and a lost reply, can be found again, and is stored once', async () => {
  const run = await startRun('billing')
  const page = await inbox.open(`/agents/${run.id}`)
  await noteBox(page).fill('Use the sandbox key')
  await page.reload()
  await page.getByRole('link', { name: 'Back' }).click()
  await page.getByRole('link', { name: /billing.*Unsent note/ }).waitFor()
  await page.getByRole('link', { name: /^Inbox/ }).click()
  await page.context().setOffline(true)
  await page.getByRole('link', { name: 'Agents' }).click()
  await page.getByRole('list', { name: 'Unsent notes' }).getByText('Use the sandbox key').click()
  await page.context().setOffline(false)
  await page.getByRole('article').getByText('Started').waitFor()

  const loseReply = async (route) => {
    await route.fetch()
    await route.abort()
  }
  await page.route('**/notes', loseReply)
  await button(page, 'Send').click()
  await page.getByText('Not confirmed yet').waitFor()
  expect(await button(page, 'Edit').count()).toBe(0)
  await page.unrouteAll({ behavior: 'wait' })

  await page.reload()
  await expect.poll(() => noteBox(page).inputValue()).toBe('')
  expect(await pendingNotes(run)).toEqual(['Use the sandbox key'])
})

test('when a run ends, its unreceived note and its draft can go to another run', async () => {
  const [first, second] = [await startRun('search'), await startRun('indexer')]
  await inbox.user.post(`/runs/${first.id}/notes`, { text: 'Sent too late' })
  const page = await inbox.open(`/agents/${first.id}`)
  await noteBox(page).fill('To be rewritten')
  await inbox.user.agent.post(`/runs/${first.id}/end`)
  await page.getByText('Not delivered: the run ended').waitFor()
  for (const text of ['', 'Never sent']) await noteBox(page).fill(text)

  for (const left of [1, 0]) {
    await button(page, 'Send to another run').first().click()
    await page.getByRole('dialog').getByRole('button', { name: 'indexer' }).click()
    await expect.poll(() => button(page, 'Send to another run').count()).toBe(left)
  }
  expect(await pendingNotes(second)).toEqual(['Sent too late', 'Never sent'])
  await page.reload()
  await page.getByText('Passed on to another run').waitFor()
  expect(await button(page, 'Send to another run').count()).toBe(0)
  await noteBox(page).waitFor({ state: 'detached' })
})

test("a question opens its run's thread, which goes back to the start, and shows in its run's row", async () => {
  const run = await startRun(
    'docs',
    Array.from({ length: 52 }, (_, step) => `Step ${step}.`),
  )
  const earlier = await inbox.user.agent.post('/questions', {
    message: 'Which theme?',
    options: [{ label: 'Plain' }],
    run,
  })
  await inbox.user.post(`/questions/${earlier.body.id}/answer`, { choices: [0] })
  const { page } = await inbox.read({ message: 'Publish now?', run })
  await button(page, 'Thread').click()
  await button(page, 'Show earlier').click()
  await page.getByText('Step 0.').waitFor()

  const entries = await page.getByRole('dialog').getByRole('article').allInnerTexts()
  expect(entries).toHaveLength(54)
  expect(entries.slice(-3)).toEqual(['Step 51.', 'Which theme?', 'Plain'].map((text) => expect.stringContaining(text)))

  await button(page, 'Close').click()
  await page.getByRole('link', { name: 'Back' }).click()
  await page.getByRole('link', { name: 'Agents' }).click()
  await page.getByRole('link', { name: /docs.*Publish now\?.*Asking/ }).waitFor()
})
