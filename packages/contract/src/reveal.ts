/** Controls, zero-width and direction marks, tags, odd spaces, and the blank Braille cell. */
const invisible = /(?![\n\t ])[\p{Cc}\p{Cf}\p{Cs}\p{Co}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/u
/** It could push the rest of a command off a phone's screen. */
const padding = /[ \t]{60,}|\t{15,}|(?:\n[ \t]{0,59}){8,}(?=\n)/u
/** In a sentence these hide nothing: the parts of an emoji, and the spaces of French and Chinese. */
const ofProse = /\p{Extended_Pictographic}\uFE0F?(?:\u200D\p{Extended_Pictographic}\uFE0F?)*|[\u00A0\u3000](?!\s)/u

const hiding = `(?<character>${invisible.source})|(?<padding>${padding.source})`
const patterns = { exact: new RegExp(hiding, 'gu'), prose: new RegExp(`${ofProse.source}|${hiding}`, 'gu') }

/** A `mark` stands for what could not be seen. */
type Piece = { text: string; mark: boolean }

export function revealedPieces(text: string, reading: keyof typeof patterns = 'exact'): Piece[] {
  const pieces: Piece[] = []
  let end = 0
  for (const { index, 0: found, groups } of text.matchAll(patterns[reading])) {
    if (!groups?.character && !groups?.padding) continue
    const code = `U+${found.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`
    const name = groups.character ? code : `${found.length} blank characters`
    pieces.push({ text: text.slice(end, index), mark: false }, { text: `⟨${name}⟩`, mark: true })
    end = index + found.length
  }
  return [...pieces, { text: text.slice(end), mark: false }].filter((piece) => piece.text)
}

/** The text with each invisible or direction-changing character, and any long padding, named in its place. */
export function reveal(text: string, reading: keyof typeof patterns = 'exact'): string {
  return revealedPieces(text, reading)
    .map((piece) => piece.text)
    .join('')
}
