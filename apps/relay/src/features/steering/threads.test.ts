import { expect, test } from 'vitest'
import { png } from '../../../../../tests/support/images.ts'
import { answer, ask, held, newCall, newRun } from '../../testing/questions.ts'
import { startRelay } from '../../testing/relay.ts'

async function setUp() {
  const relay = await startRelay()
  const ada = await relay.addUser('ada')
  const [run, call] = [newRun(), newCall()]
  const question = await ask(ada.agent, { run, call })
  const pending = async () => (await ada.agent.get(`/runs/${run.id}/pending`)).body
  return { relay, ada, run, call, question, pending }
}

test('a thread pages through questions, updates and notes, newest first', async () => {
  const { relay, ada, run } = await setUp()
  const key = { headers: { 'idempotency-key': 'once' } }
  for (let time = 0; time < 2; time++) {
    relay.clock.advance(5)
    await ada.agent.post('/updates', { message: 'Tests pass', run }, key)
    relay.clock.advance(5)
    await ada.post(`/runs/${run.id}/notes`, { text: 'Add docs' }, key)
  }
  const first = (await ada.get(`/runs/${run.id}/thread?limit=2`)).body
  expect(first.items).toMatchObject([{ note: { text: 'Add docs', by: 'ada' } }, { update: { message: 'Tests pass' } }])
  const rest = (await ada.get(`/runs/${run.id}/thread?cursor=${first.next}`)).body
  expect(rest).toMatchObject({ items: [{ type: 'question' }], next: null })
  expect((await ada.get('/runs')).body.items).toMatchObject([{ id: run.id, live: true, lastUpdate: 'Tests pass' }])
})

test('notes and late answers are pending until they are reported received', async () => {
  const { ada, run, call, question, pending } = await setUp()
  const note = (await ada.post(`/runs/${run.id}/notes`, { text: 'Also the docs' })).body
  await answer(ada, question)
  expect(await pending()).toMatchObject({ notes: [{ id: note.id }], questions: [] })
  await ada.agent.post(`/questions/${question.id}/calls/${call.id}/end`, { reason: 'cancelled' })
  expect((await pending()).questions).toMatchObject([{ id: question.id }])

  await ada.agent.post(`/runs/${run.id}/received`, { notes: [note.id] })
  await ada.agent.post(`/questions/${question.id}/received`)
  expect(await pending()).toEqual({ notes: [], questions: [] })
})

test("an ended run takes no note, and its answer can go to another run with a teammate's image", async () => {
  const { relay, ada } = await setUp()
  const bo = await relay.addUser('bo')
  await relay.addTeam('web', [ada, bo])
  const [ended, live] = [newRun(), newRun()]
  const question = await ask(ada.agent, { run: ended, to: 'bo' })
  const image = (await bo.post('/attachments', png())).body
  await answer(bo, question, { text: 'Like this', attachments: [image.id] })
  await ada.agent.post(`/runs/${ended.id}/end`)
  const other = await relay.addToken(ada)
  await other.post('/updates', { message: 'Started', run: live })

  const note = { text: 'Like this', attachments: [image.id], questionId: question.id }
  expect((await ada.post(`/runs/${ended.id}/notes`, note)).body.error.code).toBe('run_ended')
  expect((await bo.post(`/runs/${live.id}/notes`, note)).status).toBe(404)
  expect((await other.get(`/attachments/${image.id}`)).status).toBe(404)
  expect((await ada.post(`/runs/${live.id}/notes`, note)).body.about).toBe('Ship it?')
  expect((await other.get(`/attachments/${image.id}`)).status).toBe(200)
})

test("an empty note is refused, and so is the use of another token's run", async () => {
  const { relay, ada, run } = await setUp()
  expect((await ada.post(`/runs/${run.id}/notes`, { text: ' ' })).body.error.code).toBe('empty_answer')
  const other = await relay.addToken(ada)
  expect((await other.post('/updates', { message: 'Mine now', run })).status).toBe(409)
  expect((await other.get(`/runs/${run.id}/pending`)).status).toBe(404)
})

test('a poll that names its run returns for a note that it does not know, and for no other', async () => {
  const { relay, ada, run, question } = await setUp()
  const poll = (query, agent = ada.agent) =>
    held(relay, `question:${question.id}`, () => agent.get(`/questions/${question.id}?wait=25${query}`))
  const note = async (text) => (await ada.post(`/runs/${run.id}/notes`, { text })).body.id
  const [plain, listening] = [await poll(''), await poll(`&run=${run.id}`)]
  const first = await note('One')
  expect((await listening.reply).body).toMatchObject({ state: 'open', news: { notes: [first] } })
  expect((await (await poll(`&run=${run.id}`)).reply).body.news).toEqual({ notes: [first] })

  const knowing = await poll(`&run=${run.id}&known=${first}`)
  const second = await note('Two')
  expect((await knowing.reply).body.news.notes.sort()).toEqual([first, second].sort())

  const foreign = newRun()
  await (await relay.addToken(ada)).post('/updates', { message: 'Started', run: foreign })
  await ada.post(`/runs/${foreign.id}/notes`, { text: 'Three' })
  const prying = await poll(`&run=${foreign.id}`)
  await answer(ada, question)
  for (const { reply } of [plain, prying]) expect((await reply).body.state).toBe('answered')
})

test.each([
  ['kept', {}],
  ['not kept', { questionId: null }],
])('a note stops quoting a question that is deleted, with its id %s', async (_, stored) => {
  const { relay, ada, run, question } = await setUp()
  const other = await ask(ada.agent, { message: 'Merge it?', run })
  const send = ({ id }) =>
    ada.post(`/runs/${run.id}/notes`, { text: 'Later', questionId: id }, { headers: { 'idempotency-key': id } })
  const notes = [(await send(question)).body, (await send(other)).body]
  await relay.db.write(async ({ orm, tables }) => await orm.update(tables.notes).set({ by: 'ada', ...stored }))
  expect((await send(question)).body).toEqual(notes[0])
  await ada.agent.post(`/questions/${question.id}/withdraw`)
  expect((await ada.delete(`/history/${question.id}`)).status).toBe(204)

  const thread = JSON.stringify((await ada.get(`/runs/${run.id}/thread`)).body)
  expect(thread).not.toContain('Ship it?')
  expect(thread).toContain('"about":"Merge it?"')
  expect((await send(question)).body).toEqual({ ...notes[0], about: null })
})
