import { isCode, isCommonWord, isName, isPlaceholder, looksRandom, matchAt, type Span } from './values.ts'

const labelWord =
  'pass(?:w(?:or)?d|phrase|code)?|pwd|\\b(?:pw|psk)\\b|secret|token|key|credentials?|auth|密码|密碼|口令|密钥|秘钥|令牌'
const gaps = [
  /:\s?(?:str|string|String|&str) = /,
  /[ \t]{0,20}(?:：(?:\*\*)?|:=|=>|:(?!:)(?:\*\*(?=\s))?|=(?![=~]))[ \t]{0,20}/,
  // A variable in a Kubernetes manifest.
  /\r?\n[+-]? {1,40}value: /,
  // A pair of arguments, and a pair of attributes.
  /(?<=["'])(?:, ?| value=)(?=["'])/,
  // A setter, and the next cell of a table.
  /\((?=["'])| {1,20}\| {1,20}/,
  /(?:[是为]|[改设]置?[成为]了?)[:：]? ?| (?:(?:for|of) [\w .@-]{1,40}? )?is | to |>| /,
]
const gap = gaps.map(({ source }) => source).join('|')
const label = new RegExp(String.raw`(?:${labelWord})[\w-]{0,30}(?![\w-])(\\?["'\x60]?\]?\*{0,2}(?:${gap}))`, 'gi')
const quotedValue = /[brf]?(\\?["'`])((?:(?!\1)(?:\\.|[^\r\n\\])){0,4000})(?:\1|(?=[\r\n]|$))/dy
const bareValue = /(?:[^\s"'`&;,<\\，。；、）]|[&;,](?=[^\s"'`&;,=:]{1,40}(?:\s|$))){1,200}/y
const restOfValue = /[^\s"'`&;,<\\]*/y

/** A password can be any word, a token is never one, and what is only `maybe` a key must look random. */
type Kind = 'password' | 'token' | 'maybe'

/** `before` is the text in front of the name, `gap` what parts it from the value, and `after` what follows that. */
type Label = { name: string; before: string; gap: string }
type Value = { value: string; quoted: boolean; after: string }

/** Finds the values of labels, variables, flags and headers whose name says that they are keys. */
export function* findLabelled(text: string): Generator<Span> {
  let position = 0
  for (const { 0: found, 1: gap = '', index } of text.matchAll(label)) {
    if (index < position) continue
    const at = index + found.length
    let from = index
    while (from > index - 60 && /[\w-]/.test(text.charAt(from - 1))) from--
    const named = { name: text.slice(from, at - gap.length), before: text.slice(Math.max(0, from - 30), from), gap }
    const kind = assigns(named) && kindOf(named)
    if (!kind) continue

    const quoted = matchAt(quotedValue, text, at)
    const value =
      quoted?.[2] ?? matchAt(bareValue, text, at)?.[0].replace(/(?<=[^.])(?:[)\]}:]{1,3}\.?|\.)$|(?<=\w)\*\*$/, '')
    // Otherwise a long run of labels would be read again from each of them.
    if (value && value.length >= 190) position = at + value.length - 60
    if (!value || isPlaceholder(value.slice(0, 200))) continue
    const start = quoted?.indices?.[2]?.[0] ?? at
    const end = start + value.length
    if (!isKey(kind, named, { value: value.slice(0, 200), quoted: !!quoted, after: text.slice(end, end + 2) })) continue
    position = quoted || value.length < 190 ? end : end + (matchAt(restOfValue, text, end)?.[0].length ?? 0)
    yield { start, end: position }
  }
}

/** Whether the gap gives the name a value. A mere space does so only for a flag or a password, and in a few commands. */
function assigns({ name, before, gap }: Label): boolean {
  if (gap === ' ') return /^-|(?:password|requirepass|密码)$/i.test(name) || /\b(?:set|setx|ENV) $/.test(before)
  if (gap === '>') return before.endsWith('<')
  if (gap === ' to ') return /password$/i.test(name)
  if (gap === '(') return /^set/i.test(name)
  if (gap.includes('|')) return /(?:^|\n)[+-]?\|[\w *`]*$/.test(before)
  // After an account's number it is a part of an ARN, and `${NAME:-default}` has a pattern of its own.
  return /[:=：,是为成]| is /.test(gap) && !/\$\{$|\d{12}:$/.test(before)
}

const kinds: [RegExp, Kind | undefined][] = [
  [/\b(?:no|ask|has|is|use|with|show|public|publishable|page|next|continuation|sync)\b/, undefined],
  [
    /(?:passw(?:or)?d|passphrase|passcode|pwd|\bpw|\bpsk|\w pass|(?:store|key|require)pass|密码|密碼|口令)$/,
    'password',
  ],
  [/(?:secret|token|密钥|秘钥|令牌)$/, 'token'],
  [/(?:api|access|secret|private|signing|encryption|master|license|auth|account|app|admin) ?key$/, 'token'],
  [/\b(?:ids?|hash|sha\d*|digest|name|file|path|url|fingerprint)\b/, undefined],
  [/\b(?:cache|idempotency|primary|foreign|sort|partition|object|host|gpg|recv)\b/, undefined],
  [/\b(?:key|pass|password|secret|token|credentials?|auth)\b/, 'maybe'],
]

function kindOf({ name, before }: Label): Kind | undefined {
  if (/^-?(?:OLD)?PWD$/.test(name)) return undefined
  const words = `${/\b(?:api|access|secret|private|license) $/i.exec(before)?.[0] ?? ''}${name}`
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .replace(/[-_ ]+/g, ' ')
    .replace(/ ?\d+$| (?:prod|production|staging|dev|test|live|base|value)$/, '')
    .trim()
  return kinds.find(([pattern]) => pattern.test(words))?.[1]
}

function isKey(kind: Kind, named: Label, given: Value): boolean {
  const { value, quoted } = given
  if (isCommonWord(value) || (!quoted && value.startsWith('-'))) return false
  if (kind === 'maybe') {
    // A bare `key` with a UUID or a hash is an id, except in an address.
    if (/^[\da-f-]+$/.test(value) && /^key$/i.test(named.name)) return value.length >= 32 && /[?&]$/.test(named.before)
    return /^[\w+/=.:-]{16,}$/.test(value) && /[a-z\d]{12}/i.test(value) && /\d/.test(value) && looksRandom(value)
  }
  const namesVariable = /^[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$/.test(value) && isName(value.replace(/\d$/, ''))
  if (namesVariable) return false
  // As in `password=password`, `"password": "Your password"` and `token: accessToken`.
  const namesKey =
    value === named.name ||
    (/passw(?:or)?d|token|secret|key/i.test(value) && (/^[a-z]+$/.test(value) || isName(value.replace(/ |\d$/g, ''))))
  return isGivenOutright(kind, named, given, namesKey) ?? (!namesKey && readsAsKey(kind, named, given))
}

/** A shell, a flag, a header and a query give the value itself, whatever it looks like. Undefined for any other place. */
function isGivenOutright(
  kind: Kind,
  { name, before, gap }: Label,
  given: Value,
  namesKey: boolean,
): boolean | undefined {
  const { value, quoted, after } = given
  if (gap === '=' && /^[,)]/.test(after)) return undefined
  if (gap === '=' && /^-?[A-Z][A-Z\d_]*$/.test(name))
    return quoted || !/[([]$|^(?:os|process|import|env|settings|config|self|this)\./.test(value)
  const isFlag = name.startsWith('--') ? /^[= ]$/.test(gap) : name.startsWith('-') && gap === ' ' && kind === 'password'
  if (!isFlag && !(gap === '=' && /[?&;]$/.test(before)) && !(gap === ': ' && /^x-/i.test(name))) return undefined
  // A usage line writes `--token NAME`.
  return !namesKey && !/^[A-Z]+$|^id=/.test(value) && (quoted || !isCode(value))
}

/** In source code, settings and prose, the value's own shape must decide. */
function readsAsKey(kind: Kind, { name, gap }: Label, { value, quoted, after }: Value): boolean {
  const isNumber = /^[\^~>=]*\d+[._]\d+[\d._]*(?:-[\w.]+)?$/.test(value)
  if (isNumber || /[^ -~]/.test(value) || (!quoted && isCode(value))) return false
  const words = value.split(' ')
  if (words.length > 1) return kind === 'password' && /^[a-z]+(?: [a-z]+){3,}$/.test(value) && !words.some(isCommonWord)
  // Here the label may be only a word in a sentence or a list.
  if (/^ $|[,|(]| (?:to|for|of) /.test(gap) && (isCode(value) || !/^(?=.*\d)(?=.*[a-z]).{6}/.test(value))) return false
  if (kind === 'token') return value.length >= 6 && !isName(value) && (/\d/.test(value) || looksRandom(value))
  if (!isName(value)) return value.length >= 4
  // One word with a capital is a translation of the label.
  if (quoted) return value.length >= 4 && !/^[A-Z][a-z]+:?$/.test(value)
  if (value.length < 6 || !/[:：]|^=$/.test(gap)) return false
  const endsLine = /^(?:[\r\n]|$)/.test(after)
  if (/^(?:Password|密码)$/.test(name) && !after.startsWith(',')) return endsLine || /[a-z][A-Z]/.test(value)
  // Alone at the end of its line, as in YAML or a .properties file, a plain word is the password.
  return endsLine && /^[a-z-]+$/.test(value)
}
