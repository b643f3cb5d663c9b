import { createHash, generateKeyPairSync, randomBytes, sign } from 'node:crypto'
import { isoCBOR } from '@simplewebauthn/server/helpers'

const sha256 = (data) => createHash('sha256').update(data).digest()
const encode = (bytes) => Buffer.from(bytes).toString('base64url')

/**
 * A passkey in software, and the page at `origin` that uses it, for tests with no browser. Each method takes the
 * faults to commit: another `origin`, `flags` or `counter`, and for `add` a `format` and its `statement`.
 */
export function softPasskey(origin = 'https://beckon.example') {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' })
  const id = randomBytes(16)
  const page = (headers = {}) => ({ headers: { origin, 'sec-fetch-site': 'same-origin', ...headers } })
  const credential = (response) => ({ id: encode(id), rawId: encode(id), type: 'public-key', response })
  const clientData = (type, challenge, faults) => JSON.stringify({ type, challenge, origin: faults.origin ?? origin })
  const authenticatorData = ({ flags = 0x05, counter = 0 }) =>
    Buffer.concat([sha256(new URL(origin).hostname), Buffer.from([flags, 0, 0, 0, counter])])

  function attest({ challenge }, faults = {}) {
    const { x, y } = publicKey.export({ format: 'jwk' })
    const point = [x, y].map((part, index) => [-2 - index, Buffer.from(part, 'base64url')])
    const key = isoCBOR.encode(new Map([[1, 2], [3, -7], [-1, 1], ...point]))
    const authData = Buffer.concat([authenticatorData({ flags: 0x45 }), Buffer.alloc(17), Buffer.from([16]), id, key])
    const attStmt = new Map(Object.entries(faults.statement ?? {}))
    const attestation = isoCBOR.encode(new Map(Object.entries({ fmt: faults.format ?? 'none', attStmt, authData })))
    const clientDataJSON = encode(clientData('webauthn.create', challenge, faults))
    return { challenge, credential: credential({ clientDataJSON, attestationObject: encode(attestation) }) }
  }

  function assert({ challenge }, faults = {}) {
    const [client, data] = [clientData('webauthn.get', challenge, faults), authenticatorData(faults)]
    const signature = encode(sign('sha256', Buffer.concat([data, sha256(client)]), privateKey))
    const response = { clientDataJSON: encode(client), authenticatorData: encode(data), signature }
    return { challenge, credential: credential(response) }
  }

  /** Gives the options of a request that is confirmed for `purpose`. */
  async function confirm(user, purpose, headers = {}) {
    const options = await user.post('/confirmations/options', { purpose }, page())
    const { body } = await user.post('/confirmations', assert(options.body), page())
    return page({ 'beckon-confirmation': body.confirmation, ...headers })
  }

  return {
    page,
    attest,
    assert,
    confirm,
    async add(user, faults = {}) {
      const options = await user.post('/me/passkeys/options', { password: user.password }, page())
      return options.status === 200 ? user.post('/me/passkeys', attest(options.body, faults), page()) : options
    },
    async signIn(anyone, faults = {}) {
      const options = await anyone.post('/sessions/passkey/options', undefined, page())
      return anyone.post('/sessions/passkey', assert(options.body, faults), page())
    },
    confirmed: async (user, method, path, body?) =>
      user.send(method, path, body, await confirm(user, `${method} /api/v1${path}`)),
  }
}

/** Gives a page Chromium's virtual authenticator. `verifies(false)` makes it fail, as a wrong finger does. */
export async function addAuthenticator(page) {
  const devtools = await page.context().newCDPSession(page)
  await devtools.send('WebAuthn.enable')
  const abilities = { hasResidentKey: true, hasUserVerification: true, isUserVerified: true }
  const { authenticatorId } = await devtools.send('WebAuthn.addVirtualAuthenticator', {
    options: { protocol: 'ctap2', transport: 'internal', ...abilities },
  })
  return {
    verifies: (isUserVerified) => devtools.send('WebAuthn.setUserVerified', { authenticatorId, isUserVerified }),
  }
}
