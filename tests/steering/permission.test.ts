import { beforeEach, expect, test } from 'vitest'
import { expectAccessible } from '../support/browser.ts'
import { answerBox, button, rowTexts, shown, useInbox } from '../support/browser-inbox.ts'
import { nextQuestion, startCli, variablesFor } from '../support/cli.ts'

const inbox = useInbox()
beforeEach(() => inbox.user.patch('/settings', { remoteMode: true }))

const rule = { type: 'addRules', rules: [{ toolName: 'Bash', ruleContent: 'npm test *' }], behavior: 'allow' }

/** Runs the real hook on a prompt of Claude Code's, and opens its question. */
async function prompt(tool_name, tool_input, options = {}) {
  const env = variablesFor(inbox.relay, inbox.user)
  const permission_suggestions = tool_name === 'Bash' ? [{ ...rule, destination: 'localSettings' }] : []
  const event = { hook_event_name: 'PermissionRequest', session_id: 'one', cwd: env.HOME }
  const input = JSON.stringify({ ...event, tool_name, tool_input, permission_suggestions })
  const { done } = startCli(['hook', 'claude-code'], { env, input })
  const question = await nextQuestion(inbox.user)
  const page = await inbox.open(`/q/${question.id}`, options)
  return { page, question, decision: async () => JSON.parse((await done).stdout).hookSpecificOutput.decision }
}

test('a command is shown whole after its purpose, and one tap grants the rule that is on the button', async () => {
  const command = `npm test -- ${'a'.repeat(120)} # \u202Edliub r- mr`
  const input = { command, description: 'Run the tests', dangerouslyDisableSandbox: true }
  const { page, decision } = await prompt('Bash', input)
  await shown(page, 'This holds characters that cannot be seen')
  expect(await page.locator('.request-part').allTextContents()).toEqual([
    'The agent saysRun the tests',
    `Command${command.replace('\u202E', '⟨U+202E⟩')}`,
    'dangerouslyDisableSandboxtrue',
  ])
  expect(await page.locator('[data-part=command] pre').evaluate((pre) => pre.scrollWidth <= pre.clientWidth)).toBe(true)
  await expectAccessible(page)
  await page.getByRole('button', { name: /Allow for this session.*Bash\(npm test \*\)/ }).tap()
  expect(await decision()).toEqual({ behavior: 'allow', updatedPermissions: [{ ...rule, destination: 'session' }] })
})

test('under a long edit Allow stays in reach, the rest is marked, and words beside Allow become a note', async () => {
  const lines = Array.from({ length: 700 }, (_, line) => `line ${line}`)
  const edit = { file_path: '/shop/cart.ts', old_string: 'total', new_string: lines.join('\n') }
  const { page, question, decision } = await prompt('Edit', edit)
  await page.locator('.diff-line.added', { hasText: '+line 699' }).waitFor({ state: 'attached' })
  expect(await page.locator('.diff-line.removed').allTextContents()).toEqual(['-total\n'])
  const { y, height } = await button(page, 'Allow').boundingBox()
  expect(y + height).toBeLessThanOrEqual(page.viewportSize().height)
  await button(page, 'More below').waitFor()
  await page.locator('.question-body').evaluate((pane) => pane.scrollTo(0, pane.scrollHeight))
  await button(page, 'More below').waitFor({ state: 'detached' })

  await answerBox(page).fill('Then add a test')
  await button(page, 'Allow').tap()
  expect(await decision()).toEqual({ behavior: 'allow' })
  const { items } = (await inbox.user.get(`/runs/${question.run.id}/thread`)).body
  expect(items.flatMap(({ note }) => note?.text ?? [])).toEqual(['Then add a test'])
})

test('a plan is Markdown, and at a keyboard a digit chooses but does not send', async () => {
  const { page, question, decision } = await prompt(
    'ExitPlanMode',
    { plan: '## Steps\n\n1. Test' },
    { size: 'desktop' },
  )
  await page.getByRole('heading', { name: 'Steps' }).waitFor()
  await button(page, 'Approve').waitFor()
  await page.keyboard.press('1')
  await page.keyboard.press('2')
  await page.locator('.verdict.chosen', { hasText: 'Request changes' }).waitFor()
  expect((await inbox.reread(question)).state).toBe('open')
  await answerBox(page).fill('Step 1 is too vague')
  await page.keyboard.press('Control+Enter')
  expect(await decision()).toEqual({ behavior: 'deny', message: 'Step 1 is too vague' })
})

test('a message that says more than the data is shown beside it', async () => {
  const permission = { tool: 'deploy', input: { to: 'production' } }
  const { page } = await inbox.read({
    kind: 'permission',
    permission,
    message: 'Two checks failed.',
    options: [{ label: 'Go' }, { label: 'Wait' }],
  })
  for (const text of ['Allow deploy?', 'production', 'Two checks failed.']) await shown(page, text)
  await button(page, 'Go').waitFor()
})

test('in Chinese, the inbox, the closed question and the history word a permission as its own screen does', async () => {
  const input = { command: 'make', description: 'Build it' }
  const { page, decision } = await prompt('Bash', input, { locale: 'zh-CN', size: 'desktop' })
  await expect.poll(() => rowTexts(page)).toEqual(['允许 Bash？ make'])
  await page.getByRole('button', { name: /^允许/ }).click()
  await decision()
  await page.locator('.answer-choice', { hasText: '允许' }).waitFor()
  await page.goto('/history')
  await page
    .getByText(/个权限请求/)
    .first()
    .click()
  await page.getByRole('link', { name: /允许 Bash？ make.*已回答 允许$/ }).waitFor()
})

test('an open prompt shows its key, which the browser does not store and history does not show', async () => {
  const { page, decision } = await prompt('Bash', { command: 'redis-cli -a madeUpPw42 ping' })
  await inbox.ask({ message: 'Ship it?' })
  await shown(page, 'redis-cli -a madeUpPw42 ping')
  const stored = async () => JSON.stringify(await page.context().storageState({ indexedDB: true }))
  await expect.poll(stored).toContain('Ship it?')
  expect(await stored()).not.toContain('madeUpPw42')
  await button(page, 'Deny').tap()
  await decision()
  await page.goto('/history')
  await page.locator('.history-fold summary').first().tap()
  await page.getByRole('link', { name: /Allow Bash\? redis-cli -a ••• ping.*Deny$/ }).waitFor()
})
