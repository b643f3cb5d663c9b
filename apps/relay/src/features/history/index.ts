import type { Quotas } from '../../common/quotas.ts'
import { download } from '../../platform/download.ts'
import type { Platform } from '../../platform/platform.ts'
import type { RouteRequest } from '../../platform/router.ts'
import { createDeleting } from './deleting.ts'
import { csv, type Format, json } from './export.ts'
import { mountIndexing } from './indexing.ts'
import { createReading, listProjects, type Scope, teamIdByName } from './reading.ts'
import { mountErasing } from './retention.ts'

export { mountRetention } from './retention.ts'

type Filtered = RouteRequest<'GET /history/export.json'>

export function mountHistory(platform: Platform, { quotas }: { quotas: Quotas }): void {
  const { router, db, clock } = platform
  const reading = createReading(platform)
  const deleting = createDeleting(platform)
  mountErasing(platform)
  mountIndexing(platform)

  async function scopeOf({ caller, query, context }: Filtered): Promise<Scope> {
    const teamId = await db.read((tx) => teamIdByName(tx, caller, query.team))
    return { caller, teamId, filter: query, signal: context.req.raw.signal }
  }

  async function exportAs(request: Filtered, format: Format): Promise<Response> {
    const day = new Date(clock.now()).toISOString().slice(0, 10)
    return download(request.context, {
      name: `beckon-history-${day}.${format.extension}`,
      type: format.mediaType,
      chunks: format.write(reading.everything(await scopeOf(request))),
      checkAccess: () => router.authenticate(request.context, ['user']),
    })
  }

  router.handle('GET /history', async (request) => reading.page(await scopeOf(request), request.query))
  router.handle('GET /history/projects', ({ caller, query }) =>
    db.read(async (tx) => ({ items: await listProjects(tx, caller, await teamIdByName(tx, caller, query.team)) })),
  )
  router.handle('GET /history/export.json', (request) => exportAs(request, json))
  router.handle('GET /history/export.csv', (request) => exportAs(request, csv))
  router.handle('DELETE /history', ({ caller }) => deleting.all(caller))
  router.handle('DELETE /history/:id', ({ caller, params }) => deleting.one(caller, params.id))
  router.handle('GET /storage', async ({ caller }) => ({ nearQuota: await quotas.nearQuota(caller.userId) }))
  router.handle('GET /storage/attachments', async ({ caller }) => ({ items: await deleting.oldAttachments(caller) }))
  router.handle('DELETE /storage/attachments', ({ caller, query }) => deleting.attachments(caller, query.olderThanDays))
}
