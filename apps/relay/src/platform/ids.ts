import { hash, randomBytes, randomUUID } from 'node:crypto'

/** Whole numbers of one width in lower-case hex sort alike under every collation. */
export const sortable = (value: number, digits: number): string => Math.floor(value).toString(16).padStart(digits, '0')

/**
 * An unguessable id. It begins with the time, which keeps new rows together in an index. This process's microseconds
 * follow, so that ids of one millisecond sort in the order in which they were made, and then 64 random bits.
 */
export function newId(now: number): string {
  const uuid = randomUUID()
  return sortable(now, 12) + sortable((performance.now() * 1000) % 2 ** 32, 8) + uuid.slice(0, 4) + uuid.slice(24)
}

export function newSecret(prefix = ''): string {
  return prefix + randomBytes(32).toString('base64url')
}

/** For secrets that are long and random. Passwords need a slow hash. */
export function hashSecret(secret: string): string {
  return hash('sha256', secret, 'base64url')
}
