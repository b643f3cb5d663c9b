import fs from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'
import { onTestFinished } from 'vitest'

/** Refuses renames as Windows does while another process has a file open. `codeFor` gives the error's code, or nothing. */
export function refuseRenames(codeFor) {
  const rename = fs.renameSync
  const use = (implementation) => {
    fs.renameSync = implementation
    syncBuiltinESMExports()
  }
  use((from, to) => {
    const code = codeFor(from, to)
    if (code) throw Object.assign(new Error(`${code}: rename`), { code, syscall: 'rename' })
    rename(from, to)
  })
  onTestFinished(() => use(rename))
}
