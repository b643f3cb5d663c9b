import { useLayoutEffect, useRef } from 'preact/hooks'
import { isComposing, useApp } from '../../app/index.ts'
import { groupOrder } from './question-list.tsx'
import type { InboxState } from './state.ts'

/** `j`, `k`, `?` and Escape. Any other key works the control that names it in `data-key`. */
export function useShortcuts({ store, groups }: InboxState, showHelp: () => void): void {
  const { router } = useApp()
  const stepped = useRef(false)

  // The browser scrolls what has the focus, and PageDown or an arrow after `j` is meant for the question.
  useLayoutEffect(() => {
    if (stepped.current) document.querySelector<HTMLElement>('.question-body')?.focus()
    stepped.current = false
  }, [store.shown.value])

  useLayoutEffect(() => {
    function step(by: 1 | -1): void {
      const ids = [...groupOrder.flatMap((name) => groups.value[name]), ...store.stranded.value].map(({ id }) => id)
      const at = ids.indexOf(store.shown.value ?? '')
      const next = ids[at < 0 ? 0 : at + by]
      stepped.current = Boolean(next)
      if (next) router.go(`/q/${next}`, { replace: store.shown.value !== undefined })
    }

    function onKeyDown(event: KeyboardEvent): void {
      const { key, target } = event
      if (event.ctrlKey || event.metaKey || event.altKey || isComposing(event)) return
      if (document.querySelector('dialog[open]')) return
      if (
        target instanceof HTMLElement &&
        target.matches('textarea, select, input:not([type=radio], [type=checkbox])')
      ) {
        if (key === 'Escape') target.blur()
        return
      }
      const control = document.querySelector<HTMLElement>(`[data-key="${CSS.escape(key)}"]`)
      if (key === 'j' || key === 'k') step(key === 'j' ? 1 : -1)
      else if (key === '?') showHelp()
      else if (key === 'Escape') router.go('/')
      else if (!control || event.repeat) return
      else {
        control.focus()
        control.click()
      }
      event.preventDefault()
    }

    addEventListener('keydown', onKeyDown)
    return () => removeEventListener('keydown', onKeyDown)
  })
}
