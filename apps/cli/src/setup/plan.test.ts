import { expect, test } from 'vitest'
import { createMachine } from '../testing/machine.ts'
import { setup } from './index.ts'

const program = { node: '/opt/node/bin/node', script: '/opt/beckon/beckon.js' }

async function planOf(machine) {
  machine.output = ''
  await setup(machine, program, undefined, { yes: true, dryRun: true, plan: true })
  return JSON.parse(machine.output.split('\n')[0])
}

test('the plan for `up` names what would change, and nothing once that is done', async () => {
  const machine = createMachine({ '.claude.json': '{}' })
  const changed = ['~/.claude/settings.json', '~/.claude.json']
  expect(await planOf(machine)).toEqual({ found: true, changed, failed: 0, affectsOtherServers: true })
  expect(machine.files()).toEqual({ '.claude.json': '{}' })

  await setup(machine, program, undefined, { yes: true })
  expect(await planOf(machine)).toEqual({ found: true, changed: [], failed: 0, affectsOtherServers: false })
})

test('the plan says when there is no client', async () => {
  expect(await planOf(createMachine())).toMatchObject({ found: false, changed: [] })
})
