import type { VNode } from 'preact'
import { encode } from 'uqr'

export function QrCode({ text, label }: { text: string; label: string }): VNode {
  const { data, size } = encode(text, { border: 3 })
  const path = data.flatMap((row, y) => row.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : ''))).join('')
  return (
    <svg class="qr-code" viewBox={`0 0 ${size} ${size}`} role="img" aria-label={label} shape-rendering="crispEdges">
      <path d={path} />
    </svg>
  )
}

/** A code to compare with another screen, or to type there. */
export function ShortCode({ code }: { code: string }): VNode {
  return (
    <p class="short-code" translate={false}>
      {code.toUpperCase()}
    </p>
  )
}
