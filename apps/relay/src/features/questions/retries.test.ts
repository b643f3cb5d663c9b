import { eq } from 'drizzle-orm'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { png } from '../../../../../tests/support/images.ts'
import { ask, newRun, reread } from '../../testing/questions.ts'
import { refusal, startTeamRelay } from '../../testing/teams.ts'

/** They differ in nothing but their bytes. */
const pictures = { red: png({ colour: [200, 0, 0], bytes: 400 }), blue: png({ colour: [0, 0, 200], bytes: 400 }) }
const keyed = (key) => ({ headers: { 'idempotency-key': key } })
const options = [{ label: 'Yes' }, { label: 'No' }]

/** Uploads the pictures anew, as a client does that lost its record of the first upload. */
async function send(caller, path, { images = [], ...body }, key) {
  const attachments = []
  for (const name of images) attachments.push((await caller.post('/attachments', pictures[name])).body.id)
  return caller.post(path, { ...body, attachments }, keyed(key))
}

/** For each kind of request, groups of bodies. Those of one group say the same, and no two groups do. */
const images = [[{ images: ['red'] }], [{ images: ['blue'] }], [{ images: ['red', 'blue'] }]]
const meanings = {
  question: [
    [{}, { title: ' ' }, { to: '' }, { to: [] }, { lifeSeconds: 600 }],
    [{ to: 'bob' }, { to: ' BOB' }, { to: ['bob', 'Bob'] }],
    [{ to: ['bob', 'cyd'] }, { to: ['cyd', 'bob'] }],
    ...[{ to: 'cyd' }, { message: 'Other' }, { kind: 'permission' }, { placeholder: 'Why?' }].map((body) => [body]),
    ...images,
  ],
  answer: [
    [{}, { kind: 'reply' }],
    [{ choices: [0, 1] }, { choices: [1, 0, 1] }],
    ...[{ choices: [1] }, { text: 'Other' }, { kind: 'finish' }].map((body) => [body]),
    ...images,
  ],
  update: [[{}, { title: '' }], [{ message: 'Other' }], [{ title: 'Built' }], [{ warnings: ['Lost'] }], ...images],
  note: [[{}], [{ text: 'Other' }], [{ about: true }], ...images],
}

test('in any sequence of keyed requests, the first of a key stands, its retries get it, and any other conflicts', async () => {
  const { ada } = await startTeamRelay({ config: { quotas: false } })
  const stepsOf = (kind) =>
    fc.record({
      key: fc.nat(1),
      meaning: fc.nat(meanings[kind].length - 1),
      spelling: fc.nat(4),
      repeats: fc.boolean(),
    })
  const sequence = fc
    .constantFrom(...Object.keys(meanings))
    .chain((kind) => fc.tuple(fc.constant(kind), fc.array(stepsOf(kind), { minLength: 5, maxLength: 8 })))
  const seen = new Set()

  const property = fc.asyncProperty(sequence, async ([kind, steps]) => {
    const run = newRun()
    const question = await ask(ada.agent, { run, multiple: true })
    const request = {
      question: (body, key) => send(ada.agent, '/questions', { message: 'Go?', options, run, ...body }, key),
      answer: (body, key) => send(ada, `/questions/${question.id}/answer`, { text: 'Go', ...body }, key),
      update: (body, key) => send(ada.agent, '/updates', { message: 'Done', run, ...body }, key),
      note: ({ about, ...body }, key) =>
        send(ada, `/runs/${run.id}/notes`, { text: 'Go', questionId: about && question.id, ...body }, key),
    }[kind]
    const model = new Map()
    for (const { key, spelling, repeats, ...step } of steps) {
      const first = model.get(key)
      const meaning = repeats && first ? first.meaning : step.meaning
      const bodies = meanings[kind][meaning]
      const reply = await request(bodies[spelling % bodies.length], `${run.id}-${key}`)
      if (first?.meaning === meaning) expect(reply.body).toEqual(first.body)
      else if (first) expect(refusal(reply)).toBe('409 idempotency_conflict')
      else if (kind === 'answer' && model.size > 0) expect(refusal(reply)).toBe('409 question_closed')
      else {
        expect(reply.status).toBeLessThan(300)
        model.set(key, { meaning, body: reply.body })
      }
      if (first) seen.add(`${kind} ${first.meaning === meaning}`)
    }
    const { items } = (await ada.get(`/runs/${run.id}/thread`)).body
    expect(items).toHaveLength(kind === 'answer' ? 1 : 1 + model.size)
  })
  await fc.assert(property, { seed: 14, numRuns: 24, endOnFailure: true })
  expect(seen.size).toBe(8)
})

test('an image is known by its bytes, also without a stored digest, and by its size once it is pruned', async () => {
  const { relay, ada } = await startTeamRelay()
  const asked = (name) => send(ada.agent, '/questions', { message: 'This?', images: [name] }, 'once')
  const { id, attachments } = (await asked('red')).body
  expect(refusal(await asked('blue'))).toBe('409 idempotency_conflict')

  await relay.db.write(async ({ orm, tables }) => await orm.update(tables.attachments).set({ digest: null }))
  expect(refusal(await asked('blue'))).toBe('409 idempotency_conflict')
  expect((await asked('red')).body.id).toBe(id)

  await relay.db.write(async ({ orm, tables }) => {
    await orm.delete(tables.attachments).where(eq(tables.attachments.id, attachments[0].id))
  })
  expect((await asked('red')).body.id).toBe(id)
  const same = { message: 'This?', attachments: [attachments[0].id] }
  expect((await ada.agent.post('/questions', same, keyed('once'))).body.id).toBe(id)
})

test.each([
  ['kept', {}],
  ['not kept', { askedTo: null }],
])('a retry finds its question after it was handed on and its recipient left, with `to` %s', async (_, stored) => {
  const { relay, ada, bob, team } = await startTeamRelay()
  const asked = (to, key = 'once') => ada.agent.post('/questions', { message: 'Go?', to }, keyed(key))
  const [question, own] = [(await asked('bob')).body, (await asked(undefined, 'own')).body]
  await relay.db.write(async ({ orm, tables }) => {
    await orm.update(tables.questions).set({ multiple: false, ...stored })
  })
  for (const to of ['cyd', 'ada', 'nobody', undefined, ['bob', 'cyd']]) expect((await asked(to)).status).toBe(409)
  expect((await asked('bob', 'own')).status).toBe(409)
  expect((await asked(undefined, 'own')).body.id).toBe(own.id)

  expect((await bob.post(`/questions/${question.id}/hand-over`, { to: 'cyd' })).status).toBe(200)
  expect((await asked('bob')).body.id).toBe(question.id)
  await bob.delete(`/teams/${team.id}/members/${bob.id}`)
  expect((await asked('bob')).body.id).toBe(question.id)
})

test('a question with a list as `to` waits for each of them, or is not asked at all', async () => {
  const { ada, bob, cyd } = await startTeamRelay()
  const question = await ask(ada.agent, { to: ['bob', 'cyd'] })
  expect(question.recipients.map(({ name }) => name)).toEqual(['bob', 'cyd'])
  const waitsFor = ({ id }) => Promise.all([ada, bob, cyd].map(async (user) => (await reread(user, { id })).forMe))
  expect(await waitsFor(question)).toEqual([false, true, true])
  expect(await waitsFor(await ask(ada.agent, { to: ['ada', 'bob'] }))).toEqual([true, true, undefined])

  const refused = async (body) => refusal(await ada.agent.post('/questions', { message: 'Go?', ...body }))
  expect(await refused({ to: ['bob', 'eve'] })).toBe('400 unknown_recipient')
  expect(await refused({ to: ['bob', ' '] })).toBe('400 invalid_request')
  expect(await refused({ to: ['bob'], kind: 'permission' })).toBe('400 invalid_request')
  expect((await ada.get('/questions')).body.items).toHaveLength(2)
})
