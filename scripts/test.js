import { build } from './setup/build.js'
import { install } from './setup/install.js'
import { obtainChromium } from './setup/programs.js'
import { runOrExit } from './setup/shell.js'

const [suite = 'default', ...vitestArgs] = process.argv.slice(2)
await install()
await build()
if (suite === 'default' || suite === 'sizes') await obtainChromium()
runOrExit(process.execPath, ['node_modules/vitest/vitest.mjs', 'run', ...vitestArgs], { SUITE: suite })
