import { expect, test } from 'vitest'
import { fold, tally } from './folding.ts'

const steps = (...lines) => lines.map((text) => ({ text, at: 0 }))

test("each client's tools are counted by what they do, and a file once", () => {
  const edits = ['Edit: a.ts', 'Write: a.ts', 'apply_patch: b.ts', 'replace: c.ts', 'write: d.ts']
  const others = ['Bash: make', 'bash: make', 'run_shell_command: ls', 'read_file: a.ts', 'Grep: x', 'github merge']
  const counts = Object.fromEntries(tally(steps(...edits, ...others)))
  expect(counts).toEqual({ edited: 4, ran: 3, read: 1, searched: 1, used: 1 })
})

test("a failed step and words part the folds, and Beckon's own tools are in none", () => {
  const [one, two, ours] = steps('Read: a.ts', 'Edit: a.ts', 'beckon notify_user')
  const failed = { text: 'Bash: make', failed: true }
  const words = { kind: 'words', text: 'Again.' }
  expect(fold([one, two, failed, ours, words, two])).toEqual([[one, two], failed, words, [two]])
})
