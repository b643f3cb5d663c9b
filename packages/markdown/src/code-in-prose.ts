// Agents write paths, globs, patterns and commands without backticks. These rules tell their characters from Markdown's
// marks. When in doubt a mark stays: a stray star is ugly, but a lost one changes what a person approves.

const anyOf = (patterns: RegExp[], flags?: string): RegExp =>
  new RegExp(patterns.map(({ source }) => source).join('|'), flags)

/** As far back as any rule looks, which keeps a long paragraph from taking quadratic time. */
const lineBefore = (before: string): string => before.slice(-200).split('\n').at(-1) ?? ''

const command = anyOf([
  // A program and the start of its arguments. "Could not find" is prose.
  /\b(?:echo|printf|[ef]?grep|rg|sed|awk|perl|tr|(?<!(?:not|n['’]t) )find|ls|rm|cp|mv|cat|expr|kill|git \w+) (?:\. )?(?:--?\w|['"\\$]|\*(?!\*))/,
  // The value of any program's option.
  /(?:^|\s)--?[a-z][\w-]*[ =](?:"[^"]*|'[^']*)?[\\*]$/,
  // An escaped space.
  /\w\\ /,
])

/** Whether the character that starts `rest` stands among a command's arguments. */
function isInCommand(before: string, rest: string): boolean {
  return command.test(
    `${lineBefore(before)
      .split(/(?<!\\)[.?!] (?=\p{Lu})|[。？！]/u)
      .at(-1)}${rest.startsWith('**') ? '' : rest[0]}`,
  )
}

const windowsPath = /(?:\b[A-Za-z]:|\\\\[\w.-]+|%\w+%)\\[\w.$~\\-]*/
/** `^\(a*\)$` and `s/\(a\)/\1/`, which hold what looks like emphasis, links and formulas. */
const pattern = /\^[!-_a-~]{1,200}\$|s\/(?=\S{0,200}\\)[!-_a-~]{1,200}\//
const verbatim = new RegExp(`^(?:${windowsPath.source}|${pattern.source})`)

/** Where `verbatimStart` or a formula may find something, apart from the marks at which marked stops anyway. */
export const mayBeVerbatim = /[$^&]|\bs\/|\b[A-Za-z]:\\|%\w+%\\/

/** The start of `rest` that is shown as it is, if any. */
export function verbatimStart(before: string, rest: string): string | undefined {
  // In `s/</&lt;/` the entity is what the command writes.
  if (rest[0] === '&') return isInCommand(before, rest) || /[/|\\]\S*$/.test(before.slice(-40)) ? '&' : undefined
  return verbatim.exec(rest)?.[0]
}

const product = /(?<=[A-Za-z\d)\]])\*(?=[A-Za-z\d(])|(?<=\d)\*(?=[-$.]\d)/
const power = /(?<=[a-z\d)\]])\*\*(?=-?\d)/
const dunder = /(?<!\w)__[A-Za-z][A-Za-z\d]{0,30}(?:_[A-Za-z\d]{1,30}){0,5}__(?!\w)/
/** `src/**`, though not the end of `**src/**`, which is a folder in bold. */
const globstarAfter = /(?<=\/)(?<!(?<![/*])\*\*[^\s*/][^\s*]{0,100})\*\*(?=\*\*|[^*\w]|$)/
/** The start of a glob in any folder, though not that of a path from the root in bold. */
const globstarBefore = /(?<![\w*).\]])\*\*(?=[/.])(?![^\s*]{0,100}[^\s*/]\*\*(?![/*]))/
/** `.*` and `[a-z]*` before more of a pattern. */
const repeats = /(?<=[.)\]])\*\*?(?=[\\|$])/
/** `*cache*` is a glob, and no stressed word, where the word before or after it speaks of matching or of files. */
const globByContext = anyOf([
  /(?<=\b(?:[Gg]lob|[Pp]attern|[Ww]ildcard|[Mm]atch(?:es|ing)?|named|[Ii]gnore|[Ee]xclude|[Dd]elete|[Rr]emove):? )\*(?!(?:all|any|both|every\w*|only|this|these)\*)[\w-]{1,80}\*(?!\*)/,
  /(?<![\w*])\*(?!(?:all|any|both|no|these)\*)[\w-]{1,80}\*(?= (?:files|folders|directories|glob|pattern)\b)/,
])
const neverEmphasis = anyOf([product, power, dunder, globstarAfter, globstarBefore, repeats, globByContext], 'g')

/** Turns into letters the marks that neither open nor close emphasis. marked has done so to code, links and escapes. */
export function maskLiteralMarks(text: string): string {
  const masked = text.replace(neverEmphasis, (marks) => 'a'.repeat(marks.length))
  return maskUnpaired(maskUnpaired(masked, /\*+/g), /_+/g)
}

const startsWord = /(?:^|[\s(\P{ASCII}])[*_~]*$/u
const endsWord = /^[*_~]*[)\]"'.,:;!?]*(?:$|[\s\P{ASCII}-])/u
const endOfWord = /\s|\*+[)\]"'.,:;!?]*(?:$|[\s\P{ASCII}-])/u
/** marked masks a link or a code span as `[aaa]`, and an escape as `++`. */
const startsCode = /^[^\p{L}\p{N}\P{ASCII}"'([~]|^\S*?(?:[/\\|^{+]|\[(?!a*\])|[a-z]{2}\.\w|\.[a-z]{2})/u
const endsCode = /(?:[\\|^{]|\[(?!a*\]))\S*$|[/=]$|(?<!\*)\*\.$|(?:^|[^\p{L}\p{N})\].*_])\.$/u

/** A single star or underscore is a mark only if it plainly opens or closes some words, and has one plain partner. */
function maskUnpaired(text: string, marks: RegExp): string {
  const runs = [...text.matchAll(marks)].flatMap(({ 0: run, index }) => {
    if (run.length % 2 === 0) return []
    const [before, after] = [text.slice(Math.max(0, index - 200), index), text.slice(index + run.length, index + 100)]
    const [lastWord = '', firstWord = ''] = [before.split(/\s/).at(-1), after.replace(/^[*_]+/, '').split(endOfWord)[0]]
    const opens = firstWord && startsWord.test(before.slice(-6)) && !startsCode.test(firstWord)
    const closes = lastWord && endsWord.test(after) && !endsCode.test(lastWord)
    return (opens || closes) && !isInCommand(before, run) ? { index, opens, closes } : []
  })
  const sides: string[] = []
  for (const { opens, closes } of runs) {
    // In Chinese, which has no spaces, the same place can be either.
    sides.push(opens && (!closes || sides.at(-1) !== 'o') ? 'o' : 'c')
  }
  const kept = new Set<number | undefined>()
  for (const { 0: found, index } of sides.join('').matchAll(/o+c+/g)) {
    const [start, end] = [runs[index]?.index, runs[index + found.indexOf('c')]?.index]
    const isOneWord = found.startsWith('oc') && !/\s/.test(text.slice(start, end))
    if (isOneWord || found === 'oc') kept.add(start).add(end)
    const four = runs.slice(index, index + 4).map((run) => run.index)
    const nestsOneWord = found === 'oocc' && /^.\p{L}+$/u.test(text.slice(four[1], four[2]))
    if (nestsOneWord) for (const each of four) kept.add(each)
  }
  return text.replace(marks, (run: string, index: number) => {
    if (run.length % 2 === 0 || kept.has(index)) return run
    // The odd one of `***.ts**` or `**src/***` lies inside the bold.
    return /^\s?$/.test(text[index - 1] ?? '') ? `${run.slice(1)}a` : `a${run.slice(1)}`
  })
}

/** Whether what the standard reads as emphasis is a part of `src/__a.b__`, `x**y + a**b` or `长*宽*高`. */
export function onlyLooksEmphasised(preceding: string, span: string, after: string): boolean {
  if (span.startsWith('_')) return /(?<!\*)\*$|[/\\|{}[\]+?^]$/.test(preceding.slice(-2))
  const before = preceding.slice(-4).replace(/\*+$/, '').slice(-1)
  const around = before + after
  if (!span.startsWith('**')) return /[\w./=+-]/.test(before) || /^[\p{L}\p{N}]{2}$/u.test(around)
  return /^[A-Za-z\d)][A-Za-z\d(]$/.test(around) && !/^\*+[A-Za-z]{2,}\*+$/.test(span)
}

const enclosed =
  /(?<=^|[\s(\P{ASCII}]|\*\*)(?:\\[*_`~[<]){1,2}[\p{L}\p{N}][\p{L}\p{N} ,'/!]{0,80}(?<! )(?:\\[*_`~\]>]){1,2}/u
const endsInProse = /(?=\*{2}|[).,:;!?]?(?:$|[\s\P{ASCII}]))/u
const number = /(?<=^|\s)\d{1,9}\\(?:\*\d|[.)](?!\S))|(?<=^|[\s(*])\\[$#]\d/
const startsLine = /^ {0,3}(?:\\[#*+>-]){1,6}(?= )/
const escapedProse = anyOf([new RegExp(enclosed.source + endsInProse.source, 'u'), number, startsLine], 'gu')

/** A backslash is dropped only where it plainly keeps prose from being formatted: `\*not\*`, `\$5`, `1\.`. */
export function isEscape(before: string, rest: string): boolean {
  const line = lineBefore(before)
  if (isInCommand(before, rest)) return false
  const around = line + rest.slice(0, 200).split('\n')[0]
  return [...around.matchAll(escapedProse)].some(
    ({ 0: found, index }) => index <= line.length && line.length < index + found.length,
  )
}

/** Whether a backslash at the end of a line ends a path, or continues a shell's line. */
export const endsInCode = (before: string): boolean => /(?:[ :]|[\\/|=][^\s]*)$/.test(before.slice(-100))

const ofPatterns = anyOf([
  // A class, a repeat or a further group.
  /\\[bdswBDSW](?![a-zA-Z])|\\[+?./(]|\.[*+]|\[\^|\[\w-\w|[\w\].]\\\{\d|^[*+?^]|(?<![\^_])[*+?](?:$|\\\|)/,
  // Half of a group, which an interval such as `(0, 1]` is not.
  /\([^(),]*$|^[^(,]*\)|^[|\\]+$/,
  // The tests of `find`, or a shell's variable.
  /^ +-[a-z]{2,} |^\{\w+\}|^[A-Z_]{3,}\//,
])
const ofTex = /\\[a-zA-Z]{2}|[\^_]\{|^\\\|\w/
/** A word has begun, and it is no earlier formula, as in `\(a\)-\(b\)`. */
const insideWord = /(?:[A-Za-z\d.]|\S_|[\\|{[^][!-~]*(?<!(?:\\\)|\$)[-/,]))$/
const goesOn = /^(?:[+\\|$[{]|[*?.][!-)+-~]|\*(?!\*))/

/** Whether what stands between a formula's delimiters is rather a part of `\(a\|b\)`, `\[[0-9]+\]` or `/tmp/a.$$ /tmp/b.$$`. */
export function onlyLooksLikeMath(before: string, { raw, tex }: { raw: string; tex: string }, after: string): boolean {
  if (ofPatterns.test(tex.replaceAll('\\\\', '')) || insideWord.test(before.slice(-60))) return true
  if (/^\$[^$]/.test(raw)) return /^[/'"]/.test(tex)
  if (isInCommand(before, raw)) return true
  const isJoined = /[\]'"/=)+]/.test(before.slice(-1)) || goesOn.test(after)
  return !ofTex.test(tex) && (isJoined || (raw[0] !== '$' && tex.includes('\\|')))
}

/** Whether `[a](b)`, whose target is not on the web, is rather a pattern such as `[0-9](\.[0-9]+)`, or a call. */
export function onlyLooksLinked(label: string, target: string): boolean {
  if (target.startsWith('data:')) return false
  return !/[./]\w/.test(target) || /[|*+?^]|\\\W/.test(target) || /^\^|^(?:\w-\w)+\W?$/.test(label)
}
