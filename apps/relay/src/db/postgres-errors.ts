import { OperatorError } from '../platform/errors.ts'
import { driverError, errorCode, StorageError } from './database.ts'

export function isConnectionLost(error: unknown): boolean {
  // Classes 08 and 57P are PostgreSQL's for a lost connection and a shutdown. 25006 is a primary that became a standby,
  // and 25P03 a transaction that was idle for too long.
  if (/^(08...|57P..|25006|25P03|E[A-Z_]+)$/.test(errorCode(error))) return true
  // The driver gives its own failures no code.
  return (
    error instanceof Error &&
    /^(Connection terminated|Query read timeout|Client (has encountered|was closed))/.test(error.message)
  )
}

export function explainFailure(error: unknown, { connecting = false } = {}): unknown {
  if (errorCode(error) === '53100') return new StorageError('full', error)
  return connecting || isConnectionLost(error) || errorCode(error).startsWith('53')
    ? new StorageError('unavailable', error)
    : error
}

const makeOwner = 'Make this user the owner of the database: ALTER DATABASE <database> OWNER TO <user>.'

const nameAuthority =
  "Even sslmode=require checks the server's certificate. For a private authority, add sslrootcert=/path/to/ca.pem to the database URL."

const fixes: Record<string, string> = {
  DEPTH_ZERO_SELF_SIGNED_CERT: nameAuthority,
  SELF_SIGNED_CERT_IN_CHAIN: nameAuthority,
  UNABLE_TO_GET_ISSUER_CERT: nameAuthority,
  UNABLE_TO_GET_ISSUER_CERT_LOCALLY: nameAuthority,
  UNABLE_TO_VERIFY_LEAF_SIGNATURE: nameAuthority,
  ERR_TLS_CERT_ALTNAME_INVALID: "Use the host name that the server's certificate has in the database URL.",
  '28P01': 'Check the user and password in the database URL.',
  '28000': "Check the user in the database URL, and the server's pg_hba.conf.",
  '3D000': 'Create it with CREATE DATABASE, or correct its name in the database URL.',
  '42501': makeOwner,
  '3F000': makeOwner,
  '25006': 'Point the database URL at the primary.',
}

/** One line for the operator, which never holds the password. */
export function explainStartFailure(thrown: unknown, url: string): OperatorError {
  if (thrown instanceof OperatorError) return thrown
  const error = driverError(thrown)
  const code = errorCode(error)
  if (!/^postgres(ql)?:\/\//.test(url) || code === 'ERR_INVALID_URL' || error instanceof URIError) {
    return new OperatorError(
      'The database URL is not valid. Write it as postgres://USER:PASSWORD@HOST:5432/DATABASE, and percent-encode any @ : / ? # or % in the password.',
    )
  }
  // Everything up to the last @ is left out, since a password with an unescaped character parses as something else.
  const address = url.replace(/^[^/]*\/\/(.*@)?/, '').replace(/[?#].*/, '')
  const { hostname, port } = URL.canParse(url) ? new URL(url) : { hostname: '', port: '' }
  if (!address.startsWith(port ? `${hostname}:${port}` : hostname)) return explainStartFailure(new URIError(), url)
  const reason = error instanceof Error && error.message ? error.message : code
  const fix =
    Object(error).syscall === 'open' && /[?&]ssl(rootcert|cert|key)=/.test(url)
      ? 'Check the path in sslrootcert, sslcert or sslkey, and that this user may read it.'
      : (fixes[code] ?? 'Check the database URL, and that the server is running.')
  return new OperatorError(`Cannot use PostgreSQL at ${address}: ${reason}. ${fix}`)
}
