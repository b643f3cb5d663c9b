import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { expectAccessible } from '../support/browser.ts'
import { button, shown, useInbox } from '../support/browser-inbox.ts'
import { startProgram } from '../support/cli.ts'
import { startHookedAgent } from '../support/hooked-agent.ts'
import { cliProgram } from '../support/relay-process.ts'
import { commitAll, shellIn } from '../support/repository.ts'
import { steer } from '../support/steering.ts'

const inbox = useInbox()

async function start({ withShim, remoteMode }) {
  const { relay, user } = inbox
  await user.patch('/settings', { remoteMode })
  const agent = await startHookedAgent({ url: relay.url, token: user.agent.token, withShim })
  onTestFinished(agent.close)
  const sh = shellIn(join(agent.home, 'shop'))
  sh(`echo red > wall; echo white > door; ${commitAll}; echo mine > notes`)
  await agent.hook('UserPromptSubmit', { prompt: 'Paint it' })
  return { agent, sh, phone: steer(user) }
}

test('with no shim, and remote mode switched on in mid-run, the changes since the first prompt are read', async () => {
  const { agent, sh, phone } = await start({ withShim: false, remoteMode: false })
  sh('echo blue > wall')
  await inbox.user.patch('/settings', { remoteMode: true })
  await agent.hook('UserPromptSubmit', { prompt: 'And the door' })
  const { diff } = (await inbox.user.get(`/runs/${(await phone.run()).id}/changes`)).body
  expect(diff.patch).toMatch(/^diff --git a\/wall .*\n-red\n\+blue\n$/s)
})

test('the changes are read while a pause holds a tool, and after an error, whose report counts them', async () => {
  const { agent, sh, phone } = await start({ withShim: true, remoteMode: true })
  const patch = async () => (await inbox.user.get(`/runs/${(await phone.run()).id}/changes?since=turn`)).body.diff.patch
  await agent.call('PostToolBatch')
  sh('echo blue > wall')
  await phone.control('pause')
  const held = agent.call('PreToolUse', { tool_name: 'Bash', tool_input: { command: 'make' } })
  expect(await patch()).toContain('-red\n+blue\n')
  await phone.control('resume')
  await held

  sh('echo green > door')
  await agent.hook('StopFailure', { error: 'rate_limit' })
  await expect
    .poll(async () => (await inbox.user.get('/reports')).body.items)
    .toMatchObject([{ kind: 'error', changes: { files: 2, added: 2, removed: 2 } }])
  expect(await patch()).toContain('-white\n+green\n')
})

test('a report leads to its changes, and comments outlast a reload and a new edit, and go as one note', async () => {
  const { agent, sh, phone } = await start({ withShim: true, remoteMode: true })
  await agent.call('PostToolBatch')
  sh('echo blue > wall')
  await agent.hook('Stop', { last_assistant_message: 'The wall is blue.' })
  await agent.hook('UserPromptSubmit', { prompt: 'And the door' })
  sh('echo green > door; git commit -qam Paint')
  await agent.hook('Stop', { last_assistant_message: 'The door is green.' })

  const page = await inbox.open('/')
  await page.getByText('1 file +1 −1').tap()
  await page.getByRole('link', { name: 'Changes' }).tap()
  await page.getByText('green', { exact: true }).tap()
  await page.keyboard.type('Darker')
  await button(page, 'Done').tap()
  expect(await page.locator('.changes .file-name').allTextContents()).toEqual(['door'])
  await page.getByRole('radio', { name: 'Whole run' }).check()
  await page.getByText('red', { exact: true }).tap()
  await page.keyboard.type('I liked this')

  sh('echo lime > door')
  await page.reload()
  await shown(page, 'Written when this line read: green')
  expect(await page.locator('.changes .file-name').allTextContents()).toEqual(['door', 'wall'])
  await expectAccessible(page)
  await page.getByRole('link', { name: 'Back' }).tap()
  await page.getByRole('link', { name: 'Open this agent' }).tap()
  await shown(page, '2 comments')
  await page.getByRole('link', { name: 'Changes' }).tap()
  await shown(page, 'lime')
  await button(page, 'Send').tap()
  await expect
    .poll(phone.notes)
    .toMatchObject([{ text: 'door:1\n> green\nDarker\nwall:1 (removed)\n> red\nI liked this' }])
  await expect.poll(() => page.locator('.comment').count()).toBe(0)

  await agent.hook('SessionEnd', { reason: 'prompt_input_exit' })
  await phone.shows({ state: 'ended' })
  await button(page, 'Read again').tap()
  await shown(page, 'To see the changes of ended runs')
  const env = {
    HOME: agent.home,
    PATH: process.env.PATH,
    BECKON_URL: inbox.relay.url,
    BECKON_TOKEN: inbox.user.agent.token,
  }
  startProgram(process.execPath, [cliProgram, 'launcher', 'serve', '--allow', join(agent.home, 'shop')], { env })
  await shown(page, 'lime')
})
