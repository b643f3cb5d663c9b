import { readFileSync } from 'node:fs'
import { afterAll, expect, test } from 'vitest'
import { expectAccessible, openPage } from '../support/browser.ts'
import { button } from '../support/browser-inbox.ts'
import { launchRelay } from '../support/relay-process.ts'

const relay = await launchRelay()
afterAll(() => relay.remove())

const rows = (page) => page.locator('.history-entry')
const expectRows = (page, count) => expect.poll(() => rows(page).count()).toBe(count)

async function settle(asker, { project = 'shop', by = asker, text = '', ...body }) {
  const run = { id: `${asker.name}-${project}`, project, branch: 'main', client: 'codex' }
  const { id } = (await asker.agent.post('/questions', { options: [{ label: 'Go ahead' }], run, ...body })).body
  await by.post(`/questions/${id}/answer`, { choices: [0], text })
  await asker.agent.post(`/questions/${id}/received`)
}

test('history is paged, searched, filtered, exported and deleted', async () => {
  const ada = await relay.addUser('ada')
  await settle(ada, { project: 'billing', message: '是否迁移**数据库**到新集群？', text: '先备份' })
  await Promise.all(Array.from({ length: 32 }, (_, step) => settle(ada, { message: `## Step ${step}\nMigrate?` })))
  const page = await openPage(relay, { user: ada, size: 'desktop', path: '/history' })

  await expectRows(page, 30)
  expect(await page.getByLabel('Team').count()).toBe(0)
  await button(page, 'Show older').click()
  await expectRows(page, 33)

  await page.getByRole('searchbox').fill('数据库')
  await expectRows(page, 1)
  await rows(page).getByRole('link').click()
  await page.getByText('Answered by ada').waitFor()
  await page.getByRole('link', { name: 'Back' }).click()
  await expect.poll(() => page.getByRole('searchbox').inputValue()).toBe('数据库')

  await button(page, 'Export or delete').click()
  await expectAccessible(page)
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByRole('link', { name: 'CSV' }).click()])
  expect(download.suggestedFilename()).toMatch(/^beckon-history-.*\.csv$/)
  expect(
    readFileSync(await download.path(), 'utf8')
      .split('\r\n')
      .slice(1, -1),
  ).toEqual([expect.stringContaining('先备份')])
  await button(page, 'Close').click()

  await page.getByLabel('Project').selectOption('shop')
  await button(page, 'Clear filters').click()
  await page.getByLabel('Project').selectOption('billing')
  await expectRows(page, 1)
  await rows(page).getByRole('button').click()
  await button(page, 'Delete').click()
  await button(page, 'Clear filters').click()

  await button(page, 'Export or delete').click()
  await button(page, 'Delete my history').click()
  await button(page, 'Delete').click()
  await page.getByText('Deleted 32 questions.').waitFor()
  await page.getByText('No questions yet').waitFor()
})

test("in Chinese, on a phone: a team's history fills as questions are answered, without private ones", async () => {
  const [mei, bo] = [await relay.addUser('mei', { admin: true }), await relay.addUser('bo')]
  const team = (await mei.post('/teams', { name: '前端' })).body
  await mei.post(`/teams/${team.id}/members`, { name: 'bo' })
  await settle(mei, {
    project: 'a-project-with-quite-a-long-name',
    title: '发布',
    message: '现在发布 2.4 版吗？'.repeat(9),
  })
  await settle(bo, { message: '私人问题' })
  const page = await openPage(relay, {
    user: mei,
    size: 'phone',
    locale: 'zh-CN',
    path: '/history',
  })
  await expectRows(page, 1)

  await settle(bo, {
    message: '要升级构建工具吗？',
    to: '前端',
    text: '先在分支上试一下，确认产物大小没有变化再合并。',
  })
  await rows(page).getByText('bo: Go ahead').waitFor()
  await expectAccessible(page)
  await page.getByLabel('团队', { exact: true }).selectOption('前端')
  await expect.poll(() => rows(page).allInnerTexts()).toEqual([expect.stringContaining('要升级构建工具吗？')])
  expect(await rows(page).getByRole('button').count()).toBe(0)
})

test('what another device deletes leaves a search and a long list', async () => {
  const lin = await relay.addUser('lin')
  await Promise.all(Array.from({ length: 32 }, (_, step) => settle(lin, { message: `Step ${step}` })))
  const pages = []
  for (const path of ['/history', '/history?search=step']) {
    const page = await openPage(relay, { user: lin, size: 'desktop', path })
    await button(page, 'Show older').click()
    await expectRows(page, 32)
    pages.push(page)
  }
  await lin.delete(`/history/${(await lin.get('/history')).body.items[0].id}`)
  for (const page of pages) await expectRows(page, 31)
  await lin.delete('/history')
  for (const page of pages) await expectRows(page, 0)
})

test('a gate and a form that close while a search lists them show how they ended', async () => {
  const kim = await relay.addUser('kim')
  const ask = async (body) => (await kim.agent.post('/questions', body)).body.id
  const gate = await ask({ message: 'Deploy now?', options: [{ label: 'Yes' }, { label: 'No' }], approvals: 1 })
  const form = await ask({ message: 'Deploy where?', fields: [{ kind: 'text', label: 'Region' }] })
  const page = await openPage(relay, { user: kim, size: 'desktop', path: '/history?search=deploy' })
  await expectRows(page, 2)
  await kim.post(`/questions/${gate}/answer`, { choices: [1] })
  await kim.post(`/questions/${form}/answer`, { values: [{ text: 'Oslo' }] })
  await expect
    .poll(() => page.locator('.history-outcome').allInnerTexts())
    .toEqual([expect.stringContaining('Region → Oslo'), expect.stringContaining('Not approved')])
})

test('a question that closes before the stream has begun shows so in a search', async () => {
  const joe = await relay.addUser('joe')
  const { id } = (await joe.agent.post('/questions', { message: 'Deploy now?' })).body
  const page = await openPage(relay, { user: joe, size: 'desktop', path: '/healthz' })
  let release: (reply: unknown) => void
  const answered = new Promise((resolve) => (release = resolve))
  await page.route('**/events', (route) => answered.then(() => route.continue()))
  await page.goto('/history?search=deploy')
  await expectRows(page, 1)
  release(await joe.post(`/questions/${id}/answer`, { text: 'Tonight' }))
  await rows(page).getByText('Tonight').waitFor()
})
