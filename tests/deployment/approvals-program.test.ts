import { readFileSync } from 'node:fs'
import { afterAll, expect, inject, test } from 'vitest'
import { answerNext, startProgram, variablesFor } from '../support/cli.ts'
import { launchRelay } from '../support/relay-process.ts'

const relay = await launchRelay()
afterAll(() => relay.remove())
const [ada, bob, cyd] = [await relay.addUser('ada'), await relay.addUser('bob'), await relay.addUser('cyd')]
await relay.command(['team', 'add', 'ops', '--member', 'ada', '--member', 'bob', '--member', 'cyd'])

const [, program] = readFileSync('docs/approvals.md', 'utf8').match(/```python\n(.*?)```/s)

test.each([
  [0, { status: 0, stdout: 'Approved by bob, cyd\n' }],
  [1, { status: 1, stderr: 'Not approved.\n' }],
])("the docs' Python program follows a second answer of option %d", async (choice, outcome) => {
  const { done } = startProgram(inject('python'), ['-c', program], { env: variablesFor(relay, ada) })
  await answerNext(bob, { choices: [0] })
  await answerNext(cyd, { choices: [choice] })
  expect(await done).toMatchObject(outcome)
})
