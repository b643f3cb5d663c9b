import type { Context } from 'hono'
import { actOf } from '../../common/audit.ts'
import { checkCount } from '../../common/quotas.ts'
import type { Caller } from '../../platform/caller.ts'
import { notFound } from '../../platform/errors.ts'
import type { Platform } from '../../platform/platform.ts'
import { listTokens } from '../accounts/index.ts'
import type { Questions } from '../questions/index.ts'
import { createToken, revokeToken, tokenTerms } from './tokens.ts'

export { mountDeviceFlow } from './device-flow.ts'
export { mountOAuth, type OAuth } from './oauth-routes.ts'
export { createToken, pruneLogins, tokenTerms } from './tokens.ts'

export function mountTokens(platform: Platform, { questions }: { questions: Questions }): void {
  const { router, db } = platform

  /** Also withdraws the token's open questions, since no agent could receive their answers. */
  async function revoke(context: Context, caller: Caller, tokenId: string): Promise<void> {
    const act = actOf(context, platform, caller)
    const which = { userId: caller.userId, tokenId, byItself: caller.kind === 'token' }
    if (!(await db.write((tx) => revokeToken(tx, which, act)))) throw notFound('token')
    await questions.withdrawOrphans()
  }

  router.handle('GET /tokens', async ({ caller }) => ({ items: await db.read((tx) => listTokens(tx, caller.userId)) }))

  router.handle('POST /tokens', ({ caller, body, context }) => {
    const act = actOf(context, platform, caller)
    return db.write(async (tx) => {
      checkCount(platform.config, 'tokens', (await listTokens(tx, caller.userId)).length + 1)
      const terms = await tokenTerms(tx, caller.userId, body, act.now)
      const { label, team, expiresAt } = terms
      return {
        ...(await createToken(tx, caller.userId, terms, act)),
        label,
        team,
        expiresAt,
        createdAt: act.now,
        lastUsedAt: null,
        agentVersion: null,
      }
    })
  })

  router.handle('DELETE /tokens/current', ({ caller, context }) => revoke(context, caller, caller.tokenId))
  router.handle('DELETE /tokens/:id', ({ caller, params, context }) => revoke(context, caller, params.id))
}
