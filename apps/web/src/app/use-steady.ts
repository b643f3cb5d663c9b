import type { RefObject } from 'preact'
import { useEffect, useRef, useState } from 'preact/hooks'

const afterTouchMs = 400

/** Holds a value back while the element is pressed and for a moment after, so that nothing moves under a finger. */
export function useSteady<Value>(value: Value, element: RefObject<HTMLElement | null>): Value {
  const held = useRef(false)
  const steady = useRef(value)
  const [, setReleases] = useState(0)
  if (!held.current) steady.current = value

  useEffect(() => {
    const stop = new AbortController()
    let timer: ReturnType<typeof setTimeout> | undefined
    function hold(): void {
      clearTimeout(timer)
      held.current = true
    }
    function release(): void {
      if (!held.current) return
      timer = setTimeout(() => {
        held.current = false
        setReleases((count) => count + 1)
      }, afterTouchMs)
    }
    element.current?.addEventListener('pointerdown', hold, stop)
    for (const type of ['pointerup', 'pointercancel', 'contextmenu', 'blur']) addEventListener(type, release, stop)
    return () => {
      stop.abort()
      clearTimeout(timer)
    }
  }, [element])

  return steady.current
}
