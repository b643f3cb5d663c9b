import { expect, test } from 'vitest'
import { failureOf } from './adapter.ts'

test.each([
  ['no\nExit Code: 3', 'no', 'no'],
  ['no\nExit Code: 3', [[{ text: 'n' }, { text: 'o  ' }]], 'no'],
  ['fine', 'fine', undefined],
  ['fine\nExit Code: 3', 'fine\nExit Code: 3', undefined],
])('a command that gives the model %j and shows %j failed with %j', (content, returnDisplay, failure) => {
  const llmContent = `<untrusted_context>\nOutput: ${content}\nProcess Group PGID: 90\n</untrusted_context>`
  expect(failureOf({ tool: 'run_shell_command', fields: { tool_response: { llmContent, returnDisplay } } })).toBe(
    failure,
  )
})
