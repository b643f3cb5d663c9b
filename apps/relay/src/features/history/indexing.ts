// Keeps the index of history up to date, in small steps outside any caller's write.
import { desc, eq, inArray, isNull, sql } from 'drizzle-orm'
import { type SearchIndex, searchIndexOf, type Tx } from '../../db/index.ts'
import type { Platform } from '../../platform/platform.ts'
import { loadAnyReports } from './reports.ts'
import { searchableOf } from './searchable.ts'
import { loadAnyTexts } from './store.ts'
import { termsOf } from './terms.ts'

const everyMs = 5_000
const rowsAtOnce = 100
/** The work of one step, in terms added. */
const stepCost = 20_000
/** SQLite removes each term from the page that holds it, while it adds many as one new page. */
const removalCost = 20
/** How many times as long as a step took to rest after it. A search finds what waits, so only removing is urgent. */
const restAfter = { adding: 15, removing: 1 }

export function mountIndexing({ db, clock, lifecycle }: Platform): void {
  const index = searchIndexOf(db)
  let cancelRest = (): void => {}
  // The last relay may have been killed between removing and purging.
  let removed = true

  const runSooner = lifecycle.every('index history', everyMs, async () => {
    cancelRest()
    const due = await db.read((tx) => findDue(tx, index))
    if (removed && due !== 'removing') await db.purge?.()
    removed = due === 'removing'
    if (!due) return
    const start = clock.monotonic()
    const more = await db.write(async (tx) => {
      await tx.lock('search index')
      return due === 'removing' ? removeSome(tx, index) : addSome(tx, index)
    })
    if (more && !lifecycle.stopping) cancelRest = clock.after((clock.monotonic() - start) * restAfter[due], runSooner)
  })
  lifecycle.onStop(() => cancelRest())
}

async function findDue({ orm }: Tx, { entries, queue }: SearchIndex): Promise<keyof typeof restAfter | null> {
  const due = sql<keyof typeof restAfter | null>`case
    when exists (select 1 from ${entries} where id is null) then 'removing'
    when exists (select 1 from ${queue}) then 'adding' end`
  return (await orm.select({ due }).from(sql`(select 1) as one`))[0]?.due ?? null
}

/** The first rows that one step can afford, and always at least one. */
function affordable<Row>(rows: Row[], costOf: (row: Row) => number): Row[] {
  const chosen: Row[] = []
  let cost = 0
  for (const row of rows) {
    if (cost >= stepCost) break
    cost += costOf(row)
    chosen.push(row)
  }
  return chosen
}

/** Removes the entries of what was deleted. Another step always follows, to empty SQLite's log after the last. */
async function removeSome({ orm }: Tx, { entries }: SearchIndex): Promise<boolean> {
  const number = sql`number`.mapWith(Number)
  const rows = await orm
    .select({ number, size: entries.size })
    .from(entries)
    .where(isNull(entries.id))
    .limit(rowsAtOnce)
  const numbers = affordable(rows, ({ size }) => size * removalCost).map((row) => row.number)
  await orm.delete(entries).where(inArray(number, numbers))
  return true
}

/** Takes the latest changes first, so that they do not wait behind an old history. Says whether others are left. */
async function addSome(tx: Tx, { entries, queue }: SearchIndex): Promise<boolean> {
  const { orm, tables } = tx
  const { questions, updates } = tables
  const bytes = sql`coalesce(${questions.bytes}, ${updates.bytes}, 0)`.mapWith(Number)
  const waiting = await orm
    .select({ number: queue.number, id: queue.id, bytes, storedSize: entries.size })
    .from(queue)
    .leftJoin(questions, eq(questions.id, queue.id))
    .leftJoin(updates, eq(updates.id, queue.id))
    .leftJoin(entries, eq(entries.id, queue.id))
    .orderBy(desc(queue.number))
    .limit(rowsAtOnce)
  // Two bytes of text make about one term.
  const taken = affordable(waiting, (row) => row.bytes / 2 + (row.storedSize ?? 0) * removalCost)
  const ids = [...new Set(taken.map(({ id }) => id))]

  const made = [
    ...(await loadAnyTexts(tx, ids)).map((row) => entry(row.id, termsOf(searchableOf(row), row.ownerId, row.routed))),
    ...(await loadAnyReports(tx, ids)).map((row) => entry(row.id, termsOf(searchableOf(row), row.userId, false))),
  ]
  if (made.length > 0) {
    await orm
      .insert(entries)
      .values(made)
      .onConflictDoUpdate({
        target: entries.id,
        set: { size: sql`excluded.size`, terms: sql`excluded.terms` },
        setWhere: sql`${entries.terms} <> excluded.terms`,
      })
  }
  const gone = ids.filter((id) => !made.some((one) => one.id === id))
  if (gone.length > 0) await orm.update(entries).set({ id: null }).where(inArray(entries.id, gone))
  const numbers = taken.map(({ number }) => number)
  await orm.delete(queue).where(inArray(queue.number, numbers))
  return taken.length < waiting.length || waiting.length === rowsAtOnce
}

const entry = (id: string, terms: string[]) => ({ id, size: terms.length, terms: terms.join(' ') })
