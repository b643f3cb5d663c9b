const inUse = ['EPERM', 'EACCES', 'EBUSY']

/**
 * Runs `work` again for as long as its rename is refused, up to `patienceMs`. Windows refuses one while any process has
 * either file open, as a reader or a virus scanner does for a moment.
 */
export function retryingRename(work: () => void, patienceMs = 1_500): void {
  const giveUpAt = performance.now() + patienceMs
  for (let waitMs = 1; ; waitMs = Math.min(2 * waitMs, 100)) {
    try {
      work()
      return
    } catch (error) {
      const { syscall, code } = Object(error)
      if (syscall !== 'rename' || !inUse.includes(code) || performance.now() > giveUpAt) throw error
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, waitMs)
    }
  }
}
