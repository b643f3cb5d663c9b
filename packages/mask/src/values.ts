/** Where a key stands, on one line. One that `continues` is a further line of the key before it. */
export type Span = { start: number; end: number; continues?: boolean }

export function matchAt(pattern: RegExp, text: string, position: number): RegExpExecArray | null {
  pattern.lastIndex = position
  return pattern.exec(text)
}

/** Whether a word was made by a random generator: its letters and digits do not fall into words and numbers. */
export function looksRandom(word: string): boolean {
  const sample = word.slice(0, 200)
  const pieces = sample.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? []
  const inWords = pieces.filter((piece) => /^\d{4,}$|^(?=.*[aeiouy])(?!.*[^aeiouy]{5})[a-z]{3,}$/i.test(piece))
  const [all, worded] = [pieces.join('').length, inWords.join('').length]
  return all >= 12 && (worded < all * 0.55 || (pieces.length >= all / 3 && worded < all * 0.7))
}

const standsForAnother = [
  /^\\?\$(?:[{(]|[A-Z_][A-Z\d_]*(?![a-z\d])|[a-z_][A-Za-z_:]*(?!\w)|\d$)|\$\{|\{\{|#\{|^%\w*%?$|^%[({]|^\{[\w.]*\}|^<|^`/,
  /^(?:\.{0,2}|~)\/[\w.-]*(?:\/[\w.-]*)*$(?<!\/\w{16,})|^[a-z][a-z\d+]*:\/\/|^@[\w./-]+$/,
  /^[\W_]*$|^x{3,}$|[x*.]{4}|\.{3}$|[•…]|^\[\w+\]$/i,
  /^(?:your|my|some|the|insert|replace|enter)[-_ ].*(?:key|token|secret|password|here|me)$|^(?:change|replace)[-_]?me$/i,
  /^(?:true|false|yes|no|on|off|null|nil|none|undefined|empty|todo|redacted|placeholder|example|[01])$/i,
]

/** Whether a value is only a variable, a path, a switch or a blank to fill in. */
export const isPlaceholder = (value: string): boolean => standsForAnother.some((pattern) => pattern.test(value))

const commonWords = new Set(
  `a an and are as at be but by can flag for from if in instead is it must not now of only option or so than that the
  then to was when which will with without argument parameter value string str text number int bool boolean any unknown
  object bytes char required optional missing invalid incorrect wrong expired unset unchanged changed updated hidden
  hashed set reset ok same correct valid write read include omit inherit never`.split(/\s+/),
)

/** Whether a word is one that follows a label in prose or in a type. */
export const isCommonWord = (value: string): boolean => commonWords.has(value.toLowerCase().replace(/[.,:?]$/, ''))

/** Whether a value without quotes is an expression, or the name of a variable or a type. */
export const isCode = (value: string): boolean =>
  /^[\w$.?!:>&*@-]*(?:[([]|<[A-Za-z])|^[([{]|^[!&*@$]{0,2}[A-Za-z_$][\w$]*(?:(?:[?!]?\.|::|->)[A-Za-z_$#][\w$]*)+[!?]?$/.test(
    value,
  ) && !/^[\w-]{16,}\./.test(looksRandom(value) ? value : '')

/** Whether a value is words joined as in a name, with no more digits than `base64Url` or `token2` has. */
export const isName = (value: string): boolean =>
  /^[!&*@$:]?[A-Za-z_$.:/-]*[?!]?$/.test(value.replace(/(?:base|sha|utf|u?int|oauth|argon|md|[vs])\d{1,3}/gi, '')) &&
  !(value.length >= 16 && /[a-z]/.test(value) && looksRandom(value))
