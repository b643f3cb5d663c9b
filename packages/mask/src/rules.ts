import { findLabelled } from './labels.ts'
import { findPrivateKeys } from './private-keys.ts'
import { isCommonWord, isPlaceholder, looksRandom, type Span } from './values.ts'

export const findByRules = (text: string): Span[] => [...findByPlace(text), ...findPrivateKeys(text)]

/**
 * Finds keys by what stands around them: a label, a command, an address or a prefix. A pattern looks only a bounded
 * way ahead unless it consumes what it reads, which keeps the time linear. Even then it has a bound, since a run of
 * megabytes would overflow the stack of the regular expression.
 */
export function findByPlace(text: string): Span[] {
  return [...findLabelled(text), ...findByPatterns(text), ...findCookies(text)]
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
    String.raw`\b(?:mongo(?:sh|dump|restore|export|import)?|cqlsh|(?:docker|podman|buildah|skopeo|oras|oc|cf|registry|az) login|az (?:acr|sql|postgres|mysql)|twine upload|security (?:unlock|create)-keychain)(?= )${within} -p[ =]`,
  ),
  // After a user's name, `-p` is a password in any command, unless it gives a port or a path.
  command(String.raw` -[uU] \S{1,60} -p (?=["']?[^\s:/]{0,60}\d)(?=["']?[^\s:/]{0,60}[A-Za-z])`),
  command(String.raw`\bsshpass -p ?`),
  command(String.raw`\bnet user \S{1,60} (?!/)`),
  command(String.raw`\b(?:smbclient|rpcclient|lftp)(?= )${within} -[Uu] ?[\w.\\/@-]{1,60}[%,]`),
  command(String.raw`\bnet use(?= )${within} /user:\S{1,100} (?!/)`),
  command(String.raw`\bConvertTo-SecureString (?:-String )?(?=["'])`),
  /\b(?:sqlplus|expdp|impdp) (?:-\w )?\w{1,30}\/(?<key>[^\s@"']+)/dg,
  command(String.raw`\b(?:redis|valkey|keydb)-cli(?= )${within} (?:-a|--pass|AUTH|auth) `),
  command(String.raw`\b(?:sqlcmd|bcp|mosquitto_[ps]ub|ipmitool|zip|unzip)(?= )${within} -P ?`),
  command(
    String.raw`\b(?:ldap(?:search|add|modify|delete|whoami|passwd)|security add-\w{1,10}-password)(?= )${within} -w `,
  ),
  command(String.raw`\bgh secret set(?= )${within} (?:--body|-b)[ =]`),
  command(String.raw`\bsecret(?:s|smanager)? (?:set|create|put|update)${within} --(?:value|secret-string)[ =]`),
  command(String.raw`\bsecrets set \w{1,60}=`),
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
    String.raw`\b(?:echo(?: -[ne]{1,2})?|printf(?: ["']?%s(?:\\n)?["']?)?) ${shortArgument}["']?[\s\\]{0,20}\|\s{0,20}${within}${readsKey}`,
    'dg',
  ),
  /\b(?:curl|wget|https?|xh|etcdctl)(?= )[^\n|;]{0,400}? (?:-u|-a|--(?:proxy-)?user|--auth)[ =]?["']?[^\s:"']{0,100}:(?<key>[^\s"'`]+)/dg,
  // A variable's default, in a shell and in code.
  /\$\{\w{0,60}(?:PASSWORD|_PASS|SECRET|TOKEN|(?:API|SECRET)_KEY):[-=]?(?![\d:]{1,5}\})(?<key>[^\s}?+$=-][^\s}]{0,200})\}/dg,
  /(?:PASSWORD|_PASS|SECRET|TOKEN|(?:API|SECRET)_KEY)["']?[\])]? (?:\|\||\?\?|or) ["'](?<key>[^\s"']{6,200})["']/dg,
  // A name and a password as two arguments.
  /(?:\bauth ?= ?|\.login|BasicAuth)\([^,()\n]{1,100}, ?["'](?<key>[^"'\r\n]{1,200})["']/dg,
  /:(?<key>[^\s:@"']{1,100})@(?:tcp|unix)\(/dg,
  /\b(?:identified(?: with \w{1,40})? by|(?:user|role) \S{1,60}(?: \w{1,12}){0,4} password) '(?<key>[^'\r\n]+)/dgi,
  /\bauthorization\\?["']?\]?(?::|,| ?=) ?\\?["'`]?(?:basic|bearer|token|bot|apikey|key) (?<key>[\w.~+/=:|-]{6,10000})(?<!authentication|credentials|header|scheme|token)/dgi,
  /\b(?:Bearer |[Aa]uthorization["']?: ["']?)(?=[\w.~+/=-]{0,100}\d)(?<key>[\w.~+/=-]{8,10000})/dg,
  /:\/\/[^\s/:@"'`]{0,100}:(?<key>[^\s/"'`]{1,200})(?<!:(?:password|pass|pwd|PASSWORD|PASS))@(?=[\w[$])/dg,
  /:\/\/(?=[\w-]{0,100}\d)(?<key>[\w-]{24,200})(?::x-oauth-basic)?@/dg,
  /\b(?:api\.netlify\.com\/build_hooks|hooks\.slack\.com\/(?:services|workflows|triggers)|discord(?:app)?\.com\/api\/(?:v\d+\/)?webhooks|webhook\.office\.com\/webhookb2|hooks\.zapier\.com\/hooks\/catch|open\.(?:feishu\.cn|larksuite\.com)\/open-apis\/bot\/v2\/hook|api\.day\.app|hc-ping\.com)\/(?<key>[\w@/-]{16,10000})/dg,
  /:\/\/[\w.:/-]{1,100}?\/(?:web)?hooks?\/(?=[A-Za-z]{0,30}\d)(?<key>[A-Za-z\d]{20,200})\b/dg,
  /[?&](?:sig|signature|X-Amz-Signature|X-Goog-Signature)=(?<key>[\w%+/=-]{16,10000})/dgi,
  // Formats that the rule set lacks, Beckon's own among them, and keys that were cut short, which it does not match.
  /(?<![\w-])(?:sk-|[sr]k_(?:live|test)_|whsec_|gh[oprsu]_|github_pat_|gl(?:pat|rt|dt|ptt)-|xox[a-z]-|xapp-|npm_|pypi-|hf_|gsk_|xai-|pplx-|r8_|do[opr]_v1_|sbp_|dckr_pat_|tskey-|GOCSPX-|ya29\.|AGE-SECRET-KEY-|bk_)(?=[\w-]{0,100}?(?:\d[A-Za-z\d]{7}|[A-Za-z\d]{7}\d|[A-Za-z]{24}))[\w-]{16,10000}/dg,
  /\b(?:(?:AKIA|ASIA)[A-Z\d]{16}\b(?<!EXAMPLE)|AIza[\w-]{35})/dg,
  /(?<!\d)\d{8,10}:AA[\w-]{33}/dg,
  /(?<![\w-])eyJ[\w-]{10,2000}\.eyJ[\w-]{10,10000}(?:\.[\w-]*)?/dg,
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

/** Long random words. A commit, a UUID or a checksum has only one case of letters, or says what it is. */
export function* findRandomWords(text: string): Generator<Span> {
  for (const { 0: word, index } of text.matchAll(/(?<!\\)[\w+/-]{28,10000}={0,2}/g)) {
    if (/^sha\d+-/.test(word) || /(?:SHA256:|h1:|base64,)$/.test(text.slice(Math.max(0, index - 7), index))) continue
    const isBase64 = !/[_-]|^\/|\/[a-z]{3,}\//.test(word)
    for (const { 0: part, index: offset } of word.matchAll(isBase64 ? /.+/g : /[^/]{28,10000}/g)) {
      if (/\d/.test(part) && /[a-z]/.test(part.replace(/^[a-z]+_/, '')) && /[G-Z]/.test(part) && looksRandom(part))
        yield { start: index + offset, end: index + offset + part.length }
    }
  }
}
