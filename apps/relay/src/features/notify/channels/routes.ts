import { isDeepStrictEqual } from 'node:util'
import { type Channel, type NewChannel, quotas } from '@beckon/contract'
import type { Context } from 'hono'
import type { Tx } from '../../../db/index.ts'
import type { UserCaller } from '../../../platform/caller.ts'
import { notFound } from '../../../platform/errors.ts'
import type { Platform } from '../../../platform/platform.ts'
import { requestOrigin } from '../../../platform/request-origin.ts'
import { findName } from '../../accounts/index.ts'
import { forgetTold, queueOwed } from '../owed.ts'
import * as service from './channels.ts'
import { forReader } from './failures.ts'
import { destinationOf } from './kinds/index.ts'
import type { Sender } from './sender.ts'
import { type ChannelRow, findMembership, lockChannels } from './store.ts'

type Change = { caller: UserCaller; context: Context; params: { id: string } }

export function serveChannels({ router, db, clock, config }: Platform, sender: Sender, pushKey: string): void {
  async function ownerIdOf(tx: Tx, { userId }: UserCaller, team: string | undefined): Promise<string> {
    if (!team) return userId
    const name = await findName(tx, team)
    if (!name || !(await findMembership(tx, name.id, userId))) throw notFound('team')
    return name.id
  }

  /** `target` is where the channel is to send from now on, if that changes. */
  function change(
    request: Change,
    target: NewChannel | undefined,
    work: (tx: Tx, row: ChannelRow) => Promise<ChannelRow>,
  ): Promise<Channel> {
    const find = (tx: Tx): Promise<ChannelRow> => service.requireChannel(tx, request.caller.userId, request.params.id)
    return forReader(db, request, async (reader) => {
      const { ownerId } = await db.read(find)
      if (target) await sender.admit(destinationOf(target))
      return db.write(async (tx) => {
        await lockChannels(tx, ownerId)
        const before = await find(tx)
        const row = await work(tx, before)
        if (row.address !== before.address) await forgetTold(tx, row.id)
        // The app renews its subscription each time that it opens, which mends nothing unless it is another one.
        if (!isDeepStrictEqual(row, before)) await queueOwed(tx, row, clock.now())
        return service.viewChannel(row, reader)
      })
    })
  }

  router.handle('GET /channels', ({ caller, query, context }) =>
    forReader(db, { caller, context }, (reader) =>
      db.read(async (tx) => ({
        items: await service.listChannels(tx, await ownerIdOf(tx, caller, query.team), reader),
        pushKey,
      })),
    ),
  )

  router.handle('POST /channels', ({ caller, body: channel, context }) =>
    forReader(db, { caller, context }, async (reader) => {
      await sender.admit(destinationOf(channel))
      const from = { sessionId: caller.sessionId, origin: requestOrigin(context, config) }
      const limit = config.quotas ? quotas.channelsPerUser : undefined
      return db.write(async (tx) => {
        const ownerId = await ownerIdOf(tx, caller, 'team' in channel ? channel.team : undefined)
        await service.requireManager(tx, caller.userId, ownerId, 'team')
        const row = await service.addChannel(tx, { ownerId, channel, now: clock.now(), limit, ...from })
        await queueOwed(tx, row, clock.now())
        return service.viewChannel(row, reader)
      })
    }),
  )

  router.handle('PATCH /channels/:id', (request) =>
    change(request, undefined, (tx, row) => service.changeChannel(tx, row, request.body, clock.now())),
  )

  router.handle('PUT /channels/:id/address', (request) =>
    change(request, request.body, (tx, row) => service.correctAddress(tx, row, request.body, clock.now())),
  )

  router.handle('PUT /channels/:id/subscription', (request) => {
    const renewal = { subscription: request.body, sessionId: request.caller.sessionId }
    const target = { kind: 'webpush', subscription: request.body } as const
    return change(request, target, (tx, row) => service.resubscribe(tx, row, renewal))
  })

  router.handle('DELETE /channels/:id', ({ caller, params }) =>
    db.write(async (tx) => service.removeChannel(tx, await service.requireChannel(tx, caller.userId, params.id))),
  )
}
