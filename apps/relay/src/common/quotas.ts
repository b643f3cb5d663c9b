import { quotas } from '@beckon/contract'
import { and, count, eq, sql } from 'drizzle-orm'
import type { RelayConfig } from '../config/index.ts'
import { placeholders, statement, type Tx } from '../db/index.ts'
import type { Caller, ChatCaller, TokenCaller } from '../platform/caller.ts'
import { describeBytes, RelayError } from '../platform/errors.ts'
import type { Platform } from '../platform/platform.ts'

/** Each throws a 429 past its quota. Rates and connections protect this process, so each replica counts its own. */
export type Quotas = {
  countRequest(caller: Caller): void
  /** Counts a held request until the returned function is called. */
  hold(caller: Caller): () => void
  /** Call it before storing the bytes, in the same write. */
  store(tx: Tx, caller: Caller | ChatCaller, bytes: number): Promise<void>
  /** How much the user stores, if that is near the quota. */
  nearQuota(userId: string): Promise<{ bytes: number; limit: number } | null>
  /** Call it after storing the question, in the same write. */
  checkOpenQuestions(tx: Tx, caller: TokenCaller): Promise<void>
}

/** What a row with these texts is counted as. */
export function rowBytes(...texts: (string | undefined)[]): number {
  return texts.reduce((sum, text) => sum + Buffer.byteLength(text ?? ''), emptyRowBytes)
}

const recountMs = 10_000
const nearBytes = 0.8 * quotas.storedBytesPerUser

function createQuotas({ config, db, clock, lifecycle }: Platform): Quotas {
  if (!config.quotas) {
    return {
      countRequest() {},
      hold: () => () => {},
      store: async () => {},
      nearQuota: async () => null,
      checkOpenQuestions: async () => {},
    }
  }
  /** When each token's bucket of requests will be full again. */
  const refilledAt = new Map<string, number>()
  const held = new Map<string, number>()
  /** Counting is slow, so a user who is at the quota is not counted again before this time. */
  const recountAt = new Map<string, number>()
  lifecycle.every('forget idle quotas', 60_000, async () => {
    for (const times of [refilledAt, recountAt])
      for (const [id, at] of times) if (at < clock.monotonic()) times.delete(id)
  })

  return {
    countRequest(caller) {
      if (caller.kind !== 'token') return
      const now = clock.monotonic()
      const interval = 1000 / quotas.requestsPerSecondPerToken
      const next = Math.max(refilledAt.get(caller.tokenId) ?? 0, now) + interval
      if (next - now > quotas.requestBurstPerToken * interval) {
        const message = `This token is over the limit of ${quotas.requestsPerSecondPerToken} requests a second. Slow down.`
        throw new RelayError('rate_limited', message, { retryAfterSeconds: 1 })
      }
      refilledAt.set(caller.tokenId, next)
    },

    hold(caller) {
      const [id, limit, whose] =
        caller.kind === 'token'
          ? [caller.tokenId, quotas.heldConnectionsPerToken, 'token']
          : [caller.userId, quotas.heldConnectionsPerUser, 'user']
      const count = held.get(id) ?? 0
      if (count >= limit) {
        const message = `This ${whose} is at the limit of ${limit} held connections. Close some, or wait for one to end.`
        throw new RelayError('quota_exceeded', message, { retryAfterSeconds: 5 })
      }
      held.set(id, count + 1)
      return () => {
        const left = (held.get(id) ?? 1) - 1
        if (left > 0) held.set(id, left)
        else held.delete(id)
      }
    },

    async store(tx, { kind, userId }, bytes) {
      // People may store 10% more than agents, so an agent that fills the quota cannot stop its user from attaching an
      // image.
      const limit = quotas.storedBytesPerUser * (kind === 'token' ? 1 : 1.1)
      if ((await addUsage(tx, userId, bytes)) <= limit) return
      if ((recountAt.get(userId) ?? 0) <= clock.monotonic()) {
        if ((await recountUsage(tx, userId, bytes)) <= limit) return
        recountAt.set(userId, clock.monotonic() + recountMs)
      }
      const message = `This user is at the limit of ${describeBytes(quotas.storedBytesPerUser)} stored. Delete old attachments or history in the app to make room.`
      throw new RelayError('quota_exceeded', message, { retryAfterSeconds: 600 })
    },

    async nearQuota(userId) {
      if ((await db.read((tx) => readUsage(tx, userId))) < nearBytes) return null
      const bytes = await db.write(async (tx) => {
        // Waits for the user's other writes, whose bytes the count would miss.
        await addUsage(tx, userId, 0)
        return recountUsage(tx, userId, 0)
      })
      return bytes < nearBytes ? null : { bytes, limit: quotas.storedBytesPerUser }
    },

    async checkOpenQuestions(tx, caller) {
      if ((await countOpenQuestions(tx, caller)) <= quotas.openQuestionsPerToken) return
      const message = `This token is at the limit of ${quotas.openQuestionsPerToken} open questions. Wait until some are answered, or withdraw them.`
      throw new RelayError('quota_exceeded', message, { retryAfterSeconds: 60 })
    },
  }
}

const counts = {
  tokens: { limit: quotas.tokensPerUser, fix: 'Revoke one that is no longer used.' },
  invitations: { limit: quotas.invitationsPerUser, fix: 'Revoke one, or wait until one is used or expires.' },
}

/** `count` includes the one that is being added. */
export function checkCount(config: RelayConfig, what: keyof typeof counts, count: number): void {
  const { limit, fix } = counts[what]
  if (!config.quotas || count <= limit) return
  throw new RelayError('quota_exceeded', `The limit of ${limit} ${what} is reached. ${fix}`, { retryAfterSeconds: 600 })
}

export function mountQuotas(platform: Platform): Quotas {
  const quotas = createQuotas(platform)
  platform.router.addGuard(quotas.countRequest)
  return quotas
}

/** Even an empty row has columns and index entries. */
const emptyRowBytes = 1_000

const growUsage = statement(({ orm, tables: { usage } }) =>
  orm
    .insert(usage)
    .values(placeholders(usage))
    .onConflictDoUpdate({ target: usage.userId, set: { bytes: sql`${usage.bytes} + excluded.bytes` } })
    .returning({ bytes: usage.bytes }),
)

/** The new total. On PostgreSQL this also makes the user's writes take turns, which keeps their counts exact. */
async function addUsage(tx: Tx, userId: string, bytes: number): Promise<number> {
  const [usage] = await tx.run(growUsage, { userId, bytes })
  return usage?.bytes ?? 0
}

/** The running total, which still holds what was deleted since the last count. */
async function readUsage({ orm, tables: { usage } }: Tx, userId: string): Promise<number> {
  return (await orm.select().from(usage).where(eq(usage.userId, userId)))[0]?.bytes ?? 0
}

/** Replaces the running total with what is really stored, plus the bytes about to be. */
export async function recountUsage({ orm, tables }: Tx, userId: string, extra: number): Promise<number> {
  const { usage, questions, attachments, updates, notes, runs } = tables
  const ownRuns = sql`select ${runs.id} from ${runs} where ${eq(runs.userId, userId)}`
  const row = sql.raw(String(emptyRowBytes))
  const stored = sql`${extra}
    + (select coalesce(sum(${questions.bytes}), 0) from ${questions} where ${eq(questions.ownerId, userId)})
    + (select coalesce(sum(${attachments.bytes}), 0) from ${attachments} where ${eq(attachments.userId, userId)})
    + (select coalesce(sum(${row} + octet_length(${runs.context})), 0) from ${runs} where ${eq(runs.userId, userId)})
    + (select coalesce(sum(${updates.bytes}), 0) from ${updates} where ${updates.runId} in (${ownRuns}))
    + (select coalesce(sum(${row} + octet_length(${notes.text})), 0) from ${notes} where ${notes.runId} in (${ownRuns}))`
  const [total] = await orm.update(usage).set({ bytes: stored }).where(eq(usage.userId, userId)).returning()
  return total?.bytes ?? 0
}

const openQuestionsOfToken = statement(({ orm, tables: { questions } }) =>
  orm
    .select({ open: count() })
    .from(questions)
    .where(
      and(
        sql`${questions.state} = 'open'`,
        eq(questions.ownerId, sql.placeholder('userId')),
        eq(questions.tokenId, sql.placeholder('tokenId')),
      ),
    ),
)

async function countOpenQuestions(tx: Tx, token: { userId: string; tokenId: string }): Promise<number> {
  const [row] = await tx.run(openQuestionsOfToken, token)
  return row?.open ?? 0
}
