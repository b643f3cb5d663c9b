import { type ErrorBody, errorStatus } from '@beckon/contract'
import type { Context } from 'hono'
import { StorageError } from '../db/index.ts'
import { RelayError, reasonOf } from '../platform/errors.ts'
import type { Log } from '../platform/log.ts'
import { requestIdOf } from './operations.ts'

export function errorReply(thrown: unknown, context: Context, log: Log): Response {
  const { code, message, retryAfterSeconds } = publicError(thrown)
  const status = errorStatus[code]
  if (status >= 500) {
    // An outage fails every request alike, and a stack for each would fill a disk that may be the cause.
    const known = thrown instanceof StorageError || thrown instanceof RelayError
    const details = known ? { code, cause: reasonOf(thrown.cause ?? thrown) } : { err: thrown }
    log.error({ requestId: requestIdOf(context), ...details }, 'request failed')
  }
  if (retryAfterSeconds !== undefined) context.header('Retry-After', String(Math.max(1, Math.ceil(retryAfterSeconds))))
  return context.json({ error: { code, message } } satisfies ErrorBody, status)
}

function publicError(error: unknown): RelayError {
  if (error instanceof RelayError) return error
  if (!(error instanceof StorageError)) return new RelayError('internal', 'The relay failed. Its log has the cause.')
  if (error.reason === 'full') {
    const message = "The relay's disk is full, so nothing was stored. Try again once its operator has made room."
    return new RelayError('storage_full', message, { retryAfterSeconds: 10 })
  }
  return new RelayError('unavailable', 'The relay cannot use its database. Try again shortly.', {
    retryAfterSeconds: 2,
  })
}
