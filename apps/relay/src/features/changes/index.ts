// Passes a person's request for a run's changes to its machine, and the reply back. The two may reach different
// replicas, so both go through a row. It is deleted as soon as the person's request ends.
import type { Changes, ChangesRead, ChangesRequest, MachineRequest, Since } from '@beckon/contract'
import { and, count, eq, gt, inArray, isNull, lt } from 'drizzle-orm'
import type { Context } from 'hono'
import type { Quotas } from '../../common/quotas.ts'
import { readSettings } from '../../common/settings.ts'
import { deleteSome, inBatches, type Tx } from '../../db/index.ts'
import { topics } from '../../platform/announce.ts'
import type { TokenCaller, UserCaller } from '../../platform/caller.ts'
import { notFound, RelayError } from '../../platform/errors.ts'
import { newId } from '../../platform/ids.ts'
import type { Platform } from '../../platform/platform.ts'
import { Watch } from '../../platform/watch.ts'
import { type Machines, machineOfRun, viewMachine, wakeMachine } from '../launches/index.ts'
import { reachOf, requireRun } from '../runs/index.ts'

const waitSeconds = 25
/** Each reply may hold 5 MiB. */
const mostAtOnce = 5

const replied = (id: string): string => `changes:${id}`

export function mountChanges(platform: Platform, { quotas, machines }: { quotas: Quotas; machines: Machines }): void {
  const { db, clock, router, lifecycle } = platform
  const oldestAwaited = (): number => clock.now() - waitSeconds * 1000

  /** Gives the reason if there is nobody to ask. */
  async function request(
    tx: Tx,
    caller: UserCaller,
    runId: string,
    asked: ChangesRequest,
  ): Promise<Changes | undefined> {
    const { changeRequests, runs } = tx.tables
    const run = await requireRun(tx, caller, runId)
    if (!(await readSettings(tx, caller.userId)).remoteMode) return { problem: 'remote_off' }
    const reach = reachOf(run, clock.now())
    // A run hears through its own watch. Without one, its machine's launcher reads the same snapshots.
    const machine = reach === 'online' ? undefined : await machineOfRun(tx, run)
    if (reach === 'online' && !run.progress) return { problem: 'no_hooks' }
    if (reach !== 'online' && !machine) return { problem: reach }
    if (machine && !viewMachine(machine, clock.now()).online) return { problem: 'offline' }

    await tx.lock(`changes:${caller.userId}`)
    const [open] = await tx.orm
      .select({ count: count() })
      .from(changeRequests)
      .innerJoin(runs, eq(runs.id, changeRequests.runId))
      .where(and(eq(runs.userId, caller.userId), gt(changeRequests.createdAt, oldestAwaited())))
    if (Number(open?.count) >= mostAtOnce) {
      const message = `You are already waiting for ${mostAtOnce} diffs. Try again in a moment.`
      throw new RelayError('rate_limited', message, { retryAfterSeconds: 5 })
    }
    await tx.orm.insert(changeRequests).values({ ...asked, runId, machineId: machine?.id, createdAt: clock.now() })
    if (machine) wakeMachine(tx, machine.id)
    else tx.wake(topics.news(runId))
    return undefined
  }

  async function ask(caller: UserCaller, runId: string, since: Since, context: Context): Promise<Changes> {
    const id = newId(clock.now())
    const release = quotas.hold(caller)
    const watch = new Watch(platform, { context, topics: [replied(id)], seconds: waitSeconds })
    try {
      const refusal = await db.write((tx) => request(tx, caller, runId, { id, since }))
      if (refusal) return refusal
      do await watch.next()
      while (!watch.ended && (await db.read((tx) => isUnanswered(tx, id))))
      const [row] = await db.write(({ orm, tables: { changeRequests } }) =>
        orm.delete(changeRequests).where(eq(changeRequests.id, id)).returning(),
      )
      // The session may have been revoked meanwhile.
      await router.authenticate(context, ['user'])
      return row?.reply ?? { problem: 'no_answer' }
    } finally {
      watch.close()
      release()
    }
  }

  async function reply(tx: Tx, { tokenId }: TokenCaller, id: string, read: ChangesRead): Promise<void> {
    const { changeRequests, runs } = tx.tables
    const ownRuns = tx.orm.select({ id: runs.id }).from(runs).where(eq(runs.tokenId, tokenId))
    const stored = await tx.orm
      .update(changeRequests)
      .set({ reply: read })
      .where(and(eq(changeRequests.id, id), isNull(changeRequests.reply), inArray(changeRequests.runId, ownRuns)))
      .returning({ id: changeRequests.id })
    if (stored.length === 0) throw notFound('open request for changes')
    tx.wake(replied(id))
  }

  router.handle('GET /runs/:id/changes', ({ caller, params, query, context }) =>
    ask(caller, params.id, query.since, context),
  )
  router.handle('PUT /changes/:id', ({ caller, params, body }) => db.write((tx) => reply(tx, caller, params.id, body)))
  machines.addSource(forLauncher)
  // A relay that was killed leaves its rows.
  lifecycle.every('drop requests for changes', 60_000, () =>
    inBatches(db, (tx, limit) => {
      const { changeRequests } = tx.tables
      return deleteSome(tx, changeRequests, limit, lt(changeRequests.createdAt, oldestAwaited() - 10_000))
    }),
  )
}

async function isUnanswered({ orm, tables: { changeRequests } }: Tx, wanted: string): Promise<boolean> {
  const { id, reply } = changeRequests
  const found = await orm
    .select({ id })
    .from(changeRequests)
    .where(and(eq(id, wanted), isNull(reply)))
  return found.length > 0
}

async function forLauncher({ orm, tables: { changeRequests } }: Tx, machine: string): Promise<MachineRequest[]> {
  const { id, runId, since, machineId, reply } = changeRequests
  const rows = await orm
    .select({ id, runId, since })
    .from(changeRequests)
    .where(and(eq(machineId, machine), isNull(reply)))
  return rows.map((row) => ({ kind: 'changes', ...row }))
}
