import { spawn } from 'node:child_process'
import { mkdirSync, readdirSync, utimesSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { expect, onTestFinished, test } from 'vitest'
import { expectAccessible, openPage } from '../support/browser.ts'
import { button, shown } from '../support/browser-inbox.ts'
import { temporaryHome } from '../support/cli.ts'
import { png } from '../support/images.ts'
import { cliProgram, launchRelay } from '../support/relay-process.ts'

test('near the quota the inbox says so, and deleting old attachments ends that', async () => {
  const relay = await launchRelay()
  onTestFinished(() => relay.remove())
  const ada = await relay.addUser('ada')
  const image = (await ada.agent.post('/attachments', png())).body.id
  const { id } = (await ada.agent.post('/questions', { message: 'Like this?', attachments: [image] })).body
  await ada.post(`/questions/${id}/answer`, { text: 'Yes' })
  await ada.agent.post(`/questions/${id}/received`)
  const [bytes, longAgo] = [900 * 2 ** 20, Date.now() - 40 * 86_400_000]
  new Sqlite(join(relay.env.BECKON_DATA_DIR, 'beckon.db'))
    .exec(`update attachments set bytes = ${bytes}, created_at = ${longAgo}; update usage set bytes = ${bytes};
      update questions set closed_at = ${longAgo}`)
    .close()

  const page = await openPage(relay, { user: ada })
  await shown(page, '900 MiB of 1024 MiB is used')
  await button(page, 'Delete old attachments…').click()
  expect(await page.getByLabel('Older than').locator('option:checked').innerText()).toBe(
    '30 days: 1 attachment, 900 MiB',
  )
  await expectAccessible(page)
  await button(page, 'Delete').click()
  await button(page.getByRole('dialog', { name: 'Delete 1 attachment?' }), 'Delete').click()
  await shown(page, 'Deleted 1 attachment.')
  await page.getByText('Your storage is nearly full').waitFor({ state: 'detached' })
  expect((await ada.get(`/attachments/${image}`)).status).toBe(404)
  expect((await ada.get(`/questions/${id}`)).body.answer.text).toBe('Yes')
})

test.each(['--version', 'mcp'])('`beckon %s` removes saved answers after a week, with no new one', async (command) => {
  const HOME = temporaryHome()
  const folder = join(HOME, '.beckon', 'answers')
  mkdirSync(folder, { recursive: true })
  for (const days of [6, 8]) {
    writeFileSync(join(folder, `${days}.md`), '')
    utimesSync(join(folder, `${days}.md`), 0, Date.now() / 1000 - days * 86_400)
  }
  // Its input stays open, since a shim ends with that.
  const child = spawn(process.execPath, [cliProgram, command], { env: { HOME }, cwd: HOME })
  onTestFinished(() => void child.kill())
  await expect.poll(() => readdirSync(folder)).toEqual(['6.md'])
})
