// A user's launchers, and the one request that each of them holds.
import { limits, type Machine, type MachineReport, type MachineRequest, quotas } from '@beckon/contract'
import { and, count, desc, eq, lt, lte, sql } from 'drizzle-orm'
import type { Context } from 'hono'
import { actOf, recordAudit } from '../../common/audit.ts'
import type { Quotas } from '../../common/quotas.ts'
import { type Row, statement, type Tx } from '../../db/index.ts'
import { announce, topics } from '../../platform/announce.ts'
import type { Caller, TokenCaller, UserCaller } from '../../platform/caller.ts'
import { notFound, RelayError } from '../../platform/errors.ts'
import { newId } from '../../platform/ids.ts'
import type { Platform } from '../../platform/platform.ts'
import { Watch } from '../../platform/watch.ts'

type MachineRow = Row<'machines'>

/** Gives all that a machine still has to do, of one feature's requests. */
export type RequestSource = (tx: Tx, machineId: string) => Promise<MachineRequest[]>

export type Machines = {
  /** A feature that stores a request calls `wakeMachine` in the same write. */
  addSource(source: RequestSource): void
  list(caller: UserCaller): Promise<Machine[]>
  watch(
    caller: TokenCaller,
    id: string,
    report: MachineReport,
    wait: { seconds: number; context: Context },
  ): Promise<MachineRequest[]>
  forget(caller: UserCaller | TokenCaller, id: string): Promise<void>
  markOffline(): Promise<void>
}

/** How long a launcher stays online after its watch should have been renewed. */
const graceMs = 15_000
/** A launcher breaks its own watch to report a change, and is back within this time. */
const comeBackMs = 2_000
const keptOfflineMs = 90 * 24 * 3600 * 1000

const machineTopic = (id: string): string => `machine:${id}`

export const wakeMachine = (tx: Tx, id: string): void => tx.wake(machineTopic(id))

export function viewMachine({ id, name, onlineUntil, folders, clients }: MachineRow, now: number): Machine {
  return { id, name, online: (onlineUntil ?? 0) > now, folders, clients }
}

/** A machine is its token's and its user's. */
export async function findMachine(tx: Tx, caller: Caller, id: string): Promise<MachineRow | undefined> {
  const { machines } = tx.tables
  const isTheirs = caller.kind === 'token' ? eq(machines.tokenId, caller.tokenId) : eq(machines.userId, caller.userId)
  const [machine] = await tx.orm
    .select()
    .from(machines)
    .where(and(eq(machines.id, id), isTheirs))
  return machine
}

/** Machines may share a token, and a laptop may change its name. So the name decides only between several. */
export async function machineOfRun(tx: Tx, run: Row<'runs'>): Promise<MachineRow | undefined> {
  const { machines } = tx.tables
  const found = await tx.orm
    .select()
    .from(machines)
    .where(and(eq(machines.userId, run.userId), eq(machines.tokenId, run.tokenId)))
    .orderBy(desc(machines.seenAt))
  return found.length === 1 ? found[0] : found.find(({ name }) => name === run.context.host)
}

export function createMachines(platform: Platform, { hold }: Quotas): Machines {
  const { db, clock, config, router } = platform
  const sources: RequestSource[] = []

  async function requireRoom({ orm, tables: { machines } }: Tx, userId: string): Promise<void> {
    const [found] = await orm.select({ all: count() }).from(machines).where(eq(machines.userId, userId))
    if (!config.quotas || (found?.all ?? 0) < quotas.machinesPerUser) return
    const message = `The limit of ${quotas.machinesPerUser} launchers is reached. Revoke the token of one that is no longer used.`
    throw new RelayError('quota_exceeded', message, { retryAfterSeconds: 600 })
  }

  async function renew(tx: Tx, caller: TokenCaller, row: MachineRow, context: Context): Promise<void> {
    const { machines } = tx.tables
    await tx.lock(`machines:${caller.userId}`)
    const before = await findMachine(tx, caller, row.id)
    if (!before) await requireRoom(tx, caller.userId)
    const stored = await tx.orm
      .insert(machines)
      .values(row)
      .onConflictDoUpdate({ target: machines.id, set: row, setWhere: eq(machines.tokenId, caller.tokenId) })
      .returning({ id: machines.id })
    if (stored.length === 0) throw notFound('machine')

    for (const folder of new Set(row.folders.filter((one) => !before?.folders.includes(one)))) {
      const allowed = { action: 'launch.allowed', user: caller.name, detail: `${row.name}: ${folder}` } as const
      await recordAudit(tx, { ...actOf(context, platform, caller), ...allowed })
    }
    const [was, is] = [before, row].map((one) => JSON.stringify(one && viewMachine(one, row.seenAt)))
    if (was !== is) announce(tx, caller.userId, { type: 'machines' })
  }

  async function requestsFor(tx: Tx, id: string, known: string[]): Promise<MachineRequest[]> {
    const requests: MachineRequest[] = []
    for (const source of sources) requests.push(...(await source(tx, id)))
    return requests.filter((request) => !known.includes(request.id))
  }

  async function disconnect({ orm, tables: { machines } }: Tx, { id, heartbeatId }: MachineRow): Promise<void> {
    await orm
      .update(machines)
      .set({ onlineUntil: clock.now() + comeBackMs })
      .where(and(eq(machines.id, id), eq(machines.heartbeatId, heartbeatId)))
  }

  return {
    addSource: (source) => void sources.push(source),

    list: ({ userId }) =>
      db.read(async ({ orm, tables: { machines } }) => {
        const mine = eq(machines.userId, userId)
        const rows = await orm.select().from(machines).where(mine).orderBy(machines.name, machines.id)
        return rows.map((row) => viewMachine(row, clock.now()))
      }),

    async watch(caller, id, { known, ...report }, wait) {
      const { context } = wait
      const { userId, tokenId } = caller
      const seconds = Math.min(wait.seconds, limits.pollSeconds)
      const seenAt = clock.now()
      const onlineUntil = seenAt + Math.ceil(seconds * 1000) + graceMs
      const row = { ...report, id, userId, tokenId, seenAt, onlineUntil, heartbeatId: newId(seenAt) }
      const release = hold(caller)
      // Subscribed before the first read, so that nothing between the two is missed.
      const watch = new Watch(platform, { context, topics: [machineTopic(id), topics.access(userId)], seconds })
      try {
        const waiting = await db.write(async (tx) => {
          await renew(tx, caller, row, context)
          return requestsFor(tx, id, known)
        })
        if (waiting.length > 0) return waiting
        await watch.next()
        if (watch.ended === 'disconnected') await db.write((tx) => disconnect(tx, row))
        await router.authenticate(context, ['token'])
        return await db.read((tx) => requestsFor(tx, id, known))
      } finally {
        watch.close()
        release()
      }
    },

    forget: (caller, id) =>
      db.write(async (tx) => {
        if (!(await findMachine(tx, caller, id))) throw notFound('machine')
        await tx.orm.delete(tx.tables.machines).where(eq(tx.tables.machines.id, id))
        announce(tx, caller.userId, { type: 'machines' })
      }),

    markOffline: () =>
      db.write(async (tx) => {
        for (const { id, userId } of await tx.run(markLapsed, { now: clock.now() })) {
          announce(tx, userId, { type: 'machines' })
          // A relay that slept along with the machine still holds its watch.
          wakeMachine(tx, id)
        }
        await tx.run(deleteUnseen, { since: clock.now() - keptOfflineMs })
      }),
  }
}

const markLapsed = statement(({ orm, tables: { machines } }) =>
  orm
    .update(machines)
    .set({ onlineUntil: null })
    .where(lte(machines.onlineUntil, sql.placeholder('now')))
    .returning({ id: machines.id, userId: machines.userId }),
)

const deleteUnseen = statement(({ orm, tables: { machines } }) =>
  orm.delete(machines).where(lt(machines.seenAt, sql.placeholder('since'))),
)
