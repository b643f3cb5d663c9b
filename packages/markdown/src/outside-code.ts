const fenced =
  /^[ \t>]*(?<fence>`{3,}(?!`)(?=[^`\n]*\n)|~{3,}(?!~)).*\n[\s\S]*?(?:^[ \t>]*\k<fence>[`~]*[ \t]*$|(?![\s\S]))/
const span = /(?<!`)(?<ticks>`{1,3})(?!`).{1,500}?(?<!`)\k<ticks>(?!`)/
const code = `${fenced.source}|${span.source}`

/**
 * The matches of `pattern` that are not in a fenced block or a code span. It takes one pass, where the lexer can take
 * many, so it is safe on a whole message. The pattern's groups must be named.
 */
export function* matchOutsideCode(text: string, pattern: RegExp): Generator<RegExpExecArray, undefined> {
  for (const match of text.matchAll(new RegExp(`${code}|(?<found>${pattern.source})`, 'gm'))) {
    if (match.groups?.found !== undefined) yield match
  }
}
