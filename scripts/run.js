import { delimiter, join } from 'node:path'
import { build } from './setup/build.js'
import { install } from './setup/install.js'
import { root, runOrExit } from './setup/shell.js'

await install()
await build()
const PATH = join(root, 'tests/support/bin') + delimiter + process.env.PATH
runOrExit(process.execPath, ['--import', 'tsx', ...process.argv.slice(2)], { PATH })
