/**
 * Calls `look` before the next paint, and whenever the pane scrolls or it or a child changes size.
 * Gives the function that stops it.
 */
export function watchPane(pane: Element, look: () => void): () => void {
  const sizes = new ResizeObserver(look)
  for (const element of [pane, ...pane.children]) sizes.observe(element)
  pane.addEventListener('scroll', look)
  return () => {
    sizes.disconnect()
    pane.removeEventListener('scroll', look)
  }
}

/** Scrolls a part of a question into the room above the dock. The browser's own scrolling does not know the dock's height. */
export function bringIntoSight(element: Element | null): void {
  const pane = element?.closest('.question-column')?.parentElement
  const dock = pane?.querySelector('.question-dock')
  if (!element || !pane || !dock) return
  const { top, bottom } = element.getBoundingClientRect()
  const underDock = Math.max(0, bottom - dock.getBoundingClientRect().top)
  // Of one that is taller than the room, the top is shown.
  pane.scrollBy({ top: Math.min(underDock, top - pane.getBoundingClientRect().top) })
}
