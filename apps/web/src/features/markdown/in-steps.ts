// Two ways to draw a huge message or file without holding up the page.
import type { RefObject } from 'preact'
import { useEffect, useState } from 'preact/hooks'

/** The first item at once, and one more after each frame, so that taps and typing get their turn in between. */
export function useGradual<Item>(items: Item[]): Item[] {
  const [progress, setProgress] = useState({ items, count: 1 })
  const count = progress.items === items ? progress.count : 1
  useEffect(() => {
    if (count >= items.length) return
    const timer = setTimeout(() => setProgress({ items, count: count + 1 }))
    return () => clearTimeout(timer)
  }, [items, count])
  return items.slice(0, count)
}

/** Whether the element has been on screen. A huge message may hold thousands of blocks that nobody scrolls to. */
export function useSeen(element: RefObject<Element | null>, already: boolean): boolean {
  const [seen, setSeen] = useState(already)
  useEffect(() => {
    if (seen || !element.current) return
    const observer = new IntersectionObserver((entries) => setSeen(entries.some((entry) => entry.isIntersecting)))
    observer.observe(element.current)
    return () => observer.disconnect()
  }, [seen, element])
  return seen
}
