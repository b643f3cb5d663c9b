// Stars, underscores and backslashes that belong to a sum, a name, a path or a pattern. When in doubt they stay: a
// stray star is ugly, but a lost one changes what a person approves.

const product = /(?<=[A-Za-z\d)\]])\*(?=[A-Za-z\d(])|(?<=\d)\*(?=[-$.]\d)/
const power = /(?<=[a-z\d)\]])\*\*(?=-?\d)/
const wildcard = /(?<=\()\*(?=\))|(?<=\[)\*(?=\])|(?<=")\*(?=")|(?<=')\*(?=')/
const dunder = /(?<!\w)__[A-Za-z][A-Za-z\d]{0,30}(?:_[A-Za-z\d]{1,30}){0,5}__(?!\w)/
const neverEmphasis = new RegExp([product, power, wildcard, dunder].map(({ source }) => source).join('|'), 'g')

/** Turns into letters the marks that neither open nor close emphasis, as in `5*1024`, `COUNT(*)` and `__init__`. */
export function maskLiteralMarks(text: string): string {
  return text.replace(neverEmphasis, (marks) => 'a'.repeat(marks.length))
}

/** Whether what the standard reads as emphasis is a part of `src/*.d/*`, `.*a.*`, `x**y + a**b` or `长*宽*高`. */
export function onlyLooksEmphasised(preceding: string, span: string, after: string): boolean {
  if (span.startsWith('_')) return /(?<!\*)\*$|\/$/.test(preceding.slice(-2))
  const before = preceding.slice(-4).replace(/\*+$/, '').slice(-1)
  if (span.startsWith('**'))
    return /^[A-Za-z\d)][A-Za-z\d(]$/.test(before + after) && !/^\*+[A-Za-z]{2,}\*+$/.test(span)
  return /^\*(?:\.(?!\.)|[/,)])/.test(span) || /[\w./=+-]/.test(before) || /^[\p{L}\p{N}]{2}$/u.test(before + after)
}

/** A backslash before a letter is never a Markdown escape. Nor is the one in `\.env` or `a\|b` meant as one. */
const pathOrPattern = /\\[./|?+]?[\p{L}\p{N}]|\\\.[(*[]|[\])+*]\\\.|^\\;$|^\\\\[\w.]/u

/** Whether the backslash at the start of `rest` is part of a path or a pattern, and not an escape. */
export function isLiteralBackslash(before: string, rest: string): boolean {
  const word = `${before.slice(-100).split(/\s/).at(-1)}${/^\S{0,100}/.exec(rest)?.[0]}`
  return pathOrPattern.test(word)
}
