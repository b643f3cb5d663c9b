import { revealedPieces } from '@beckon/contract/reveal'
import type { ComponentChildren } from 'preact'

/** More elements than this in one line would hold the page. The marks are then plain text. */
const mostPieces = 200

/** The text, with a mark that names each character which cannot be seen. Text that needs none is drawn as `plain`. */
export function marked(text: string, reading?: 'exact' | 'prose', plain?: ComponentChildren): ComponentChildren {
  const pieces = revealedPieces(text, reading)
  if (pieces.length > mostPieces) return pieces.map((piece) => piece.text).join('')
  if (plain && !pieces.some(({ mark }) => mark)) return plain
  return pieces.map((piece, index) => (piece.mark ? <mark key={index}>{piece.text}</mark> : piece.text))
}
