import { isIP } from 'node:net'
import * as z from 'zod'
import { OperatorError } from '../platform/errors.ts'
import { parseNetwork } from '../platform/networks.ts'

/** One type of value, read alike from a flag's or a variable's text and from a file's JSON. */
export type ValueKind<Value> = {
  schema: z.ZodType<Value>
  /** Completes the sentence "It must be …". */
  expected: string
  /** Stands for the value in `--help`. */
  placeholder: string
  /** For a list: the kind of its entries, so that an error can point at the wrong one. */
  entry?: ValueKind<string>
}

/** `place` says where the value stands, or one entry of it if it is a list. */
export function readSetting<Value>(
  { kind, secret }: { kind: ValueKind<Value>; secret?: true },
  input: unknown,
  place: (entry?: number) => string,
): Value {
  const result = kind.schema.safeParse(input, { reportInput: true })
  if (result.success) return result.data
  const [issue] = result.error.issues
  const index = issue?.path[0]
  if (kind.entry && typeof index === 'number') {
    throw new OperatorError(
      `${place(index)} has ${quote(issue?.input)}, but each entry must be ${kind.entry.expected}.`,
    )
  }
  throw new OperatorError(`${place()} ${secret ? '' : `is ${quote(input)}, but `}must be ${kind.expected}.`)
}

function quote(value: unknown): string {
  const json = JSON.stringify(value)
  return json.length > 80 ? `${json.slice(0, 80)}…` : json
}

function kind<Value>(placeholder: string, expected: string, schema: z.ZodType<Value>): ValueKind<Value> {
  return { placeholder, expected, schema }
}

/** Text is converted first. A file's other values go to the schema as they are. */
function fromText<Value>(convert: (text: string) => unknown, schema: z.ZodType<Value>): z.ZodType<Value> {
  return z.preprocess((input) => (typeof input === 'string' ? convert(input.trim()) : input), schema)
}

function textThat(isValid: (text: string) => unknown): z.ZodString {
  return z.string().trim().refine(isValid, { abort: true })
}

export function wholeNumber(placeholder: string, min: number, max: number): ValueKind<number> {
  const schema = fromText((text) => (/^\+?\d+(\.0)?$/.test(text) ? Number(text) : text), z.int().min(min).max(max))
  return kind(placeholder, `a whole number from ${min} to ${max}`, schema)
}

export function oneOf<const Word extends string>(placeholder: string, words: Word[]): ValueKind<Word> {
  const schema = fromText((text) => text.toLowerCase(), z.enum(words))
  return kind(placeholder, `one of ${words.join(', ')}`, schema)
}

/** A file has an array, and a flag or a variable separates the entries with commas. */
export function listOf(entry: ValueKind<string>): ValueKind<string[]> {
  const split = (text: string) => (text.toLowerCase() === 'none' ? [] : text.split(/[\s,]+/).filter(Boolean))
  return { ...kind('list', `a list, each entry ${entry.expected}`, fromText(split, z.array(entry.schema))), entry }
}

export const onOrOff = kind(
  'on|off',
  'on or off (true or false)',
  z.preprocess(
    (input) => (typeof input === 'object' ? input : String(input).trim()),
    z.stringbool({ truthy: ['on', 'true', 'yes', '1'], falsy: ['off', 'false', 'no', '0'] }),
  ),
)

export const directory = kind(
  'dir',
  'the path of a directory',
  textThat((text) => text && !text.includes('\0')),
)

export const secretText = kind(
  'secret',
  'at least 16 visible ASCII characters, with no spaces',
  textThat((text) => /^[!-~]{16,}$/.test(text)),
)

export const network = kind(
  'network',
  'an IP address or a CIDR range, such as 192.168.0.0/16 or fd00::/8',
  textThat(parseNetwork),
)

export const bindAddress = kind(
  'address',
  'an IP address or a host name, such as 127.0.0.1 or 0.0.0.0',
  fromText(
    (text) => text.replace(/^\[(\S*)\]$/, '$1'),
    textThat((text) => isIP(text) || /^(?![\d.]+$)[\w.-]+$/.test(text)),
  ),
)

export const outboundHost = kind(
  'host',
  'a host name or address with no scheme, such as ntfy.internal',
  textThat((text) => /^[^\s/@]+$/.test(text)).toLowerCase(),
)

export const origin = kind(
  'url',
  'an http(s) URL with no path, such as https://beckon.example',
  textThat(
    (text) => /^https?:\/\//i.test(text) && URL.canParse(text) && new URL(text).href === `${new URL(text).origin}/`,
  ).overwrite((text) => new URL(text).origin),
)

export const issuerUrl = kind(
  'url',
  'an https URL with no query, such as https://accounts.google.com, or an http one on loopback',
  textThat(
    (text) =>
      /^(https:\/\/[^/?#]+|http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?)(\/[^?#]*)?$/.test(text) &&
      URL.canParse(text),
  ),
)

/** What another service has chosen, so any length will do. */
export const givenText = kind(
  'text',
  'visible ASCII characters, in quotes in a file',
  textThat((text) => /^[ -~]+$/.test(text)),
)

export const postgresUrl = kind(
  'url',
  'a URL such as postgres://user:password@host:5432/database',
  textThat((text) => /^postgres(ql)?:\/\//i.test(text)),
)

export const proxyUrl = kind(
  'url',
  'an http, https or socks5 URL with no path, such as http://127.0.0.1:7890, and with any password percent-encoded',
  textThat((text) => /^(https?|socks5h?):\/\/(([^/?#%]|%[\da-f]{2})+@)?[^/?#@]+\/?$/i.test(text) && URL.canParse(text)),
)
