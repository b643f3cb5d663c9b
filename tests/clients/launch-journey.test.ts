import { afterAll, expect, test } from 'vitest'
import { openPage } from '../support/browser.ts'
import { button, shown } from '../support/browser-inbox.ts'
import { launchRelay } from '../support/relay-process.ts'
import { patiently, startMachine } from './launching.ts'

const relay = await launchRelay()
afterAll(() => relay.remove())

const command = 'echo cobalt > shed.txt'
const paint = {
  'claude-code': { tool: 'Bash', args: { command, description: 'Paint it' } },
  codex: {
    tool: 'exec_command',
    args: { cmd: command, sandbox_permissions: 'require_escalated', justification: 'Paint it' },
  },
  opencode: { tool: 'bash', args: { command, description: 'Paint it' } },
}

test.each(Object.keys(paint))(
  '%s is started, answered, reviewed, ended and continued in the app, and then opens in a terminal',
  async (name) => {
    const user = await relay.addUser(name)
    const machine = await startMachine(name, {
      ...{ relay, user },
      steps: [paint[name], { say: 'It is painted.' }, { say: 'It has dried.' }],
    })
    if (name === 'codex') await machine.trustCodexHooks()
    const page = await openPage(relay, { user, path: '/agents/new' })
    page.setDefaultTimeout(patiently.timeout)

    const task = `/exit -p "it's" $(touch hacked)\nPaint the shed`
    await page.getByLabel('Project').selectOption({ label: 'shop' })
    await page.getByRole('textbox', { name: 'Task' }).fill(task)
    await button(page, 'Start').click()
    await page.waitForURL(/launch=/)
    const launch = await machine.app.settled({ id: new URL(page.url()).searchParams.get('launch') })
    expect(launch).toMatchObject({ state: 'started', error: null })
    const { runId } = launch
    const runPage = `/agents/${runId}`
    await page.waitForURL(`**${runPage}`)

    await page.getByRole('link', { name: 'Answer', exact: true }).click()
    expect(machine.has('shed.txt')).toBe(false)
    await button(page, 'Allow').click()
    await machine.app.shows(runId, { lastUpdate: 'It is painted.' })
    expect(machine.turns[0]).toContain(JSON.stringify(task).slice(1, -1))
    expect(['shed.txt', 'hacked'].filter(machine.has)).toEqual(['shed.txt'])

    async function seeChanges() {
      await page.goto(runPage)
      await page.getByRole('link', { name: 'Changes' }).first().click()
      await page.locator('.changes-page').getByText('cobalt').waitFor()
      await page.goto(runPage)
    }
    await seeChanges()
    await button(page, 'End').click()
    await button(page.getByRole('dialog'), 'End').click()
    await button(page, 'Continue').waitFor()
    await expect.poll(async () => (await machine.app.ofRun(runId)).ending, patiently).toBeNull()
    await seeChanges()

    await page.getByRole('textbox', { name: 'Note' }).fill('Is it dry?')
    await button(page, 'Continue').click()
    await shown(page, 'It has dried.')
    expect(machine.turns[2]).toMatch(/Paint the shed.*It is painted.*Is it dry\?/s)
    expect(await machine.runIds()).toEqual([runId])

    const terminal = page.getByRole('region', { name: 'Open it in a terminal' }).locator('code')
    machine.open(await terminal.textContent(), machine.home)
    // From another folder, Codex first offers the session's own.
    const opened = () => {
      const screen = machine.screen()
      if (screen.includes('› 1. Use session directory')) machine.press('Enter')
      return screen
    }
    await expect.poll(opened, { interval: 1000, ...patiently }).toContain('It has dried.')
  },
)
