import { expect, test } from 'vitest'
import { looksLikePlan } from './plan.tsx'

const diff = '```diff\n- charge()\n+ retry(() =>\n+   charge())\n```'

test('the lines of a code block do not make a message a plan, and steps around it do', () => {
  expect(looksLikePlan(`Retry?\n\n${diff}`)).toBe(false)
  expect(looksLikePlan('Run this?\n\n~~~sh\n# one\n# two\n# three')).toBe(false)
  expect(looksLikePlan(`1. Retry\n\n${diff}\n\n2. Test\n3. Ship`)).toBe(true)
})
