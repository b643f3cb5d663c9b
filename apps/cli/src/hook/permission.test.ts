import { NewQuestion } from '@beckon/contract'
import { expect, test } from 'vitest'
import { permissionPrompt } from './permission.ts'

const claude = { echoesPlan: true, stops: true }
const bash = { tool: 'Bash', input: { command: 'npm test' } }
const rules = [{ toolName: 'Bash', ruleContent: 'npm test *' }]
const addRules = { type: 'addRules', rules, behavior: 'allow', destination: 'localSettings' }
const setMode = (mode) => ({ type: 'setMode', mode, destination: 'userSettings' })
const reply = (choices, text = '') => ({ kind: 'reply', choices, text, attachments: [] })
const labels = ({ prompt }) => prompt.options.map(({ label }) => label)

test('a suggested rule is shown, and is granted for the session alone', () => {
  const asked = permissionPrompt({ ...bash, suggestions: [addRules, setMode('acceptEdits')] }, claude)
  expect(asked.prompt).toMatchObject({ title: 'Allow Bash?', permission: bash })
  expect(labels(asked)).toEqual(['Allow', 'Deny', 'Allow for this session', 'Deny and stop'])
  expect(asked.prompt.options[2].description).toBe('Bash(npm test *)')
  expect([[0], [1], [2], [3], []].map((choices) => asked.decide(reply(choices, 'Allow')))).toEqual([
    { behavior: 'allow' },
    { behavior: 'deny', message: 'Allow' },
    { behavior: 'allow', updatedPermissions: [{ ...addRules, destination: 'session' }] },
    { behavior: 'deny', message: 'Allow', interrupt: true },
    { behavior: 'deny', message: 'Allow' },
  ])
})

test('without a rule, accepting edits and a directory are offered in words', () => {
  const directories = { type: 'addDirectories', directories: ['/srv\n\u202E'], destination: 'projectSettings' }
  const asked = permissionPrompt({ ...bash, suggestions: [directories, setMode('acceptEdits')] }, claude)
  expect(asked.prompt.options[2].description).toBe('Edits, and file commands such as rm\nWork in /srv⟨U+000A⟩⟨U+202E⟩')
  expect(asked.decide(reply([2])).updatedPermissions.map(({ destination }) => destination)).toEqual([
    'session',
    'session',
  ])
})

test.each([
  [[setMode('bypassPermissions')]],
  [[{ ...addRules, behavior: 'deny' }, { ...addRules, type: 'replaceRules' }, null]],
  [[{ ...addRules, rules: [{ toolName: 'Bash', ruleContent: ['npm test'] }] }]],
  [[{ ...addRules, rules: [{ toolName: 'Bash', ruleContent: 'x'.repeat(10_000) }] }]],
  ['all'],
])('a suggestion that cannot be shown for what it is gets no option (%#)', (suggestions) => {
  const asked = permissionPrompt({ ...bash, suggestions }, claude)
  expect(labels(asked)).toEqual(['Allow', 'Deny', 'Deny and stop'])
  expect(asked.decide(reply([2]))).toMatchObject({ behavior: 'deny', interrupt: true })
})

test('a plan is approved by echoing it, and a request for changes carries the words', () => {
  const input = { plan: '# Plan' }
  const asked = permissionPrompt({ tool: 'ExitPlanMode', input }, claude)
  expect(asked.prompt.message).toBe('# Plan')
  expect(labels(asked)).toEqual(['Approve', 'Request changes', 'Approve and accept edits'])
  expect([0, 1, 2].map((choice) => asked.decide(reply([choice], 'Test first')))).toEqual([
    { behavior: 'allow', updatedInput: input },
    { behavior: 'deny', message: 'Test first' },
    {
      behavior: 'allow',
      updatedInput: input,
      updatedPermissions: [{ ...setMode('acceptEdits'), destination: 'session' }],
    },
  ])
})

test.each([
  ['deep', JSON.parse(`${'['.repeat(40)}"last"${']'.repeat(40)}`)],
  ['wide', [...Array(9_990).fill(0), 'last']],
])('an input that is too %s to be data is still asked whole', (_, rows) => {
  const { prompt } = permissionPrompt({ tool: 'Insert', input: { rows } }, claude)
  expect(NewQuestion.parse(prompt).permission).toBeUndefined()
  expect(prompt.message).toContain('last')
})
