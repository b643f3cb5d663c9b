import { expect, test } from 'vitest'
import { explainFailure } from './failures.ts'

test("a Mac with no route to a channel's host is told of the Local Network permission", () => {
  const explain = (detail, platform) => explainFailure({ code: 'unreachable', detail }, 'en', platform).message
  expect(explain('EHOSTUNREACH', 'darwin')).toMatch(/Local Network.*\(EHOSTUNREACH\)$/)
  expect(explain('EHOSTUNREACH', 'linux') + explain('ECONNREFUSED', 'darwin')).not.toContain('Local Network')
})
