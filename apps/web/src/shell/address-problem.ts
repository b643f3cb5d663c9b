import { isLoopback } from '../features/tokens/index.ts'

type Address = { origin: string; secure: boolean; publicUrl: string | null; admin: boolean }

/** What keeps phones and notifications from working at this address. Only an admin is told to set the public URL. */
export function addressProblem({
  origin,
  secure,
  publicUrl,
  admin,
}: Address): 'insecure' | 'mismatch' | 'missing' | 'local' | null {
  if (!secure) return 'insecure'
  if (publicUrl) return new URL(publicUrl).origin === origin ? null : 'mismatch'
  if (!admin) return null
  return isLoopback(origin) ? 'local' : 'missing'
}
