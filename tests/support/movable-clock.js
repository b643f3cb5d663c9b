// Loaded into a built program with `--import`, so that a test can move that program's time. See program-clock.ts.
import { connect } from 'node:net'
import { createInterface } from 'node:readline'

const real = { now: Date.now, monotonic: performance.now.bind(performance), setTimeout, clearTimeout }
const pending = new Map()
let offset = 0

Date.now = () => real.now() + offset
performance.now = () => real.monotonic() + offset

globalThis.setTimeout = (callback, ms = 0, ...args) => {
  function fire() {
    forget(timer)
    callback(...args)
  }
  const timer = real.setTimeout(fire, ms)
  pending.set(timer, { due: Date.now() + ms, fire, sooner: undefined })
  return timer
}

globalThis.clearTimeout = (timer) => {
  forget(timer)
  real.clearTimeout(timer)
}

function forget(timer) {
  real.clearTimeout(pending.get(timer)?.sooner)
  pending.delete(timer)
}

const test = connect(Number(new URL(import.meta.url).searchParams.get('port')), '127.0.0.1').unref()
createInterface({ input: test })
  .on('error', () => {})
  .on('line', (ms) => {
    offset += Number(ms)
    for (const [timer, entry] of pending) {
      real.clearTimeout(entry.sooner)
      const fireEarly = () => {
        real.clearTimeout(timer)
        entry.fire()
      }
      entry.sooner = real.setTimeout(fireEarly, Math.max(0, entry.due - Date.now())).unref()
    }
    real.setTimeout(() => test.write('moved\n'))
  })
