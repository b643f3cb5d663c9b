import { readFile, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { describeCause } from '@beckon/client'
import { replaceFile } from '@beckon/client/whole-file'
import { UsageError } from '../exit-codes.ts'
import { beckonDirectory, type Environment } from './environment.ts'

export type Login = { url: string; token: string; headers?: ProxyHeaders }

export function defaultLoginFile(environment: Environment): string {
  return join(beckonDirectory(environment), 'login.json')
}

/** Gives undefined if there is no login. Throws if there is one that cannot be read. */
export async function readLogin(file: string): Promise<Login | undefined> {
  const unusable = (why: string): Error =>
    new Error(`The stored login ${file} ${why}. Run \`beckon login URL\` to write it again.`)
  let text: string
  try {
    text = (await readFile(file, 'utf8')).trim()
  } catch (error) {
    if (Object(error).code === 'ENOENT') return undefined
    throw unusable(`cannot be read (${describeCause(error)})`)
  }
  if (text === '') return undefined
  let stored: Record<string, unknown>
  try {
    stored = Object(JSON.parse(text))
  } catch {
    // The parser's own message would quote the token.
    throw unusable('is not valid JSON')
  }
  const { url, token, headers = {} } = stored
  if (typeof url !== 'string' || typeof token !== 'string') throw unusable('needs a "url" and a "token"')
  const lines = Object.entries(Object(headers)).map(([name, value]) => `${name}: ${value}`)
  return { url: url.trim(), token: token.trim(), headers: parseHeaders(lines, file) }
}

export async function writeLogin(file: string, { url, token, headers = {} }: Login): Promise<void> {
  const login = Object.keys(headers).length > 0 ? { url, token, headers } : { url, token }
  replaceFile(file, `${JSON.stringify(login, null, 2)}\n`, { fsync: true })
}

export async function removeLogin(file: string): Promise<void> {
  await rm(file, { force: true })
}

/** What an authenticating proxy in front of the relay asks for, by lower-case name. The values are secrets. */
export type ProxyHeaders = Record<string, string>

/** Beckon or HTTP itself sets these. */
const taken =
  /^(authorization|idempotency-key|host|content-(type|length|encoding)|transfer-encoding|connection|keep-alive|upgrade|expect)$/

/** Reads lines of `NAME: VALUE`. An error never quotes one, since a line with a mistake may be all secret. */
export function parseHeaders(lines: string[], source: string): ProxyHeaders {
  const entries = lines.map((line, index) => {
    const [, given, value] = /^([\w!#$%&'*+.^`|~-]+)[ \t]*:[ \t]*([!-~][ -~]*)$/.exec(line.trim()) ?? []
    if (!given || !value) {
      const which = lines.length > 1 ? `Header ${index + 1}` : 'The header'
      throw new UsageError(`${which} in ${source} is not "NAME: VALUE", with a value in plain ASCII on one line.`)
    }
    const name = given.toLowerCase()
    if (taken.test(name)) {
      throw new UsageError(
        `${source} cannot set ${given}, which Beckon sends itself. Have the proxy read another header.`,
      )
    }
    return [name, value]
  })
  return Object.fromEntries(entries)
}

/** `BECKON_HEADERS` has a header on each line. */
export function headersFromVariable({ variables }: Environment): ProxyHeaders {
  const lines = variables.BECKON_HEADERS?.split('\n').filter((line) => line.trim())
  return parseHeaders(lines ?? [], 'BECKON_HEADERS')
}
