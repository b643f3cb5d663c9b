import type { Platform } from '../../platform/platform.ts'
import { addAuthenticators } from './authenticate.ts'
import { addOidcRoutes } from './oidc-routes.ts'
import { addPairingRoutes } from './pairing-routes.ts'
import { addPasskeyRoutes } from './passkey-routes.ts'
import { addPasswordRoutes } from './password-routes.ts'
import { createSignIn, type SignIn } from './service.ts'
import { addSessionRoutes } from './session-routes.ts'
import { addSetupRoutes } from './setup-routes.ts'

export { type AnswerLinks, mountAnswerLinks } from './answer-links.ts'
export { appUrl, clearSessionCookie } from './browser.ts'
export { linkNewAccount } from './oidc-routes.ts'
export { issuePairing } from './pairing-routes.ts'
export { hashPassword, verifyPassword } from './passwords.ts'
export type { SignIn } from './service.ts'
export { issueSetupPath } from './setup-routes.ts'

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
