import { useEffect } from 'preact/hooks'
import { useApp } from '../../app/index.ts'
import { lazy } from '../../ui/index.ts'

export const FirstSteps = lazy<{ connecting: boolean }>(() =>
  import('./first-steps.tsx').then(
    ({ FirstSteps }) => FirstSteps,
    () => ReloadOnceBack,
  ),
)

/**
 * `up` restarts the relay just as this code is wanted, and Chromium never asks again for a script that it failed to
 * get. The inbox is empty, so a reload interrupts nothing.
 */
function ReloadOnceBack(): null {
  const { live } = useApp()
  useEffect(() => {
    let waited = false
    return live.subscribe(({ type }) => {
      if (type === 'hello' && waited) location.reload()
      waited = type === 'resync'
    })
  }, [live])
  return null
}
