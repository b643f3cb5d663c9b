import { readdirSync } from 'node:fs'
import { expect, inject, test } from 'vitest'
import { run } from '../support/deployment.ts'

test('actionlint finds nothing wrong with the workflows', async () => {
  const workflows = readdirSync('.github/workflows').map((name) => `.github/workflows/${name}`)
  expect(workflows).toHaveLength(2)
  expect(await run(inject('actionlint'), workflows)).toBe('')
})

test('systemd rates the exposure of the unit under 3', async () => {
  const report = await run(inject('analyze'), ['security', '--offline=true', 'deploy/beckon-relay.service'])
  expect(Number(/Overall exposure level for \S+ ([\d.]+)/.exec(report)[1])).toBeLessThan(3)
})
