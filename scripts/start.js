import { spawnSync } from 'node:child_process'
import { build } from './setup/build.js'
import { install } from './setup/install.js'

await install({ tools: false })
await build()

/** Only a person at a terminal is offered `up`. A job that was started with & would be suspended by asking. */
function canAsk() {
  if (!process.stdin.isTTY || !process.stdout.isTTY || process.argv.some((arg) => /^(-h|--help)$/.test(arg)))
    return false
  const { status, stdout } = spawnSync('ps', ['-o', 'stat=', '-p', String(process.pid)], { encoding: 'utf8' })
  return status !== 0 || stdout.includes('+')
}

// The relay runs in this very process, so that signals reach it and its exit status is ours.
process.argv.splice(2, 0, canAsk() ? 'start' : 'serve')
await import(new URL('../dist/relay/beckon-relay.js', import.meta.url).href)
