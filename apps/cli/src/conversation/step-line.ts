import { limits } from '@beckon/contract/limits'

/** The fields that say what a tool works on. None of them holds a file's content. */
const subjects = [
  'command',
  'cmd',
  'pattern',
  'file_path',
  'filePath',
  'notebook_path',
  'path',
  'dir_path',
  'url',
  'query',
  'description',
]

const secretName = String.raw`[\w-]{0,40}(?:secret|token|passw(?:or)?d|passphrase|pwd|credentials?|cookie|authorization|[_-]pass|[_-]auth|(?:api|access|private|[_-])key)(?![a-z])[\w-]{0,40}`
const value = String.raw`(?:"[^"]*"?|'[^']*'?|[^\s"'&;]+)`
const hidden = '•••'

/** The first group of each is kept. */
const secrets = [
  /()-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----[^-]*/g,
  /(\b(?:Bearer|Authorization: (?:Basic|token)) )[\w.~+/=-]{6,}/gi,
  new RegExp(String.raw`(\b${secretName}["']? ?[=:] ?|--${secretName} )(?!Bearer |Basic |token )${value}`, 'gi'),
  /(:\/\/[^\s/:@]{0,100}:)[^\s/]{1,200}(?=@)/g,
  /((?:\s-u|--user)[ =]?["']?[^\s:]{1,100}:)[^\s"']+/g,
  /(\b(?:mysql\w{0,8}|mariadb)\b.{0,200}? -p|\b(?:sshpass|docker login)\b.{0,200}? -p ?)\S+/g,
  /()\b(?:[spr]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|npm_|hf_|AKIA|ASIA|AIza|eyJ)[\w.-]{12,}/g,
]

/** Hides the values that look like credentials. It cannot know them all. */
export function mask(text: string): string {
  const looksRandom = (word: string): boolean =>
    /\d/.test(word) && ((/[a-z]/.test(word) && /[A-Z]/.test(word)) || /^[\da-f]{32,}$/i.test(word))
  return secrets
    .reduce((masked, secret) => masked.replace(secret, `$1${hidden}`), text)
    .replace(/[\w+-]{28,}/g, (word) => (looksRandom(word) ? hidden : word))
}

/** The start of a text as one masked line. */
export function lineOf(text: string, most: number): string {
  const flat = mask(text.slice(0, most * 10)).replace(/[\s\p{Cc}]+/gu, ' ')
  const line = flat.trim()
  return (line.length > most ? `${line.slice(0, most - 1)}…` : line).toWellFormed()
}

/** A tool's use in one line. Only the first line of a command is shown, since the rest may be a file that it writes. */
export function stepLine(tool: string, input: unknown, directory: string): string {
  const fields: Record<string, unknown> = Object(input)
  const subject = subjects.map((name) => fields[name]).find((one) => typeof one === 'string') ?? ''
  const patched = /^\*\*\* \w+ File: (.+)/m.exec(subject)?.[1]
  const [first = '', ...more] = (patched ?? subject).trim().split('\n', 2)
  const shown = directory.length > 1 ? first.replaceAll(`${directory}/`, '') : first
  const name = tool.replace(/^mcp__(.+?)__/, '$1 ')
  return lineOf(shown ? `${name}: ${shown}${more.length > 0 ? ' …' : ''}` : name, limits.step) || 'A tool'
}
