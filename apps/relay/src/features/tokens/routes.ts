import type { Context } from 'hono'
import { accessChanged, announce } from '../../platform/announce.ts'
import type { Caller } from '../../platform/caller.ts'
import { notFound } from '../../platform/errors.ts'
import type { Platform } from '../../platform/platform.ts'
import { actOf, recordAudit } from '../audit/index.ts'
import { callOffUpdates } from '../notifications/index.ts'
import type { Questions } from '../questions/index.ts'
import { checkCount } from '../quotas/index.ts'
import { lapseRuns } from '../runs/index.ts'
import { deleteToken, listTokens } from '../users/index.ts'
import { createToken, tokenTerms } from './service.ts'

export function mountTokens(platform: Platform, { questions }: { questions: Questions }): void {
  const { router, db } = platform

  /** No other token can receive the answers to a revoked one's questions, so nobody is left to answer them in vain. */
  async function revoke(context: Context, caller: Caller, tokenId: string): Promise<void> {
    const { userId, name } = caller
    const act = actOf(context, platform, caller)
    await db.write(async (tx) => {
      const token = await deleteToken(tx, userId, tokenId)
      if (!token) throw notFound('token')
      await lapseRuns(tx, { userId, tokenId, now: act.now })
      await callOffUpdates(tx, { userId, tokenId, now: act.now })
      await recordAudit(tx, { ...act, action: 'token.revoked', user: name, detail: token.label })
      accessChanged(tx, userId)
      announce(tx, userId, { type: 'resync' })
    })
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
      }
    })
  })

  router.handle('DELETE /tokens/current', ({ caller, context }) => revoke(context, caller, caller.tokenId))
  router.handle('DELETE /tokens/:id', ({ caller, params, context }) => revoke(context, caller, params.id))
}
