// What a person asks of a launcher: to start an agent, to continue one, or to end one.
import { confirmationHeader, type Launch, type NewLaunch, quotas, type RunLauncher } from '@beckon/contract'
import { and, count, desc, eq, gt, isNotNull, isNull, ne, or } from 'drizzle-orm'
import type { Context } from 'hono'
import { actOf, recordAudit } from '../../common/audit.ts'
import { readSettings } from '../../common/settings.ts'
import type { NewRow, Row, Tx } from '../../db/index.ts'
import type { UserCaller } from '../../platform/caller.ts'
import { keyReused, notFound, RelayError } from '../../platform/errors.ts'
import { hashSecret, newId } from '../../platform/ids.ts'
import type { Platform } from '../../platform/platform.ts'
import { getUser, spendConfirmation } from '../accounts/index.ts'
import { requireRun } from '../runs/index.ts'
import { findMachine, machineOfRun, viewMachine, wakeMachine } from './machines.ts'
import { announceLaunch, failures, findLaunch, type LaunchRow, viewLaunch } from './store.ts'

type Requests = {
  launch(caller: UserCaller, body: NewLaunch, idempotencyKey: string | undefined, context: Context): Promise<Launch>
  end(caller: UserCaller, runId: string, context: Context): Promise<void>
  list(caller: UserCaller): Promise<Launch[]>
  read(caller: UserCaller, id: string): Promise<Launch>
  remove(caller: UserCaller, id: string): Promise<void>
  ofRun(caller: UserCaller, runId: string): Promise<RunLauncher>
}

const hourMs = 3_600_000
const mostListed = 50

export function createRequests(platform: Platform): Requests {
  const { db, clock, config } = platform

  async function requirePasskey(tx: Tx, caller: UserCaller, { req }: Context): Promise<void> {
    if (!(await getUser(tx, caller.userId)).passkeyToApprove) return
    const given = { code: req.header(confirmationHeader), purpose: `${req.method} ${req.path}`, now: clock.now() }
    if (await spendConfirmation(tx, caller, given)) return
    const message = 'Starting an agent needs your passkey, so nothing was sent. Reload the app, and send it again.'
    throw new RelayError('passkey_required', message)
  }

  async function requireRoom({ orm, tables: { launches } }: Tx, userId: string): Promise<void> {
    const recent = and(eq(launches.userId, userId), gt(launches.createdAt, clock.now() - hourMs))
    const [found] = await orm
      .select({ all: count() })
      .from(launches)
      .where(and(recent, ne(launches.kind, 'end')))
    if (!config.quotas || (found?.all ?? 0) < quotas.launchesPerHour) return
    const message = `The limit of ${quotas.launchesPerHour} launches in an hour is reached. Send it again later.`
    throw new RelayError('quota_exceeded', message, { retryAfterSeconds: 600 })
  }

  async function insert(tx: Tx, values: Omit<NewRow<'launches'>, 'id' | 'createdAt'>): Promise<LaunchRow> {
    const createdAt = clock.now()
    const [row] = await tx.orm
      .insert(tx.tables.launches)
      .values({ ...values, id: newId(createdAt), createdAt })
      .returning()
    if (!row) throw new Error('The launch was not stored.')
    wakeMachine(tx, row.machineId)
    announceLaunch(tx, row)
    return row
  }

  return {
    launch: (caller, body, idempotencyKey, context) =>
      db.write(async (tx) => {
        const { userId } = caller
        const { machineId = '', runId, folder, client, prompt, worktree = false } = body
        const fingerprint = hashSecret(JSON.stringify([machineId, runId, folder, client, prompt, worktree]))
        await lockLaunches(tx, userId)
        const earlier = idempotencyKey && (await findByKey(tx, userId, idempotencyKey))
        if (earlier && earlier.fingerprint !== fingerprint) throw keyReused('launch')
        if (earlier) return viewLaunch(earlier)

        const run = runId ? await requireRun(tx, caller, runId) : undefined
        const machine = run ? await requireLauncher(tx, run) : await findMachine(tx, caller, machineId)
        if (!machine) throw notFound('machine')
        if (run && (await launchesOfRun(tx, run)).some(({ state }) => state === 'requested')) throw underWay()
        await requirePasskey(tx, caller, context)
        await requireRoom(tx, userId)

        const { remoteMode } = await readSettings(tx, userId)
        const row = await insert(tx, {
          ...{ userId, machineId: machine.id, idempotencyKey, fingerprint, runId, folder, client, prompt, worktree },
          kind: run ? 'continue' : 'start',
          ...(remoteMode ? { state: 'requested' } : failures.remoteModeOff),
        })
        const detail = `${machine.name}: ${run ? run.context.directory : folder} (${run ? run.context.client : client})`
        const act = actOf(context, platform, caller)
        await recordAudit(tx, { ...act, action: 'launch.requested', user: caller.name, detail })
        return viewLaunch(row)
      }),

    end: (caller, runId, context) =>
      db.write(async (tx) => {
        await lockLaunches(tx, caller.userId)
        const run = await requireRun(tx, caller, runId)
        const earlier = await launchesOfRun(tx, run)
        if (!earlier.some(hasStarted)) {
          throw new RelayError('conflict', 'No launcher started this agent. Stop it here, or close its terminal.')
        }
        const machine = await requireLauncher(tx, run)
        const requested = earlier.find(({ state }) => state === 'requested')
        if (requested?.kind === 'end') return
        if (requested) throw underWay()
        const { userId } = caller
        await insert(tx, { userId, machineId: machine.id, kind: 'end', state: 'requested', runId, worktree: false })
        const detail = `${machine.name}: ${run.context.directory} (${run.context.client})`
        const act = actOf(context, platform, caller)
        await recordAudit(tx, { ...act, action: 'launch.ended', user: caller.name, detail })
      }),

    list: ({ userId }) =>
      db.read(async ({ orm, tables: { launches } }) => {
        const rows = await orm
          .select()
          .from(launches)
          .where(and(eq(launches.userId, userId), isNotNull(launches.prompt)))
          .orderBy(desc(launches.createdAt), desc(launches.id))
          .limit(mostListed)
        return rows.map(viewLaunch)
      }),

    read: (caller, id) => db.read(async (tx) => viewLaunch(await requireOwn(tx, caller, id))),

    remove: (caller, id) =>
      db.write(async (tx) => {
        const { launches } = tx.tables
        const row = await requireOwn(tx, caller, id)
        const untaken = and(eq(launches.state, 'requested'), isNull(launches.taker))
        // The row stays, so that a late retry of its request starts nothing.
        const erased = await tx.orm
          .update(launches)
          .set({ ...(row.state === 'failed' ? {} : failures.cancelled), prompt: null })
          .where(and(eq(launches.id, id), or(eq(launches.state, 'failed'), untaken)))
          .returning({ id: launches.id })
        if (erased.length === 0) {
          throw new RelayError('conflict', 'Its machine has taken this launch. Once it has started, end the agent.')
        }
        announceLaunch(tx, row)
      }),

    ofRun: (caller, runId) =>
      db.read(async (tx) => {
        const run = await requireRun(tx, caller, runId)
        const machine = await machineOfRun(tx, run)
        const all = await launchesOfRun(tx, run)
        const [latest] = all
        const unsettled = latest?.state === 'started' ? undefined : latest
        return {
          machine: machine ? viewMachine(machine, clock.now()) : null,
          launched: all.some(hasStarted),
          terminal: all.find(hasStarted)?.terminal ?? null,
          launch: unsettled?.prompt ? viewLaunch(unsettled) : null,
          ending:
            unsettled?.kind === 'end'
              ? { state: unsettled.state, error: unsettled.error, cause: unsettled.cause }
              : null,
        }
      }),
  }
}

/** The limit, and the rule of one request for a run at a time, each span several rows. */
const lockLaunches = (tx: Tx, userId: string): Promise<void> => tx.lock(`launches:${userId}`)

const hasStarted = ({ kind, state }: LaunchRow): boolean => kind !== 'end' && state === 'started'

const underWay = (): RelayError =>
  new RelayError('conflict', 'This run is already being continued or ended, so nothing was sent. Wait for that.')

async function requireLauncher(tx: Tx, run: Row<'runs'>): Promise<Row<'machines'>> {
  const machine = await machineOfRun(tx, run)
  if (machine) return machine
  throw new RelayError(
    'conflict',
    "This run's machine has no launcher. Run `beckon launcher allow` in its folder there.",
  )
}

async function requireOwn(tx: Tx, { userId }: UserCaller, id: string): Promise<LaunchRow> {
  const row = await findLaunch(tx, id)
  if (row?.userId !== userId || row.kind === 'end') throw notFound('launch')
  return row
}

async function findByKey(
  { orm, tables: { launches } }: Tx,
  userId: string,
  key: string,
): Promise<LaunchRow | undefined> {
  const [row] = await orm
    .select()
    .from(launches)
    .where(and(eq(launches.userId, userId), eq(launches.idempotencyKey, key)))
  return row
}

/** Latest first. */
function launchesOfRun({ orm, tables: { launches } }: Tx, run: Row<'runs'>): PromiseLike<LaunchRow[]> {
  return orm
    .select()
    .from(launches)
    .where(and(eq(launches.runId, run.id), eq(launches.userId, run.userId)))
    .orderBy(desc(launches.createdAt), desc(launches.id))
}
