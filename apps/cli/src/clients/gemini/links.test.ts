import { chmodSync } from 'node:fs'
import { expect, test } from 'vitest'
import { processLink } from '../../conversation/links.ts'
import { createMachine, isWindows } from '../../testing/machine.ts'
import { geminiAdapter } from './adapter.ts'

test("on Windows, a conversation is filed under the parent of the hook's shell", () => {
  const standIn = `#!/bin/sh\ncase "$3" in *"ProcessId=${process.ppid}'"*) printf '4242\\r\\n' ;; esac\n`
  const machine = createMachine({ 'bin/powershell.exe': standIn }, { platform: 'win32' })
  chmodSync(machine.path('bin/powershell.exe'), 0o755)
  machine.environment.variables = isWindows ? process.env : { PATH: machine.path('bin') }
  const linksOf = (name) => geminiAdapter.links({ event: { name }, conversation: machine })
  expect(linksOf('SessionStart')).toEqual([isWindows ? expect.stringMatching(/^process \d+$/) : processLink(4242)])
  expect(linksOf('BeforeTool')).toEqual([])
})
