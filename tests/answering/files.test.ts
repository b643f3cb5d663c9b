import { execFileSync } from 'node:child_process'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { expectAccessible } from '../support/browser.ts'
import { button, shown, useInbox } from '../support/browser-inbox.ts'
import { nextQuestion, runCli, temporaryHome, variablesFor } from '../support/cli.ts'
import { transfer } from '../support/gestures.ts'
import { png } from '../support/images.ts'
import { connectOverHttp, openQuestion } from '../support/mcp.ts'

const inbox = useInbox()

const cart = (rate) => `import { round } from './money.ts'

/** The total with tax, in cents. */
export function total(items: Item[]): number {
  const sum = items.reduce((cents, item) => cents + item.price * item.count, 0)
  return round(sum * ${rate})
}
`

/** A repository with uncommitted changes. */
function createProject() {
  const directory = join(temporaryHome(), 'shop')
  function write(files) {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(directory, name)), { recursive: true })
      writeFileSync(join(directory, name), content)
    }
  }
  write({ 'src/cart.ts': cart('1.19'), '.gitignore': 'out\n' })
  for (const args of ['init', 'add -A', '-c user.name=A -c user.email=a@example.com commit -m Start'])
    execFileSync('git', args.split(' '), { cwd: directory, env: { PATH: process.env.PATH }, stdio: 'pipe' })
  write({
    'src/cart.ts': cart('taxRate(country)'),
    'src/tax.ts': 'export const taxRate = (country: string) => rates[country]\n',
    'logo.png': png(),
    '.env': 'KEY=hunter2\n',
    'out/test.log': '\u001b[32mPASS\u001b[0m cart\nFAIL tax <script>\n',
    'out/app.zip': Buffer.from([80, 75, 0, 255]),
  })
  return directory
}

async function comment(page, target, text) {
  await target.click()
  await page.keyboard.type(text)
  await button(page, 'Done').click()
}

const file = (name, text) => ({ name, mimeType: 'text/plain', buffer: Buffer.from(text) })

test('a diff and files are reviewed on a phone, and the agent gets the comments and a file', async () => {
  const shim = await inbox.shim({ cwd: createProject(), env: { BECKON_WAIT_SECONDS: '600' } })
  const message = 'Is the tax change right?'
  const result = shim.ask({ message, diff: 'working', files: ['out/test.log', 'out/app.zip', '.env'] })
  const { id } = await openQuestion(inbox.user, message)
  const page = await inbox.open(`/q/${id}`)
  await shown(page, '4 files changed')
  await shown(page, 'The file ".env" was not attached')
  await page.locator('.line .hljs-keyword').first().waitFor()

  await comment(page, page.locator('.line.removed'), 'Keep this as the default')
  await comment(page, page.locator('.line.added').first(), 'Where is country from?')
  await button(page, 'Download app.zip').scrollIntoViewIfNeeded()
  await comment(page, page.getByText('FAIL tax <script>'), 'Fix this first')
  await button(page, 'Add images or files').click()
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), button(page, 'Add files').click()])
  await chooser.setFiles(file('税率 $(x).csv', 'DE,19\n'))
  await page.locator('.image-tray .file:not(:has(.spin))').waitFor()
  await page.reload()
  await shown(page, '3 comments')
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Download app.zip').click()])
  expect([download.suggestedFilename(), ...readFileSync(await download.path())]).toEqual(['app.zip', 80, 75, 0, 255])
  await expectAccessible(page)
  expect(await page.locator('.question-body').evaluate((body) => body.scrollWidth)).toBeLessThanOrEqual(390)
  expect(await page.content()).not.toContain('hunter2')
  await button(page, 'Send').click()

  const { text } = await result
  expect(text).toContain('`src/cart.ts:6` of the old file, a removed line, which reads `return round(sum * 1.19)`')
  expect(text).toContain('`src/cart.ts:6`, which reads `return round(sum * taxRate(country))`:\n```\nWhere is country')
  expect(text).toContain('`out/test.log:2`, which reads `FAIL tax <script>`')
  expect(text).toContain('The file ".env" was not attached')
  expect(readFileSync(text.match(/saved at (\S+-税率___x_\.csv)/)[1], 'utf8')).toBe('DE,19\n')
})

test('comments outlive their question and go as a note, and a file past the limit is refused', async () => {
  const attachments = [(await inbox.user.agent.post('/attachments?name=a.txt', Buffer.from('one\ntwo'))).body.id]
  const question = await inbox.ask({ attachments })
  const page = await inbox.open(`/q/${question.id}`, { size: 'desktop' })
  await button(page, 'Comment on line 1').press('ArrowDown')
  await page.keyboard.press('Enter')
  await page.locator('.comment textarea').fill('Why two?')
  await page.keyboard.press('Control+Enter')
  const large = join(temporaryHome(), 'dump.bin')
  writeFileSync(large, Buffer.alloc(25 * 2 ** 20 + 1))
  await page.locator('input[type=file]:not([accept])').setInputFiles(large)
  await shown(page, 'dump.bin is larger than 25 MiB')
  expect((await inbox.user.agent.post(`/questions/${question.id}/withdraw`)).status).toBe(200)
  // The file is read again, and its lines move the button.
  await page.locator('.lines .comment.written').waitFor()
  await button(page, 'Send as a note').click()
  await expect.poll(() => inbox.notesOf(question.run)).toMatchObject([{ text: 'a.txt:2\n> two\nWhy two?' }])
})

test('files are pasted and dropped into a note, and /mcp gives small text and says what it left out', async () => {
  const { url } = inbox.relay
  const agent = await connectOverHttp({ url, token: inbox.user.agent.token })
  onTestFinished(() => agent.close())
  expect((await agent.notify({ message: 'Look', files: ['a.log'] })).text).toContain('cannot reach your files')
  await agent.notify({ message: 'Working' })
  const [run] = (await inbox.user.get('/runs')).body.items.filter(({ live }) => live)
  const page = await inbox.open(`/agents/${run.id}`, { size: 'desktop' })
  await button(page, 'Add files').waitFor()
  await transfer(page, 'paste', [file('small.txt', 'Use port 8080')])
  await transfer(page, 'drop', [file('large.txt', 'x'.repeat(30_000))])
  await button(page, 'Remove large.txt').waitFor()
  await page.locator('.note-box .primary').click()
  await button(page, 'Download large.txt').waitFor()

  const { text } = await agent.notify({ message: 'Still working' })
  expect(text).toContain('`small.txt` (13 bytes), which holds:\n```\nUse port 8080\n```')
  expect(text).toContain('`large.txt` (30,000 bytes). It is left out')
})

test('beckon ask sends any file, prints the comments and saves the files of the answer', async () => {
  const env = variablesFor(inbox.relay, inbox.user)
  const path = join(createProject(), '.env')
  const done = runCli(['ask', 'Right key?', '--file', path], { env })
  const { id, attachments } = await nextQuestion(inbox.user)
  expect(attachments).toMatchObject([{ name: '.env' }])
  const sent = (await inbox.user.post('/attachments?name=new.txt', Buffer.from('new'))).body
  const comments = [{ path: '.env', line: 1, text: 'Rotate it' }]
  await inbox.user.post(`/questions/${id}/answer`, { comments, attachments: [sent.id] })
  const { stdout, stderr } = await done
  expect(stdout).toBe('.env:1\n> KEY=hunter2\nRotate it\n')
  expect(readFileSync(stderr.match(/File: (.+)/)[1], 'utf8')).toBe('new')
  expect(await runCli(['notify', 'Hi', '--file', 'gone'], { env })).toMatchObject({ status: 2 })
})

test("comments on a plan's blocks go back with Request changes", async () => {
  await inbox.user.patch('/settings', { remoteMode: true })
  const plan =
    '# Add tax by country\n\nRates move to a table.\n\n1. Add `rates`\n1. Drop the old column\n1. Run the tests'
  const event = {
    hook_event_name: 'PermissionRequest',
    session_id: 'one',
    tool_name: 'ExitPlanMode',
    tool_input: { plan },
  }
  const env = variablesFor(inbox.relay, inbox.user)
  const done = runCli(['hook', 'claude-code'], { env, input: JSON.stringify(event) })
  const page = await inbox.open(`/q/${(await nextQuestion(inbox.user)).id}`)
  await comment(page, page.getByText('Drop the old column'), 'Not before a backup')
  await expectAccessible(page)
  await button(page, 'Request changes').click()
  expect(JSON.parse((await done).stdout).hookSpecificOutput.decision).toEqual({
    behavior: 'deny',
    message: 'Line 6\n> 1. Drop the old column\nNot before a backup',
  })
})

test('a plan in the message or in a file takes comments as it is drawn, beside a diff that says what changed', async () => {
  const directory = createProject()
  writeFileSync(join(directory, 'src/cart.ts'), cart('1.19').replaceAll('\n', '\r\n'))
  writeFileSync(join(directory, 'price.txt'), Buffer.from('price=5 \xa3\n', 'latin1'))
  writeFileSync(
    join(directory, 'out/plan.md'),
    '# Rollout\n\nFirst **staging**,\nthen production.\n\n- [x] Back up\n- [ ] Announce it\n',
  )
  const shim = await inbox.shim({ cwd: directory, env: { BECKON_WAIT_SECONDS: '600' } })
  const message =
    '## Add tax by country\n\nRates move out of src/**/tax/** into a table.\n\n## Steps\n\n1. Add `rates`\n1. Drop the old column\n1. Run the tests'
  const result = shim.ask({ message, diff: 'working', files: ['out/plan.md'] })
  const page = await inbox.open(`/q/${(await openQuestion(inbox.user, message)).id}`)
  await comment(page, page.getByText('Drop the old column'), 'Not before a backup')
  await shown(page, 'Line ends: LF → CRLF')
  await page.getByText('price.txt', { exact: true }).scrollIntoViewIfNeeded()
  await shown(page, 'Not UTF-8. Bytes')
  await shown(page, 'price=5 ⟨0xA3⟩')
  await comment(page, page.locator('.plan strong'), 'Wait a day between them')
  await expectAccessible(page)
  await button(page.locator('.file-card'), 'Show source').click()
  await comment(page, page.getByText('- [ ] Announce it'), 'By mail')
  await button(page, 'Send').click()

  const { text } = await result
  expect(text).toContain('line 8 of your message, which reads `1. Drop the old column`:\n```\nNot before a backup')
  expect(text).toMatch(/`out\/plan.md:3`, which reads .*First \*\*staging.*Wait a day.*`out\/plan.md:7`/s)
})

test('a teammate gets what the project shares, with its keys hidden, and all three are told what was withheld', async () => {
  const { relay, user } = inbox
  const bo = await relay.addUser('bo')
  const team = (await user.post('/teams', { name: 'shop' })).body
  await user.post(`/teams/${team.id}/members`, { name: 'bo' })
  onTestFinished(() => user.delete(`/teams/${team.id}`))
  const directory = createProject()
  const holiday = join(dirname(directory), 'holiday.png')
  writeFileSync(holiday, png({ width: 320, height: 200 }))
  writeFileSync(join(directory, 'run.sh'), 'DB_PASSWORD=madeUpPw10 ./migrate\n')
  const shim = await inbox.shim({ cwd: directory, env: { BECKON_WAIT_SECONDS: '600' } })
  const message = `Is this right? ![Mine](${holiday})`
  const result = shim.ask({ message, to: 'bo', files: ['run.sh', 'out/test.log'] })
  const { id, attachments } = await openQuestion(user, message)
  const download = async (reader) =>
    Promise.all(attachments.map(async (one) => (await reader.get(`/attachments/${one.id}`)).status))
  expect([await download(user), await download(bo)]).toEqual([
    [200, 200, 200],
    [404, 200, 404],
  ])

  const theirs = await inbox.open(`/q/${id}`, { user: bo })
  await shown(theirs, '2 attachments were withheld')
  await shown(theirs, 'DB_PASSWORD=••• ./migrate')
  await shown(theirs, 'What looks like a key was hidden in "run.sh".')
  await expectAccessible(theirs)
  const own = await inbox.open(`/q/${id}`)
  await shown(own, 'do not get: image 1 and test.log')
  await comment(own, own.getByText('FAIL tax <script>'), 'Fix this first')
  await button(own, 'Send').click()

  const { text } = await result
  expect(text).toContain('2 of your attachments were withheld from bo, and shown only to ada.')
  expect(text).toContain('- "out/test.log": git ignores it.')
  expect(text).toContain('What looks like a key was hidden in "run.sh".')
  expect(text).toContain('`out/test.log:2`, which reads `FAIL tax <script>`')
  expect(JSON.stringify((await bo.get(`/questions/${id}`)).body)).not.toContain('FAIL')
})
