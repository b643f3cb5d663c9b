import { cpSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { eq, sql } from 'drizzle-orm'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { backUp } from '../../db/backup/back-up.ts'
import { restore } from '../../db/backup/restore.ts'
import { searchIndexOf } from '../../db/index.ts'
import { newId } from '../../platform/ids.ts'
import { createLog } from '../../platform/log.ts'
import { createTestStorage } from '../../testing/database.ts'
import { seedHistory } from '../../testing/history.ts'
import { answer, ask, newRun, reread } from '../../testing/questions.ts'
import { startRelay } from '../../testing/relay.ts'
import { startTeamRelay } from '../../testing/teams.ts'
import { findCandidates } from './candidates.ts'
import { loadReports } from './reports.ts'
import { parseSearch } from './search.ts'
import { searchableOf } from './searchable.ts'
import { loadAnyTexts } from './store.ts'
import { termsOf } from './terms.ts'

const rowsOf = (relay, name) => relay.db.read(({ orm }) => orm.select().from(searchIndexOf(relay.db)[name]))

async function indexed(relay) {
  async function waiting() {
    relay.clock.advance(5_000)
    const [queue, entries] = [await rowsOf(relay, 'queue'), await rowsOf(relay, 'entries')]
    return queue.length + entries.filter(({ id }) => id === null).length
  }
  await expect.poll(waiting, { timeout: 20_000, interval: 20 }).toBe(0)
}

const found = async (user, search, more = {}) =>
  (await user.get(`/history?${new URLSearchParams({ search, limit: '100', ...more })}`)).body.items.map(({ id }) => id)

async function candidates(relay, user, search) {
  const selection = { caller: { kind: 'user', userId: user.id }, withReports: true }
  const keys = await relay.db.read((tx) => findCandidates(tx, searchIndexOf(relay.db), parseSearch(search), selection))
  return keys?.map(({ id }) => id)
}

async function addReport(relay, runId, message) {
  const createdAt = relay.clock.now()
  const row = { id: newId(createdAt), runId, createdAt, bytes: 9, stall: 'turn_ended', attachments: [], warnings: [] }
  await relay.db.write(({ orm, tables }) => orm.insert(tables.updates).values({ ...row, message }))
  return row.id
}

const upload = async (user, name) =>
  (await user.post(`/attachments?${new URLSearchParams({ name })}`, Buffer.from('text'))).body.id

test('a search finds what a plain scan finds, before and after indexing', { timeout: 60_000 }, async () => {
  const { relay, ada, bob } = await startTeamRelay({ config: { quotas: false } })
  const units = [...'abcAΣςé数据库迁ｂ😀_*`%\\ \n', 'e\u0301', '**', '](x)', '[', 'abc', 'yes', '\\u6570\\u636e']
  const text = (maxLength) => fc.string({ unit: fc.constantFrom(...units), minLength: 1, maxLength, size: 'max' })
  const name = fc.string({ unit: fc.constantFrom(...'abc数库'), minLength: 3, maxLength: 6 })
  const to = fc.constantFrom(undefined, 'bob', 'platform')
  const story = fc.record({ message: text(30), said: text(8), report: text(15), file: name, to, closed: fc.nat(4) })
  const stories = fc.sample(story, { seed: 30, numRuns: 30 })
  const [questions, reports] = [new Map(), []]
  for (const { message, said, report, file, to, closed } of stories) {
    const run = newRun({ project: closed % 2 ? 'odd' : 'even' })
    const form = { options: [], fields: [{ kind: 'boolean', label: 'Sure?' }] }
    const attachments = [await upload(ada.agent, file)]
    const question = await ask(ada.agent, { ...form, message: `?${message}`, to, run, attachments, shared: [] })
    if (closed) await answer(ada, question, { text: said, values: [{ choices: [closed % 2] }] })
    questions.set(question.id, to)
    reports.push(await addReport(relay, run.id, report))
  }
  const rows = await relay.db.read(async (tx) => [
    ...(await loadAnyTexts(tx, [...questions.keys()])),
    ...(await loadReports(tx, ada.id, reports)),
  ])
  const part = fc
    .tuple(fc.constantFrom(...rows.flatMap((row) => Object.values(searchableOf(row)).flat())), fc.nat(), fc.nat(5))
    .map(([whole, from, length]) =>
      [...whole]
        .slice(from % whole.length)
        .slice(0, length + 1)
        .join(''),
    )
  const word = fc.oneof(
    part,
    part.map((some) => some.replace(/[*`[]/g, '')),
    part.map((some) => `"${some}"`),
    text(3),
  )
  const searches = fc.array(word, { minLength: 1, maxLength: 2 }).map((words) => words.join(' '))
  const filters = fc.constantFrom({}, {}, { project: 'odd' }, { team: 'platform' })

  const property = fc.asyncProperty(searches, fc.boolean(), filters, async (search, isOwner, filter) => {
    const scanned = rows.filter((row) => {
      const { forAll, forOwner } = searchableOf(row)
      if (!isOwner && !questions.get(row.id)) return false
      if (filter.team && questions.get(row.id) !== filter.team) return false
      if (filter.project && row.run.project !== filter.project) return false
      return parseSearch(search).matches(isOwner ? [...forAll, ...forOwner] : forAll)
    })
    expect((await found(isOwner ? ada : bob, search, filter)).sort()).toEqual(scanned.map(({ id }) => id).sort())
  })
  await fc.assert(property, { seed: 30, numRuns: 30 })
  await indexed(relay)
  await fc.assert(property, { seed: 31, numRuns: 200 })
})

test('the index narrows down words, their parts and Chinese, and follows later changes', async () => {
  const { relay, ada, bob, eve } = await startTeamRelay()
  await seedHistory(relay.db, { owner: ada, count: 150 })
  const run = newRun({ branch: 'before' })
  const attachments = [await upload(ada.agent, 'payroll.csv')]
  const { id } = await answer(
    ada,
    await ask(ada.agent, { message: 'Zebra 数据库', run, to: 'bob', attachments, shared: [] }),
  )
  const report = await addReport(relay, run.id, 'Fed the giraffe')
  await indexed(relay)
  for (const search of ['zebra', 'ebr', '库', '数据', 'payroll'])
    expect(await candidates(relay, ada, search)).toEqual([id])
  expect(await candidates(relay, ada, 'giraffe')).toEqual([report])
  expect(await candidates(relay, bob, 'zebra')).toEqual([id])
  for (const search of ['payroll', 'giraffe']) expect(await candidates(relay, bob, search)).toEqual([])
  expect(await candidates(relay, eve, 'zebra')).toEqual([])
  const { next } = (await ada.get('/history?search=migration&limit=100')).body
  expect(await found(ada, 'migration', { cursor: next })).toHaveLength(50)

  await ada.agent.post('/updates', { message: 'Moved', run: { ...run, directory: '/elsewhere' } })
  expect(await rowsOf(relay, 'queue')).toEqual([])

  const large = await answer(ada, await ask(ada.agent, { message: `${'word '.repeat(30_000)}okapi` }))
  await ada.agent.post('/updates', { message: 'Moved', run: { ...run, branch: 'quagga' } })
  await relay.db.write(({ orm, tables: { questions } }) =>
    orm.update(questions).set({ ownerId: eve.id }).where(eq(questions.id, id)),
  )
  await indexed(relay)
  expect([await found(ada, 'okapi'), await found(ada, 'quagga'), await found(eve, 'zebra')]).toEqual([
    [large.id],
    [report],
    [id],
  ])
})

test('a search reads escapes as the app shows them, and as they were written', async () => {
  const { relay, ada } = await startTeamRelay()
  const { id } = await answer(ada, await ask(ada.agent, { message: '\\u8981\\u5408\\u5e76?' }))
  await indexed(relay)
  expect((await ada.get('/history?search=合并')).body.items).toMatchObject([{ id, excerpt: '要合并?' }])
  expect(await found(ada, 'u8981')).toEqual([id])
})

const termsById = async (relay) =>
  Object.fromEntries((await rowsOf(relay, 'entries')).map(({ id, terms }) => [id, terms.match(/[a-z\d]+/g)]))

const inFiles = ({ dataDir }, text) =>
  readdirSync(dataDir).some((name) => /\.db(-wal)?$/.test(name) && readFileSync(join(dataDir, name)).includes(text))

test("the index never holds a secret or a permission's input, before or after they are erased", async () => {
  const { relay, ada } = await startTeamRelay()
  const publicKey = { kty: 'EC', crv: 'P-256', x: 'x'.repeat(43), y: 'y'.repeat(43) }
  const hidden = 'QZXWVKJQZ'
  const fields = [
    { kind: 'secret', label: 'API key', publicKey },
    { kind: 'text', label: 'Name' },
  ]
  const form = await ask(ada.agent, { options: [], fields })
  await answer(ada, form, {
    values: [{ text: `eyJhbGci..${'n'.repeat(16)}.${hidden}.${'t'.repeat(22)}` }, { text: 'okapi' }],
  })
  const prompt = await ask(ada.agent, {
    kind: 'permission',
    permission: { tool: 'Bash', input: { command: `okapi <<E\n${hidden}\nE` } },
    message: hidden,
    options: [{ label: 'Allow', description: `Bash(${hidden})` }, { label: 'Deny' }],
    attachments: [await upload(ada.agent, hidden)],
    shared: [],
  })
  await answer(ada, prompt, { choices: [0] })

  async function expectNoPiece() {
    await indexed(relay)
    const stored = await termsById(relay)
    // The first finds what anyone may search for, and the second what only the owner may.
    const piecesOf = (text) =>
      [
        termsOf({ forAll: [text], forOwner: [] }, ada.id, false),
        termsOf({ forAll: [], forOwner: [text] }, ada.id, false),
      ].flatMap((terms) => terms.filter((term) => !termsOf({ forAll: [], forOwner: [] }, ada.id, false).includes(term)))
    for (const { id } of [form, prompt]) {
      const held = (text) => piecesOf(text).filter((term) => stored[id].includes(term))
      expect([held('okapi').length, held(hidden)]).toEqual([3, []])
    }
  }
  await expectNoPiece()
  relay.clock.advance(23.5 * 3_600_000)
  await expect.poll(async () => (await reread(ada, prompt)).inputErased).toBe(true)
  await expectNoPiece()
})

test('the index forgets a question, a report, a user, and what retention takes', async () => {
  const { relay, ada, bob } = await startTeamRelay({ config: { keepHistoryDays: 1 } })
  const root = await relay.addUser('root', { admin: true })
  async function addBoth(user) {
    const run = newRun()
    const { id } = await answer(user, await ask(user.agent, { run }))
    await user.agent.post(`/questions/${id}/received`)
    await user.agent.post(`/runs/${run.id}/end`)
    return [id, await addReport(relay, run.id, 'Done')]
  }
  async function expectOnly(...ids) {
    await indexed(relay)
    expect(Object.keys(await termsById(relay)).sort()).toEqual(ids.sort())
  }
  const [deleted, bobs, old] = [await addBoth(ada), await addBoth(bob), await addBoth(ada)]
  await expectOnly(...deleted, ...bobs, ...old)
  for (const id of deleted) await ada.delete(`/history/${id}`)
  await expectOnly(...bobs, ...old)
  await root.delete(`/users/${bob.id}`)
  await expectOnly(...old)
  relay.clock.advance(2 * 86_400_000)
  await expect.poll(() => found(ada, '')).toEqual([])
  await expectOnly()
})

test("SQLite's files forget what was deleted just before a crash", async () => {
  const { relay, ada } = await startTeamRelay({ config: { databaseUrl: null } })
  const { id } = await answer(ada, await ask(ada.agent))
  await indexed(relay)
  const [{ terms }] = await rowsOf(relay, 'entries')
  relay.db.purge = async () => {}
  await ada.delete(`/history/${id}`)
  await indexed(relay)

  const config = { ...(await createTestStorage()), databaseUrl: null }
  for (const name of ['beckon.db', 'beckon.db-wal'])
    cpSync(join(relay.config.dataDir, name), join(config.dataDir, name))
  expect(inFiles(config, terms)).toBe(true)
  await startRelay({ config })
  await expect.poll(() => inFiles(config, terms)).toBe(false)
})

test("the index's pages and files forget what is deleted", async () => {
  const { relay, ada, bob } = await startTeamRelay()
  await seedHistory(relay.db, { owner: bob, count: 50 })
  // A withheld name has long terms, which no file holds by chance.
  const termsFor = (text) => termsOf({ forAll: [], forOwner: [text] }, ada.id, false).slice(1)
  async function holds(term) {
    const asked = sql`${searchIndexOf(relay.db).matching(term)}`
    return (await relay.db.read(({ orm }) => orm.select({ id: sql`id` }).from(asked))).length > 0
  }

  const run = newRun()
  const attachments = [await upload(ada.agent, '薪')]
  const question = await ask(ada.agent, { run, attachments, shared: [] })
  await answer(ada, question)
  await ada.agent.post(`/questions/${question.id}/received`)
  await addReport(relay, run.id, 'Done')
  await indexed(relay)
  const [term] = termsFor('薪')
  // FTS5 stores only what a term does not share with the one before it, which is the owner's.
  const [owner] = termsOf({ forAll: [], forOwner: [] }, ada.id, false)
  const ending = term.slice(owner.length)
  const inPages = async () => {
    const blocks = await relay.db.read(({ orm }) => orm.select({ block: sql`block` }).from(sql`search_index_data`))
    return blocks.some(({ block }) => block.includes(ending))
  }
  const isSqlite = relay.db.dialect === 'sqlite'
  expect(await holds(term)).toBe(true)
  if (isSqlite) expect([await inPages(), inFiles(relay.config, term)]).toEqual([true, true])

  expect((await ada.delete('/history')).body).toMatchObject({ deleted: 1 })
  await indexed(relay)
  expect([await holds(term), (await rowsOf(relay, 'entries')).length]).toEqual([false, 50])
  if (isSqlite) await expect.poll(async () => [await inPages(), inFiles(relay.config, term)]).toEqual([false, false])
})

test.each([1, 2])('history that format %i stored is found at once, and then through the index', async (format) => {
  const root = `tests/fixtures/stored-formats/format-${format}`
  const options = (config) => ({ config, migrations: 'drizzle', log: createLog({ level: 'silent' }) })
  const [first, second] = [await createTestStorage(), await createTestStorage()]
  await restore(`${root}/beckon.db`, options(first))
  await backUp(join(first.dataDir, 'copy.db'), options(first))
  await restore(join(first.dataDir, 'copy.db'), options(second))
  const relay = await startRelay({ config: second })
  const closed = await relay.db.read(({ orm, tables: { questions } }) =>
    orm.select().from(questions).where(eq(questions.state, 'answered')),
  )
  expect(closed).not.toEqual([])
  async function expectAll() {
    for (const { id, ownerId, label } of closed) expect(await candidates(relay, { id: ownerId }, label)).toContain(id)
  }
  await expectAll()
  await indexed(relay)
  await expectAll()
})
