import { expect, test } from 'vitest'
import { png } from '../../../../../tests/support/images.ts'
import { stoppedClock } from '../../testing/channels.ts'
import { answer, ask, newCall, newRun } from '../../testing/questions.ts'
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

test('questions and notes of one millisecond are listed and paged in the order in which they came', async () => {
  const relay = await startRelay({ clock: stoppedClock() })
  const ada = await relay.addUser('ada')
  const run = newRun()
  const [questions, notes] = [[], []]
  for (const text of 'abcdefgh') questions.push((await ask(ada.agent, { run, message: text })).id)
  for (const text of 'abcdefgh') notes.push((await ada.post(`/runs/${run.id}/notes`, { text })).body.id)
  async function paged(path, cursor = '') {
    const { items, next } = (await ada.get(`${path}limit=3${cursor}`)).body
    const ids = items.map((item) => (item.question ?? item.note ?? item).id)
    return next ? [...ids, ...(await paged(path, `&cursor=${next}`))] : ids
  }
  expect(await paged('/questions?state=open&')).toEqual(questions)
  expect(await paged('/questions?')).toEqual(questions.toReversed())
  expect(await paged(`/runs/${run.id}/thread?`)).toEqual([...questions, ...notes].toReversed())

  for (const id of questions.toReversed()) await answer(ada, { id })
  const pending = (await ada.agent.get(`/runs/${run.id}/pending`)).body
  expect([pending.questions, pending.notes].map((items) => items.map(({ id }) => id))).toEqual([questions, notes])
  expect((await ada.agent.post(`/runs/${run.id}/watch`, {})).body.notes).toEqual(notes)
})
