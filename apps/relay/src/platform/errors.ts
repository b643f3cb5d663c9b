import { getSystemErrorMap } from 'node:util'
import type { ErrorCode } from '@beckon/contract'

/** A refusal whose message is for the caller: it says what happened and what to do next. */
export class RelayError extends Error {
  readonly code: ErrorCode
  readonly retryAfterSeconds: number | undefined

  constructor(code: ErrorCode, message: string, options: { retryAfterSeconds?: number; cause?: unknown } = {}) {
    super(message, options)
    this.code = code
    this.retryAfterSeconds = options.retryAfterSeconds
  }
}

/** Also the answer for what exists but is not the caller's to see. */
export function notFound(what: string): RelayError {
  return new RelayError('not_found', `There is no such ${what}, or it is not yours to see.`)
}

export function keyReused(what: string): RelayError {
  const message = `This Idempotency-Key was used for a different ${what}, so nothing was stored. Use a new key for each.`
  return new RelayError('idempotency_conflict', message)
}

export function describeBytes(bytes: number): string {
  const exact = `${bytes.toLocaleString('en')} bytes`
  return bytes % 2 ** 20 === 0 ? `${bytes / 2 ** 20} MiB (${exact})` : exact
}

/** A failure that whoever runs the relay can put right. Its message is one line, with the cause and the fix. */
export class OperatorError extends Error {}

/** The system's own words for a failed call, such as "permission denied", without the call's name and path. */
export function reasonOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error)
  const known = 'errno' in error ? getSystemErrorMap().get(Number(error.errno)) : undefined
  return known?.[1] ?? error.message.replace(/\.$/, '')
}
