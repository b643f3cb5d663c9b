// The library is large, so this file loads with the first passkey.
import type { Assertion, Attestation } from '@beckon/contract'
import {
  generateAuthenticationOptions,
  generateRegistrationOptions,
  verifyAuthenticationResponse,
  verifyRegistrationResponse,
} from '@simplewebauthn/server'
import { decodeAttestationObject } from '@simplewebauthn/server/helpers'
import { RelayError } from '../../platform/errors.ts'
import { lifetimes } from './lifetimes.ts'
import type { PasskeyRow } from './passkeys-store.ts'

type Ceremony = { origin: string; challenge: string; passkeys: PasskeyRow[] }
type Options = { challenge: string }

const bytesOf = (base64url: string) => new Uint8Array(Buffer.from(base64url, 'base64url'))
const hostOf = (origin: string): string => new URL(origin).hostname
const descriptors = (passkeys: PasskeyRow[]) => passkeys.map(({ credentialId: id }) => ({ id }))

export function creationOptions(
  { origin, challenge, passkeys }: Ceremony,
  user: { userId: string; name: string },
): Promise<Options> {
  return generateRegistrationOptions({
    rpName: 'Beckon',
    rpID: hostOf(origin),
    userID: new TextEncoder().encode(user.userId),
    userName: user.name,
    userDisplayName: user.name,
    challenge: bytesOf(challenge),
    timeout: lifetimes.challenge,
    excludeCredentials: descriptors(passkeys),
    authenticatorSelection: { residentKey: 'required', userVerification: 'required' },
  })
}

export function requestOptions({ origin, challenge, passkeys }: Ceremony): Promise<Options> {
  return generateAuthenticationOptions({
    rpID: hostOf(origin),
    challenge: bytesOf(challenge),
    timeout: lifetimes.challenge,
    allowCredentials: descriptors(passkeys),
    userVerification: 'required',
  })
}

export function verifyAttestation(
  { challenge, credential }: Attestation,
  origin: string,
): Promise<Pick<PasskeyRow, 'credentialId' | 'publicKey' | 'counter'>> {
  return refusing(async () => {
    // We ask for no certificates. Given some, the library would fetch the revocation lists that they name.
    const attestation = decodeAttestationObject(bytesOf(credential.response.attestationObject))
    if (!['none', 'packed'].includes(attestation.get('fmt')) || attestation.get('attStmt').get('x5c'))
      throw new Error('It came with certificates, which were not asked for')
    const { registrationInfo } = await verifyRegistrationResponse({
      response: { ...credential, clientExtensionResults: {} },
      expectedChallenge: challenge,
      expectedOrigin: origin,
      expectedRPID: hostOf(origin),
    })
    if (!registrationInfo) throw new Error('Its signature is wrong')
    const { id, publicKey, counter } = registrationInfo.credential
    // WebAuthn allows 1,023 bytes, and PostgreSQL could not index many more.
    if (bytesOf(id).length > 1023) throw new Error('Its id is too long')
    return { credentialId: id, publicKey: Buffer.from(publicKey).toString('base64url'), counter }
  })
}

/** Gives the passkey with its new count. The origin is the stored one, since a script can claim any in its headers. */
export function verifyAssertion({ challenge, credential }: Assertion, passkey: PasskeyRow): Promise<PasskeyRow> {
  return refusing(async () => {
    const { verified, authenticationInfo } = await verifyAuthenticationResponse({
      response: { ...credential, clientExtensionResults: {} },
      expectedChallenge: challenge,
      expectedOrigin: passkey.origin,
      expectedRPID: hostOf(passkey.origin),
      credential: { id: passkey.credentialId, publicKey: bytesOf(passkey.publicKey), counter: passkey.counter },
    })
    if (!verified) throw new Error('Its signature is wrong')
    return { ...passkey, counter: authenticationInfo.newCounter }
  })
}

async function refusing<Result>(verify: () => Promise<Result>): Promise<Result> {
  try {
    return await verify()
  } catch (cause) {
    const reason = cause instanceof Error ? cause.message.slice(0, 200) : 'It cannot be read'
    throw new RelayError('passkey_refused', `The passkey was refused. ${reason}. Try again, or use another.`, { cause })
  }
}
