import { build } from './setup/build.js'
import { install } from './setup/install.js'

await install({ tools: false })
await build()

// The relay runs in this very process, so that signals reach it and its exit status is ours.
// Only a person at a terminal is offered `up`.
const help = process.argv.includes('--help') || process.argv.includes('-h')
process.argv.splice(2, 0, process.stdin.isTTY && process.stdout.isTTY && !help ? 'start' : 'serve')
await import(new URL('../dist/relay/beckon-relay.js', import.meta.url).href)
