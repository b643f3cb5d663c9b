// Loaded into a built program with `--import`, so that a test can move that program's time. See program-clock.ts.
import { connect } from 'node:net'
import { createInterface } from 'node:readline'

const real = { now: Date.now, setTimeout, clearTimeout }
const pending = new Map()
let offset = 0

Date.now = () => real.now() + offset

globalThis.setTimeout = (callback, ms = 0, ...args) => {
  function fire() {
    pending.delete(timer)
    callback(...args)
  }
  const timer = real.setTimeout(fire, ms)
  pending.set(timer, { due: Date.now() + ms, fire })
  return timer
}

globalThis.clearTimeout = (timer) => {
  pending.delete(timer)
  real.clearTimeout(timer)
}

const test = connect(Number(new URL(import.meta.url).searchParams.get('port')), '127.0.0.1').unref()
createInterface({ input: test })
  .on('error', () => {})
  .on('line', (ms) => {
    offset += Number(ms)
    for (const [timer, { due, fire }] of [...pending].sort(([, a], [, b]) => a.due - b.due)) {
      if (due > Date.now() || !pending.has(timer)) continue
      real.clearTimeout(timer)
      fire()
    }
    test.write('moved\n')
  })
