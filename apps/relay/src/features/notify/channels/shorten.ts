const segmenter = new Intl.Segmenter()

/**
 * Renders `text`, cut between two characters and ended with an ellipsis if the result would pass `maxBytes`.
 * The rendering is what is measured, since escapes and the rest of a payload count against a service's limit.
 */
export function shorten(text: string, maxBytes: number, render: (text: string) => string = String): string {
  const whole = render(text)
  if (Buffer.byteLength(whole) <= maxBytes) return whole

  const starts = Array.from(segmenter.segment(text.slice(0, maxBytes)), ({ index }) => index)
  const cutAt = (position: number): string => render(`${text.slice(0, starts[position] ?? 0).trimEnd()}…`)
  let low = 0
  let high = starts.length - 1
  while (low < high) {
    const middle = Math.ceil((low + high) / 2)
    if (Buffer.byteLength(cutAt(middle)) <= maxBytes) low = middle
    else high = middle - 1
  }
  return cutAt(low)
}
