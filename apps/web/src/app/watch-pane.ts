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
