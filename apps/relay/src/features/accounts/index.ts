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
export {
  deleteCode,
  deleteCodes,
  findCode,
  hashShortCode,
  insertCode,
  newShortCode,
  requiresPasskey,
  spendConfirmation,
} from './codes.ts'
export { day, lifetimes, pruneAccounts } from './lifetimes.ts'
export { linkNewAccount } from './oidc-routes.ts'
export { issuePairing } from './pairing-routes.ts'
export { listPasskeys, viewPasskey } from './passkeys-store.ts'
export { hashPassword, verifyPassword } from './passwords.ts'
export { insertSession } from './sessions-store.ts'
export { issueSetupPath } from './setup-routes.ts'
export type { SignIn } from './sign-in.ts'
export {
  accessPrefix,
  clearDefaultTeam,
  deleteToken,
  findToken,
  findTokenOwner,
  insertToken,
  listTokens,
} from './tokens-store.ts'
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
  type Account,
  claimName,
  deletedUsersId,
  deleteName,
  findName,
  findUserByName,
  insertDeletedUsers,
  insertUser,
  listAccounts,
  listUsers,
  lockAdmins,
  nameKey,
  teamsOfUser,
  type UserRow,
  updateName,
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
