// The token endpoint. The library has the protocol and PKCE, and this gives it the relay's codes and grants.
import OAuth2Server from '@node-oauth/oauth2-server'
import type { Tx } from '../../db/index.ts'
import { hashSecret, newSecret } from '../../platform/ids.ts'
import { accessPrefix, getUser, lifetimes } from '../accounts/index.ts'
import { isDocumentUrl } from './oauth-clients.ts'
import {
  type Code,
  findClient,
  findCode,
  findGrant,
  type Grant,
  insertGrant,
  keepClient,
  rotateGrant,
  takeCode,
} from './oauth-store.ts'
import { createToken, revokeToken } from './tokens.ts'

type Exchange = { headers: Record<string, string>; form: Record<string, string>; address: string; now: number }
type Exchanged = { status: number; body: object; revoked: boolean }

type Model = Omit<
  OAuth2Server.AuthorizationCodeModel & OAuth2Server.RefreshTokenModel,
  'getAccessToken' | 'saveAuthorizationCode'
>

const grants = ['authorization_code', 'refresh_token']
/** Two of a client's requests may refresh at once. Later than this, an old refresh token is taken for a stolen one. */
const raceMs = 60_000
/** The library would read the system's clock, so expiry is checked here against the relay's. */
const never = new Date(8.64e15)

/** Every refresh token of a grant begins alike, so that an old one is known without being stored. */
const familyOf = (refreshToken: string): string => refreshToken.split('.')[0] ?? ''

/** Only a request with the code and its verifier finds the grant that they made, so the code alone revokes nothing. */
const familyFrom = ({ code, code_verifier }: Exchange['form']): string =>
  `bkr_${hashSecret(JSON.stringify([code, code_verifier]))}`

/** A refusal is returned and not thrown, so that a code which was tried stays spent. */
export async function exchange(tx: Tx, { headers, form, address, now }: Exchange): Promise<Exchanged> {
  let code: Code | undefined
  let grant: Grant | undefined
  let revoked = false
  const family = form.grant_type === 'refresh_token' ? familyOf(form.refresh_token ?? '') : familyFrom(form)
  const accessToken = newSecret(accessPrefix)
  const refreshToken = newSecret(`${family}.`)
  const issued = { accessHash: hashSecret(accessToken), refreshHash: hashSecret(refreshToken), issuedAt: now }
  const actOf = async (userId: string) => ({ actor: (await getUser(tx, userId)).name, address, now })

  async function refuseSpentCode(): Promise<false> {
    const made = await findGrant(tx, { by: 'familyHash', hash: hashSecret(family), now })
    if (!made) return false
    revoked = await revokeToken(tx, made, { actor: null, address, now })
    throw new OAuth2Server.InvalidGrantError('This code was used before, so its grant has been revoked.')
  }

  const model: Model = {
    getClient: async (id) => (isDocumentUrl(id) || (await findClient(tx, id, now))) && { id, grants },
    generateAccessToken: async () => accessToken,
    generateRefreshToken: async () => refreshToken,

    async getAuthorizationCode(authorizationCode) {
      code = await findCode(tx, hashSecret(authorizationCode), now)
      if (!code) return refuseSpentCode()
      const { clientId: id, redirectUri, challenge: codeChallenge } = code
      return { authorizationCode, redirectUri, codeChallenge, expiresAt: never, client: { id, grants }, user: {} }
    },
    revokeAuthorizationCode: async () => (code !== undefined && (await takeCode(tx, code.id))) || refuseSpentCode(),

    async getRefreshToken(presented) {
      grant = await findGrant(tx, { by: 'familyHash', hash: hashSecret(family), now })
      if (!grant?.usable || grant.issuedAt + lifetimes.idleGrant <= now) return undefined
      if (grant.refreshHash === hashSecret(presented)) {
        return { refreshToken: presented, client: { id: grant.clientId, grants }, user: {} }
      }
      if (grant.issuedAt + raceMs > now) return undefined
      revoked = await revokeToken(tx, grant, { actor: null, address, now })
      throw new OAuth2Server.InvalidGrantError('This refresh token was used before, so its grant has been revoked.')
    },
    revokeToken: async () => grant !== undefined && rotateGrant(tx, grant, issued),

    async saveToken(_token, client, user) {
      if (code) {
        const { userId, label, teamId, team, tokenExpiresAt: expiresAt } = code
        // The token's own secret goes to nobody. Its row is what the user sees and revokes, and what owns its questions.
        const { id } = await createToken(tx, userId, { label, teamId, team, expiresAt }, await actOf(userId))
        await insertGrant(tx, { ...issued, tokenId: id, clientId: client.id, familyHash: hashSecret(family) })
      }
      await keepClient(tx, client.id, now + lifetimes.idleGrant)
      return { accessToken, refreshToken, client, user }
    },
  }

  // There are no scopes: a grant may do just what any token may on `/mcp`.
  const { scope: _ignored, ...body } = form
  const response = new OAuth2Server.Response()
  const server = new OAuth2Server({
    // The relay checks access tokens itself.
    model: { ...model, getAccessToken: async () => undefined },
    requirePKCE: true,
    requireClientAuthentication: { authorization_code: false, refresh_token: false },
  })
  try {
    await server.token(new OAuth2Server.Request({ method: 'POST', query: {}, headers, body }), response)
    return { status: 200, body: { ...response.body, expires_in: lifetimes.accessToken / 1000 }, revoked }
  } catch (error) {
    if (!(error instanceof OAuth2Server.OAuthError)) throw error
    if (error instanceof OAuth2Server.ServerError) throw error.inner ?? error
    return { status: error.code, body: { error: error.name, error_description: error.message }, revoked }
  }
}
