import { matchOutsideCode } from './outside-code.ts'

/** ECMA-48: colour and cursor sequences, titles and links up to their terminator, and the choice of a character set. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: these sequences are made of control characters
const terminalEscape = /\u001b(?:\[[0-?]*[ -/]?[@-~]|\][^\u0007\u001b\n]*(?:\u0007|\u001b\\)|[()][0-2AB]|[78=>McDE])/g

export function withoutTerminalEscapes(text: string): string {
  return text.replace(terminalEscape, '')
}

const codeSpan = /(?<!`)`[^`]{1,500}`(?!`)/
/** A path ends where a paragraph break or a list item plainly begins. */
const windowsPath = /(?:\b[A-Za-z]:|(?<![\w.])\.\.?(?=\\[^n]))(?:\\(?!n(?:\\n|[-*#]+ |\d+\. ))[\w.$~-]+)+/
const formula = /\$[^\s$][^$]{0,200}\$|\\\(.{1,200}?\\\)/
/** A JSON encoder would have escaped these quotes, so `printf "a\nB"` is as it was written. */
const argument = /(?<=[ =$])(?:"(?:[^"\\]|\\.){1,200}"|'[^']{1,200}'(?!\w))|\bs\/[^ /]{0,100}\/[^ /]{0,100}\//g
/** Nor would it have left the backslashes of a pattern single. */
const pattern = /(?<!\S)(?=\S{0,200}(?:(?<!\\)\\[dws{[|+*.$]|[|*+?]\S{0,100}\)[*+?$]|\|\S{0,100}\)))\S{1,400}/g
const verbatimOrEscape = new RegExp(
  `${codeSpan.source}|${windowsPath.source}|${formula.source}|(\\\\r\\\\n|\\\\[nt"\\\\])`,
  'g',
)
const escapes: Record<string, string> = { '\\r\\n': '\n', '\\n': '\n', '\\t': '\t', '\\"': '"', '\\\\': '\\' }

/** Removes a terminal's escapes from a message, and decodes one that was JSON-encoded twice. */
export function repair(message: string): string {
  return withLineBreaks(withoutTerminalEscapes(withoutUnicodeEscapes(message)))
}

const unicodeEscapes = /\b[A-Za-z]:\\(?!u[\da-fA-F]{4}|n)[\w.\\-]+|\\\\|(?<run>(?:\\u[\da-fA-F]{4}){1,1000})/

/**
 * Reads `\u8981\u5408` as 要合. It does so only if the text is all ASCII and the escapes spell words, as after a JSON
 * encoder. That leaves alone a question about `\u00a0` or `[\u4e00-\u9fa5]`.
 */
export function withoutUnicodeEscapes(text: string): string {
  if (!text.includes('\\u') || /[^\p{ASCII}]/u.test(text)) return text
  let decoded = ''
  let end = 0
  let spellsWords = false
  for (const { groups, index } of matchOutsideCode(text, unicodeEscapes)) {
    if (!groups?.run) continue
    const characters: string = JSON.parse(`"${groups.run}"`)
    // Decoded, these would reorder what a person reads.
    if (/\p{Bidi_Control}/u.test(characters)) continue
    decoded += text.slice(end, index) + characters
    end = index + groups.run.length
    const inContext = `${text[index - 1] ?? ''}${characters}${text[end] ?? ''}`
    spellsWords ||= /[\p{L}’]/u.test(characters)
      ? /[\p{L}’]{2}|^\p{L}$/u.test(inContext)
      : /\p{EPres}/u.test(characters)
  }
  return spellsWords ? (decoded + text.slice(end)).toWellFormed() : text
}

function withLineBreaks(text: string): string {
  if (!text.includes('\\n') || text.trimEnd().includes('\n')) return text
  return readsAsLines(decode(text.replace(argument, '""').replace(pattern, '""')).trimEnd()) ? decode(text) : text
}

function decode(text: string): string {
  return text.replace(verbatimOrEscape, (match, sequence?: string) => {
    if (sequence) return escapes[sequence] ?? match
    // Two prices on different lines look like one formula. No TeX command is a bare `\n`.
    return match.startsWith('$') ? match.replace(/\\n(?![a-z])/g, '\n') : match
  })
}

/** Whether the decoded breaks start real lines. In "Split on \n or \r\n?" and "src\new\names.txt" they do not. */
function readsAsLines(text: string): boolean {
  return /[^\s"'(] {0,2}\n(?:\n+[^\s"')]| {0,8}(?:[-*+>|] |#{1,6} |\d+[.)] |```)|[\p{Lu}\p{Lo}]|\*\*)/u.test(text)
}
