import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { build } from './setup/build.js'
import { install } from './setup/install.js'
import { obtainChromium } from './setup/programs.js'
import { runOrExit } from './setup/shell.js'

const [suite = 'default', ...vitestArgs] = process.argv.slice(2)
await install()
await build()
if (suite === 'default') {
  await obtainChromium()
  // A worker's browser lasts until the worker is killed, which can be too soon for it to remove its profile.
  const scratch = mkdtempSync(join(tmpdir(), 'beckon-'))
  process.env.TMPDIR = scratch
  process.on('exit', () => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }))
}
runOrExit(process.execPath, ['node_modules/vitest/vitest.mjs', 'run', ...vitestArgs], { SUITE: suite })
