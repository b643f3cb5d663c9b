import { isCode, isCommonWord, isName, isPlaceholder, looksRandom } from './values.ts'

/** Where a key stands, on one line. One that `continues` is a further line of the key before it. */
export type Span = { start: number; end: number; continues?: boolean }

/**
 * Finds keys by what stands around them: a label, a command, an address or a prefix. A pattern looks only a bounded
 * way ahead unless it consumes what it reads, which keeps the time linear.
 */
export function findByRules(text: string): Span[] {
  return [...findLabelled(text), ...findByPatterns(text), ...findCookies(text), ...findPrivateKeys(text)]
}

const label =
  /(?:pass(?:w(?:or)?d|phrase|code)?|pwd|secret|token|key|credentials?|auth|密码|密碼|口令|密钥|秘钥|令牌)[\w-]{0,30}(?![\w-])(?<gap>\\?["'`]?\]?\*{0,2}(?::\s?(?:str|string|String|&str) = |[ \t]{0,20}(?:：|:=|=>|:(?!:)|=(?![=~]))(?:\*\*(?=\s)|(?<=：)\*\*)?[ \t]{0,20}|(?<![\w])[是为] ?| is |>| ))/gi
const quotedValue = /[brf]?(\\?["'`])((?:(?!\1)(?:\\.|[^\r\n\\])){0,4000})(?:\1|(?=[\r\n]|$))/dy
const bareValue = /(?:[^\s"'`&;,<\\，。；、）]|[&;,](?=[^\s"'`&;,=:]{1,40}(?:\s|$))){1,200}/y
const restOfValue = /[^\s"'`&;,<\\]*/y

function* findLabelled(text: string): Generator<Span> {
  let position = 0
  for (const match of text.matchAll(label)) {
    if (match.index < position) continue
    const gap = match.groups?.gap ?? ''
    const at = match.index + match[0].length
    let nameStart = match.index
    while (nameStart > Math.max(0, match.index - 60) && /[\w-]/.test(text.charAt(nameStart - 1))) nameStart--
    const name = text.slice(nameStart, at - gap.length)
    const before = text.slice(Math.max(0, nameStart - 30), nameStart)
    if (
      /^\W* $/.test(gap) &&
      !/[:=：]/.test(gap) &&
      !(gap === ' ' && (/^-/.test(name) || /(?:\b(?:set|ENV|identified by) |login \S+ )$/.test(before)))
    )
      continue
    if (gap.endsWith('>') && !gap.endsWith('=>') && !before.endsWith('<')) continue
    const kind = kindOf(name, before)
    if (!kind) continue

    const quoted = matchAt(quotedValue, text, at)
    const value = quoted?.[2] ?? matchAt(bareValue, text, at)?.[0].replace(/(?<=.)[.)\]}:]{1,3}$|(?<=\w)\*\*$/, '')
    if (!value || isPlaceholder(value)) continue
    const start = quoted?.indices?.[2]?.[0] ?? at
    const end = start + value.length
    if (!isKey({ kind, name, before, gap, value, quoted: !!quoted, after: text.slice(end, end + 2) })) continue
    position = quoted || value.length < 190 ? end : end + (matchAt(restOfValue, text, end)?.[0].length ?? 0)
    yield { start, end: position }
  }
}

/** A password can be any word, a token is never one, and what is only `maybe` a key must look random. */
type Kind = 'password' | 'token' | 'maybe'

function kindOf(name: string, before: string): Kind | undefined {
  const spelt = `${/\b(?:api|access|secret|private|license) $/i.exec(before)?.[0] ?? ''}${name}`
  const words = spelt
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .replace(/[-_ ]+/g, ' ')
    .replace(/ ?\d+$| (?:prod|production|staging|dev|test|live|base|value)$/, '')
    .trim()
  if (/^(?:old)?pwd$/.test(words) && name === name.toUpperCase()) return undefined
  if (/\b(?:no|ask|has|is|use|with|show|public|publishable|page|next|continuation|sync)\b/.test(words)) return undefined
  if (
    /(?:passw(?:or)?d|passphrase|passcode|pwd|(?:db|mysql|smtp|mail|redis|admin|root|user|ssh|store|key|require) ?pass|密码|密碼|口令)$/.test(
      words,
    ) ||
    /_PASS$/.test(name)
  )
    return 'password'
  if (
    /(?:secret|token|(?:api|access|secret|private|signing|encryption|master|license|auth|account|app|admin) ?key|密钥|秘钥|令牌)$/.test(
      words,
    )
  )
    return 'token'
  if (
    /\b(?:id|ids|hash|sha\d*|digest|name|file|path|url|cache|idempotency|primary|foreign|sort|partition|object|host|gpg|fingerprint)\b/.test(
      words,
    )
  )
    return undefined
  return /\b(?:key|pass|password|secret|token|credentials?|auth)\b/.test(words) ? 'maybe' : undefined
}

type Labelled = { kind: Kind; name: string; before: string; gap: string; value: string; quoted: boolean; after: string }

function isKey({ kind, name, before, gap, value, quoted, after }: Labelled): boolean {
  if (isCommonWord(value) || (!quoted && (isCode(value) || value.startsWith('-')))) return false
  if (kind === 'maybe') {
    const isId = /^key$/i.test(name) && /^[\da-f-]+$/.test(value) && !/[?&]$/.test(before)
    return /^[\w+/=.:-]{16,}$/.test(value) && /\d/.test(value) && looksRandom(value) && !isId
  }
  const isVariable = /^[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$/.test(value) && isName(value.replace(/\d$/, ''))
  const namesItself = /pass(?:word|wd)|token|secret|key/i.test(value) && isName(value.replace(/ |\d$/g, ''))
  if (isVariable) return false

  // A shell, a flag, a header and a query give the value itself, whatever it looks like.
  const isLiteral =
    (gap === '=' && (/^[A-Z][A-Z\d_]*$/.test(name) || /[?&;]$/.test(before)) && !/^[,)]/.test(after)) ||
    (/^-/.test(name) && (gap === '=' || (gap === ' ' && (kind === 'password' || name.startsWith('--'))))) ||
    (/^x-/i.test(name) && gap === ': ')
  if (isLiteral) return !/^(?:[A-Z]+|[a-z]+)$/.test(value) || !namesItself || (gap === '=' && value === 'secret')
  if (
    namesItself ||
    /[^ -~]/.test(value) ||
    (/^[\^~>=]*\d+\.\d+|^\d{1,5}$/.test(value) && !(kind === 'password' && /^\d{4,}$/.test(value)))
  )
    return false
  if (value.includes(' '))
    return kind === 'password' && /^[a-z]+(?: [a-z]+){3,}$/.test(value) && !value.split(' ').some(isCommonWord)
  if (kind === 'token') return value.length >= 6 && !isName(value) && (/\d/.test(value) || looksRandom(value))
  if (!isName(value)) return value.length >= 4
  if (quoted) return value.length >= 4 && !/^[A-Z][a-z]+:?$/.test(value)
  // Alone at the end of its line, as in YAML or a .properties file, a plain word is the password.
  return /^(?:[:：=]|:\*\*) ?$/.test(gap) && /^[a-z-]{6,}$/.test(value) && /^(?:[\r\n]|$)/.test(after)
}

/** More of the same command, which may go on after a backslash. */
const within = String.raw`(?:[^\n|;&]|(?<=\\\r?)\n[+-]?){0,200}?`
const argument = String.raw`(?:"(?<key>[^"\r\n]+)|'(?<key2>[^'\r\n]+)|(?<key3>[^\s"'\x60;&|<>\\-][^\s"'\x60;&|]*))`
const shortArgument = argument.replaceAll(']+)', ']{1,500})').replace(']*)', ']{0,500})')
const readsKey = String.raw`(?:--[a-z-]{0,20}(?:password|token|passphrase|secret)-(?:stdin|fd)|--with-(?:token|api-key)|\bsudo(?: -\w+){0,3} -\w?S|\bchpasswd|\bpasswd\b|\bsecrets? (?:set|put|create|versions add)|\bvercel env add|\bkinit)`
const command = (before: string): RegExp => new RegExp(before + argument, 'dg')

/** Each hides its group named `key`, or the whole match if it has none. */
const patterns = [
  command(String.raw`\b(?:mysql\w{0,8}|mariadb[\w-]{0,8}|7z[az]?|unrar|rar)(?= )${within} -p`),
  command(
    String.raw`\b(?:mongo(?:sh|dump|restore|export|import)?|(?:docker|podman|buildah|skopeo|oras|oc|cf|registry|az) login|az (?:acr|sql|postgres|mysql)|twine upload|security (?:unlock|create)-keychain)(?= )${within} -p[ =]`,
  ),
  command(String.raw`\bsshpass -p ?`),
  command(String.raw`\b(?:redis|valkey|keydb)-cli(?= )${within} (?:-a|--pass|AUTH|auth) `),
  command(String.raw`\b(?:sqlcmd|bcp|mosquitto_[ps]ub|ipmitool|zip|unzip)(?= )${within} -P ?`),
  command(
    String.raw`\b(?:ldap(?:search|add|modify|delete|whoami|passwd)|security add-\w{1,10}-password)(?= )${within} -w `,
  ),
  command(String.raw`\bgh secret set(?= )${within} (?:--body|-b)[ =]`),
  command(String.raw`\bsecret(?:s|smanager)? (?:set|create|put|update)${within} --(?:value|secret-string)[ =]`),
  command(String.raw`\bssm put-parameter(?= )${within} --value[ =]`),
  command(String.raw`\bcreate secret(?= )${within} --from-literal[ =][\w.-]{1,60}=`),
  command(
    String.raw`\b(?:vault login|ngrok (?:config add-)?authtoken|cargo login|htpasswd -\w{0,4}b\w{0,4} \S{1,200} \S{1,100}|rabbitmqctl (?:add_user|change_password) \S{1,100}) (?=\S{0,200}\d)`,
  ),
  command(
    String.raw`\bconfig(?:ure)? set (?:--?[\w-]{1,20} ){0,2}\S{0,100}(?:secret_access_key|[tT]oken|password|requirepass) `,
  ),
  command(' -pass(?:in|out)? pass:'),
  command(String.raw`\bopenssl(?= )${within} -k `),
  command(String.raw`\bssh-keygen(?= )${within} -[NP] `),
  command(`${readsKey}${within}<<< ?`),
  new RegExp(
    String.raw`\b(?:echo(?: -[ne]{1,2})?|printf(?: ["']?%s(?:\\n)?["']?)?) ${shortArgument}["']? ?\|${within}${readsKey}`,
    'dg',
  ),
  /\b(?:curl|wget|https?|xh)(?= )[^\n|;]{0,400}? (?:-u|-a|--(?:proxy-)?user|--auth)[ =]?["']?[^\s:"']{0,100}:(?<key>[^\s"'`]+)/dg,
  /\b(?:identified(?: with \w{1,40})? by|(?:user|role) \S{1,60}(?: \w{1,12}){0,4} password) '(?<key>[^'\r\n]+)/dgi,
  /\bauthorization\\?["']?\]?(?::|,| ?=) ?\\?["'`]?(?:basic|bearer|token|bot|apikey|key) (?<key>[\w.~+/=:|-]{6,})(?<!authentication|credentials|header|scheme|token)/dgi,
  /\b(?:Bearer |[Aa]uthorization["']?: ["']?)(?=[\w.~+/=-]{0,100}\d)(?<key>[\w.~+/=-]{8,})/dg,
  /:\/\/[^\s/:@"'`]{0,100}:(?<key>[^\s/"'`]{1,200})(?<!:(?:password|pass|pwd))@(?=[\w[$])/dg,
  /:\/\/(?=[\w-]{0,100}\d)(?<key>[\w-]{24,200})(?::x-oauth-basic)?@/dg,
  /\b(?:hooks\.slack\.com\/(?:services|workflows|triggers)|discord(?:app)?\.com\/api\/(?:v\d+\/)?webhooks|webhook\.office\.com\/webhookb2|hooks\.zapier\.com\/hooks\/catch|open\.(?:feishu\.cn|larksuite\.com)\/open-apis\/bot\/v2\/hook|api\.day\.app|hc-ping\.com)\/(?<key>[\w@/-]{16,})/dg,
  /[?&](?:sig|signature|X-Amz-Signature|X-Goog-Signature)=(?<key>[\w%+/=-]{16,})/dgi,
  // Formats that the rule set lacks, Beckon's own among them, and keys that were cut short, which it does not match.
  /(?<![\w-])(?:sk-|[sr]k_(?:live|test)_|whsec_|gh[oprsu]_|github_pat_|gl(?:pat|rt|dt|ptt)-|xox[a-z]-|xapp-|npm_|pypi-|hf_|gsk_|xai-|pplx-|r8_|do[opr]_v1_|sbp_|dckr_pat_|tskey-|GOCSPX-|ya29\.|AGE-SECRET-KEY-|bk_)(?=[\w-]{0,100}?(?:\d[A-Za-z\d]{7}|[A-Za-z\d]{7}\d|[A-Za-z]{24}))[\w-]{16,}/dg,
  /\b(?:(?:AKIA|ASIA)[A-Z\d]{16}\b(?<!EXAMPLE)|AIza[\w-]{35})/dg,
  /(?<!\d)\d{8,10}:AA[\w-]{33}/dg,
  /(?<![\w-])eyJ[\w-]{10,2000}\.eyJ[\w-]{10,}(?:\.[\w-]*)?/dg,
]

function* findByPatterns(text: string): Generator<Span> {
  for (const pattern of patterns) {
    for (const { indices } of text.matchAll(pattern)) {
      const [start, end] = Object.values(indices?.groups ?? {}).find(Boolean) ?? indices?.[0] ?? [0, 0]
      const value = text.slice(start, Math.min(end, start + 200))
      if (!isPlaceholder(value) && !isCommonWord(value)) yield { start, end }
    }
  }
}

/** Any cookie may be a sign-in, so all of a request's are hidden. Those that a reply sets keep their attributes. */
function* findCookies(text: string): Generator<Span> {
  const header = /(?:\b(set-)?cookie["']?: ?|--cookie[ =]|\bcurl [^\n|;]{0,200}?-b )["']?([\w.-]{1,100}=[^"'`\r\n]*)/dgi
  for (const match of text.matchAll(header)) {
    const offset = match.indices?.[2]?.[0] ?? 0
    for (const { 0: pair, 1: value = '', index } of (match[2] ?? '').matchAll(/(?:^|; ?)[\w.-]{1,100}=([^\s;\\]*)/gy)) {
      const end = offset + index + pair.length
      if (!isPlaceholder(value.slice(0, 200))) yield { start: end - value.length, end }
      if (match[1]) break
    }
  }
}

const keyMarker = /-----(BEGIN|END) [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)?-----/g
/** A line of a key, after whatever a diff, a string or a comment puts before it. */
const keyLine =
  /(?:[\s"'`,;>#*+-]|\\{1,2}[nr]|\\(?![nr\\])|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,100}(?=[\n\\])){0,200}([A-Za-z\d/=][A-Za-z\d+/=]*)(?![A-Za-z\d+/=]|-[A-Z]|: )/y

function* findPrivateKeys(text: string): Generator<Span> {
  let position = 0
  for (const { 0: marker, 1: side, index } of text.matchAll(keyMarker)) {
    const lines = side === 'BEGIN' ? linesAfter(text, index + marker.length) : linesBefore(text, position, index)
    for (const [number, line] of lines.entries()) yield { ...line, continues: number > 0 }
    position = Math.max(index + marker.length, lines.at(-1)?.end ?? 0)
  }
}

function linesAfter(text: string, from: number): Span[] {
  const lines: Span[] = []
  let [position, wasFull] = [from, false]
  for (let match = matchAt(keyLine, text, position); match; match = matchAt(keyLine, text, position)) {
    const { 0: whole, 1: line = '' } = match
    position += whole.length
    const isLast = wasFull && /^(?:["'\r\n\\]| ?-----|$)/.test(text.slice(position, position + 6))
    wasFull = line.length >= 16
    if (!wasFull && !isLast) break
    lines.push({ start: position - line.length, end: position })
  }
  return lines
}

/** A diff's hunk can hold the end of a key without its start. */
function linesBefore(text: string, from: number, to: number): Span[] {
  const lines: Span[] = []
  let end = text.slice(from, to).lastIndexOf('\n') + from
  while (end > from) {
    const start = from + text.slice(from, end).lastIndexOf('\n') + 1
    const [, prefix = '', line] =
      /^([\s+-]{0,40})([A-Za-z\d/][A-Za-z\d+/=]{0,100})\r?$/.exec(text.slice(start, end)) ?? []
    if (!line || (lines.length > 0 && line.length < 16)) break
    lines.push({ start: start + prefix.length, end: start + prefix.length + line.length })
    end = start - 1
  }
  return lines.some((line) => line.end - line.start >= 40) ? lines.reverse() : []
}

/** Long random words. A commit, a UUID or a checksum has only one case of letters, or says what it is. */
export function* findRandomWords(text: string): Generator<Span> {
  for (const { 0: word, index } of text.matchAll(/[\w+/-]{28,}={0,2}/g)) {
    if (/^sha\d+-/.test(word) || /(?:SHA256:|h1:|base64,)$/.test(text.slice(Math.max(0, index - 7), index))) continue
    const isBase64 = !/[_-]|^\/|\/[a-z]{3,}\//.test(word)
    for (const { 0: part, index: offset } of word.matchAll(isBase64 ? /.+/g : /[^/]{28,}/g)) {
      if (/\d/.test(part) && /[a-z]/.test(part) && /[G-Z]/.test(part) && looksRandom(part))
        yield { start: index + offset, end: index + offset + part.length }
    }
  }
}

function matchAt(pattern: RegExp, text: string, position: number): RegExpExecArray | null {
  pattern.lastIndex = position
  return pattern.exec(text)
}
