import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { retryingRename } from './renaming.ts'

const entry = 'beckon.js'

/** The lasting copy of `beckon`, which `beckon-relay up`, `beckon setup` and `beckon update` point the clients at. */
export const installedScript = (home: string): string => join(home, '.beckon', 'agent', entry)

/** The entry comes last, so that it never names a file that is not there yet. */
function filesOf(source: string): string[] {
  return [...readdirSync(source).filter((name) => ![entry, 'beckon.tgz', '.built'].includes(name)), entry]
}

export function isInstalled(source: string, home: string): boolean {
  return filesOf(source).every((name) => {
    const copy = join(dirname(installedScript(home)), name)
    return existsSync(copy) && readFileSync(copy).equals(readFileSync(join(source, name)))
  })
}

/** Copies a built `beckon`. An older version's files stay, because a shim that is running may yet load one. */
export function installCommand(source: string, home: string): void {
  const folder = dirname(installedScript(home))
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  const draft = join(folder, `${process.pid}.partial`)
  for (const name of filesOf(source)) {
    // A hook may start at any moment, and must not read half a file.
    copyFileSync(join(source, name), draft)
    retryingRename(() => renameSync(draft, join(folder, name)), 20_000)
  }
}
