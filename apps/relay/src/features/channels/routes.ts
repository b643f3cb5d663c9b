import type { Channel } from '@beckon/contract'
import type { Tx } from '../../db/index.ts'
import type { UserCaller } from '../../platform/caller.ts'
import { notFound } from '../../platform/errors.ts'
import type { Platform } from '../../platform/platform.ts'
import { requestOrigin } from '../../platform/request-origin.ts'
import { readSettings } from '../settings/index.ts'
import { findName } from '../users/index.ts'
import { destinationOf } from './kinds/index.ts'
import type { Sender } from './sender.ts'
import * as service from './service.ts'
import { type ChannelRow, findMembership } from './store.ts'

export function serveChannels({ router, db, clock, config }: Platform, sender: Sender, pushKey: string): void {
  async function ownerIdOf(tx: Tx, { userId }: UserCaller, team: string | undefined): Promise<string> {
    if (!team) return userId
    const name = await findName(tx, team)
    if (!name || !(await findMembership(tx, name.id, userId))) throw notFound('team')
    return name.id
  }

  function change(
    caller: UserCaller,
    id: string,
    work: (tx: Tx, row: ChannelRow) => Promise<ChannelRow>,
  ): Promise<Channel> {
    return db.write(async (tx) => {
      await tx.lock(`channel:${id}`)
      const row = await work(tx, await service.requireChannel(tx, caller.userId, id))
      const { language } = await readSettings(tx, caller.userId)
      return service.viewChannel(row, { language, sessionId: caller.sessionId })
    })
  }

  router.handle('GET /channels', ({ caller, query }) =>
    db.read(async (tx) => {
      const { language } = await readSettings(tx, caller.userId)
      const ownerId = await ownerIdOf(tx, caller, query.team)
      return { items: await service.listChannels(tx, ownerId, { language, sessionId: caller.sessionId }), pushKey }
    }),
  )

  router.handle('POST /channels', async ({ caller, body: channel, context }) => {
    await sender.admit(destinationOf(channel))
    const origin = requestOrigin(context, config)
    return db.write(async (tx) => {
      const ownerId = await ownerIdOf(tx, caller, 'team' in channel ? channel.team : undefined)
      await service.requireManager(tx, caller.userId, ownerId, 'team')
      const { sessionId } = caller
      return service.addChannel(tx, { ownerId, channel, now: clock.now(), sessionId, origin })
    })
  })

  router.handle('PATCH /channels/:id', ({ caller, params, body }) =>
    change(caller, params.id, (tx, row) => service.changeChannel(tx, row, body)),
  )

  router.handle('PUT /channels/:id/subscription', async ({ caller, params, body: subscription }) => {
    await sender.admit(destinationOf({ kind: 'webpush', subscription }))
    const { sessionId } = caller
    return change(caller, params.id, (tx, row) => service.resubscribe(tx, row, { subscription, sessionId }))
  })

  router.handle('DELETE /channels/:id', ({ caller, params }) =>
    db.write(async (tx) => service.removeChannel(tx, await service.requireChannel(tx, caller.userId, params.id))),
  )
}
