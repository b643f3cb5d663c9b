// Times, commands and untrusted text, as they are shown inside a line.

import { revealedPieces } from '@beckon/contract/reveal'
import type { ComponentChildren, VNode } from 'preact'
import { dateTimeText, relativeText, useApp } from '../app/index.ts'

type RelativeTimeProps = {
  at: number
  /** Leaves out "ago", where room is short. */
  brief?: boolean
}

/** "5 min ago" or "in 3 h", kept current, with the date and time on hover. */
export function RelativeTime({ at, brief }: RelativeTimeProps): VNode {
  const { clock, language } = useApp()
  return (
    <time
      dateTime={new Date(at).toISOString()}
      // Formatting a date is slow, and a long list has hundreds that nobody hovers over.
      onPointerEnter={({ currentTarget }) => currentTarget.setAttribute('title', dateTimeText(at, language.value))}
    >
      {relativeText(at, clock.tenSeconds.value, language.value, brief)}
    </time>
  )
}

/** A sentence whose commands and flags are set as code, so that none is broken at a hyphen. */
export function Flags({ text }: { text: string }): ComponentChildren {
  return text.split(/(beckon(?:-relay)? [a-z]+(?: --[a-z-]+)?|npm start|--[a-z-]+)/).map((part, index) =>
    index % 2 ? (
      <code key={index} class="flag">
        {part}
      </code>
    ) : (
      part
    ),
  )
}

/** More elements than this in one line would hold the page. The marks are then plain text. */
const mostPieces = 200

/** The text, with a mark that names each character which cannot be seen. Text that needs none is drawn as `plain`. */
export function revealed(text: string, reading?: 'exact' | 'prose', plain?: ComponentChildren): ComponentChildren {
  const pieces = revealedPieces(text, reading)
  if (pieces.length > mostPieces) return pieces.map((piece) => piece.text).join('')
  if (plain && !pieces.some(({ mark }) => mark)) return plain
  return pieces.map((piece, index) => (piece.mark ? <mark key={index}>{piece.text}</mark> : piece.text))
}
