import type { Platform } from '../../platform/platform.ts'
import { addAuthenticators } from './authenticate.ts'
import { addOidcRoutes } from './oidc-routes.ts'
import { addPairingRoutes } from './pairing-routes.ts'
import { addPasskeyRoutes } from './passkey-routes.ts'
import { addPasswordRoutes } from './password-routes.ts'
import { addSessionRoutes } from './session-routes.ts'
import { addSetupRoutes } from './setup-routes.ts'
import { createSignIn, type SignIn } from './sign-in.ts'

export { type AnswerLinks, mountAnswerLinks } from './answer-links.ts'
export { appUrl, clearSessionCookie } from './browser.ts'
export { deleteCodes, findCode, hashShortCode, insertCode, newShortCode } from './codes-store.ts'
export { requiresPasskey, spendConfirmation } from './confirmations.ts'
export { day, lifetimes } from './lifetimes.ts'
export { claimName, findName, nameKey } from './names-store.ts'
export { linkNewAccount } from './oidc-routes.ts'
export { issuePairing } from './pairing-routes.ts'
export { listPasskeys, viewPasskey } from './passkeys-store.ts'
export { hashPassword, verifyPassword } from './passwords.ts'
export { pruneAccounts } from './prune-store.ts'
export { insertSession } from './sessions-store.ts'
export { issueSetupPath } from './setup-routes.ts'
export type { SignIn } from './sign-in.ts'
export { deleteToken, findToken, insertToken, listTokens } from './tokens-store.ts'
export {
  createUser,
  getUser,
  issueResetPath,
  readMe,
  refuseLastAdmin,
  resetPassword,
  signOutEverywhere,
  teamOfUser,
  viewSessions,
} from './users.ts'
export {
  deletedUsersId,
  deleteUserRow,
  findUserByName,
  insertDeletedUsers,
  insertUser,
  listUsers,
  lockAdmins,
  teamsOfUser,
  type UserRow,
  updateUser,
} from './users-store.ts'

export async function mountSignIn(platform: Platform): Promise<SignIn> {
  const signIn = await createSignIn(platform)
  addAuthenticators(platform)
  addSetupRoutes(platform, signIn)
  addSessionRoutes(platform, signIn)
  addPairingRoutes(platform, signIn)
  addPasswordRoutes(platform, signIn)
  addPasskeyRoutes(platform, signIn)
  addOidcRoutes(platform, signIn)
  return signIn
}
