import { execFileSync, spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { root, say } from '../../scripts/setup/shell.js'

export type Build = { cli: string; relay: string; web: string }

const buildIn = (dist: string): Build => ({
  cli: join(dist, 'cli/beckon.js'),
  relay: join(dist, 'relay/beckon-relay.js'),
  web: join(dist, 'web'),
})

const folderOf = (commit: string) => join(root, '.cache/releases', commit)

export const today = buildIn(join(root, 'dist'))

export const released = (commit: string) => buildIn(folderOf(commit))

/**
 * Builds a commit with its own lockfile, once. Only its `dist` is kept, and inside the checkout, so that its relay finds
 * the SQLite driver that is already compiled.
 */
export function buildRelease(commit: string): Build {
  const folder = folderOf(commit)
  if (existsSync(folder)) return released(commit)
  if (spawnSync('git', ['cat-file', '-e', `${commit}^{commit}`], { cwd: root }).status !== 0) {
    throw new Error(
      `Commit ${commit} is not in this copy's history. In a shallow clone, run \`git fetch --unshallow\`; in place of a download, use a clone.`,
    )
  }

  say(`building release ${commit}…`)
  mkdirSync(dirname(folder), { recursive: true })
  const source = mkdtempSync(`${folder}-source-`)
  const run = (command: string, ...args: string[]) => execFileSync(command, args, { cwd: source, stdio: 'inherit' })
  try {
    run('git', '-C', root, 'archive', '--output', join(source, 'source.tar'), commit)
    run('tar', '-xf', 'source.tar')
    run('npm', 'ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error')
    // Not `npm run build`, which would compile the driver.
    run(process.execPath, '-e', "import('./scripts/setup/build.js').then(({ build }) => build())")
    renameSync(join(source, 'dist'), folder)
  } finally {
    rmSync(source, { recursive: true, force: true })
  }
  return released(commit)
}
