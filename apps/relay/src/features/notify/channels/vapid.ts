import { generateKeyPairSync, type JsonWebKey } from 'node:crypto'
import { isIP } from 'node:net'
import { importJWK, SignJWT } from 'jose'
import { type Database, loadKey } from '../../../db/index.ts'

export type Vapid = {
  publicKey: string
  /** The `Authorization` header for one push service. `appUrl` is any address of the app. */
  authorization(audience: string, appUrl: string, now: number): Promise<string>
}

const hour = 3_600_000
const fallbackSubject = 'mailto:beckon@example.com'

export async function loadVapid(db: Database): Promise<Vapid> {
  return createVapid(await loadKey(db, 'vapid', newVapidKey))
}

export function newVapidKey(): string {
  return JSON.stringify(generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ format: 'jwk' }))
}

export async function createVapid(storedKey: string): Promise<Vapid> {
  const { d, x = '', y = '' }: JsonWebKey = JSON.parse(storedKey)
  const privateKey = await importJWK({ kty: 'EC', crv: 'P-256', d, x, y }, 'ES256')
  const point = [Buffer.of(4), Buffer.from(x, 'base64url'), Buffer.from(y, 'base64url')]
  const publicKey = Buffer.concat(point).toString('base64url')
  // Apple asks that a token be renewed no more often than hourly.
  const tokens = new Map<string, { token: Promise<string>; renewAt: number }>()

  return {
    publicKey,
    async authorization(audience, appUrl, now) {
      let entry = tokens.get(audience)
      if (!entry || entry.renewAt <= now) {
        const claims = { aud: audience, sub: subjectFor(appUrl), exp: Math.floor((now + 12 * hour) / 1000) }
        const token = new SignJWT(claims).setProtectedHeader({ typ: 'JWT', alg: 'ES256' }).sign(privateKey)
        entry = { token, renewAt: now + 6 * hour }
        tokens.set(audience, entry)
      }
      return `vapid t=${await entry.token}, k=${publicKey}`
    },
  }
}

/** Apple refuses a token whose subject is not at a real domain. */
function subjectFor(appUrl: string): string {
  const { protocol, hostname } = new URL(appUrl)
  const real =
    hostname.includes('.') && !isIP(hostname) && !/\.(localhost|local|lan|internal|invalid|test|arpa)$/.test(hostname)
  return protocol === 'https:' && real ? `https://${hostname}` : fallbackSubject
}
