import { UsageError } from '../exit-codes.ts'
import type { Environment } from './environment.ts'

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
