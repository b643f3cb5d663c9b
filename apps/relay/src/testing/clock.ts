/** Runs at the real pace, and can also be moved forward, which fires the timers that fall due. */
export function createTestClock(start = Date.now()) {
  let offset = start - Date.now()
  const timers = new Set<{ due: number; callback: () => void; handle?: NodeJS.Timeout }>()
  let setBack = 0
  const monotonic = () => Date.now() + offset

  function arm(timer) {
    clearTimeout(timer.handle)
    timer.handle = setTimeout(() => timers.delete(timer) && timer.callback(), Math.max(0, timer.due - monotonic()))
  }

  return {
    now: () => monotonic() - setBack,
    monotonic,
    after(ms, callback) {
      const timer = { due: monotonic() + ms, callback, handle: undefined }
      timers.add(timer)
      arm(timer)
      return () => {
        timers.delete(timer)
        clearTimeout(timer.handle)
      }
    },
    /** Changes the time of day alone, as an operator or NTP does. */
    setBack(ms) {
      setBack += ms
    },
    advance(ms) {
      offset += ms
      for (const timer of timers) arm(timer)
    },
  }
}
