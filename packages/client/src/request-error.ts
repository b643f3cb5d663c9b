import type { ErrorCode } from '@beckon/contract'

type Details = { transient: boolean; status?: number; retryAfterMs?: number; cause?: unknown }

/** A request that failed. Its message gives the cause and, where one is known, the fix. */
export class RequestError extends Error {
  /** The relay's own code, or `unreachable` if no reply came or something other than the relay replied. */
  readonly code: ErrorCode | 'unreachable'
  /** Whether the same request may succeed later. */
  readonly transient: boolean
  readonly status: number | undefined
  readonly retryAfterMs: number | undefined

  constructor(code: ErrorCode | 'unreachable', message: string, details: Details) {
    super(message, details)
    this.code = code
    this.transient = details.transient
    this.status = details.status
    this.retryAfterMs = details.retryAfterMs
  }
}

const plainHttp = 'it does not speak HTTPS; try http://'
const untrusted = 'its certificate is not trusted; for a private authority, set NODE_EXTRA_CA_CERTS'

/** OpenSSL's own words for these name no fix. */
const tlsCauses: Record<string, string> = {
  ERR_SSL_WRONG_VERSION_NUMBER: plainHttp,
  ERR_SSL_PACKET_LENGTH_TOO_LONG: plainHttp,
  DEPTH_ZERO_SELF_SIGNED_CERT: untrusted,
  SELF_SIGNED_CERT_IN_CHAIN: untrusted,
  UNABLE_TO_GET_ISSUER_CERT_LOCALLY: untrusted,
  UNABLE_TO_VERIFY_LEAF_SIGNATURE: untrusted,
}

/** Whether nothing listens at the address, as opposed to a slow network or a proxy in between. */
export function isRefusal(error: unknown): boolean {
  if (!(error instanceof Error)) return false
  const inner = error instanceof AggregateError ? error.errors[0] : error.cause
  return Object(error).code === 'ECONNREFUSED' || isRefusal(inner)
}

/** `fetch` says only "fetch failed", and keeps the reason at the end of a chain of causes. */
export function describeCause(error: unknown): string {
  if (!(error instanceof Error)) return String(error)
  const inner = error instanceof AggregateError ? error.errors[0] : error.cause
  return inner instanceof Error ? describeCause(inner) : (tlsCauses[Object(error).code] ?? error.message)
}
