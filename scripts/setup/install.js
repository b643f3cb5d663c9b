import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { root, runOrExit, say } from './shell.js'
import { unlessDone } from './stamps.js'

/** @param {{ tools?: boolean }} [options] Without `tools`, only what building and serving need. */
export async function install({ tools = true } = {}) {
  const [major = 0, minor = 0] = process.versions.node.split('.').map(Number)
  if (major < 20 || (major === 20 && minor < 19)) {
    say(`Node 20.19 or later is needed, and this is ${process.version}. Get one from https://nodejs.org.`)
    process.exit(1)
  }
  // npm removes what it is told to omit, so a checkout that has the tools keeps them.
  const scope = tools || existsSync(join(root, 'node_modules/vitest')) ? '--include=dev' : '--omit=dev'
  const salt = process.versions.modules + scope
  const step = { stamp: 'node_modules/.installed', inputs: ['package-lock.json'], salt }
  await unlessDone(step, () => {
    say('installing packages…')
    const verb = existsSync(join(root, 'node_modules')) ? ['install', '--no-save'] : ['ci']
    runOrExit('npm', [...verb, scope, '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'])
    if (sqliteLoads()) return
    say('setting up SQLite. If there is no ready build for this machine, compiling one takes about two minutes…')
    runOrExit('npm', ['rebuild', 'better-sqlite3'], { JOBS: 'max' })
  })
}

/** @returns {boolean} */
function sqliteLoads() {
  return spawnSync(process.execPath, ['-e', 'new (require("better-sqlite3"))()'], { cwd: root }).status === 0
}
