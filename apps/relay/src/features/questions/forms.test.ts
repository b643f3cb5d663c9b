import { Hono } from 'hono'
import { expect, test } from 'vitest'
import { apiCaller } from '../../../../../tests/support/api.ts'
import { createRouter } from '../../platform/router.ts'
import { answer, ask, reread } from '../../testing/questions.ts'
import { startRelay } from '../../testing/relay.ts'
import { refusal } from '../../testing/teams.ts'
import { mountAnswerLinks } from '../accounts/index.ts'

const options = [{ label: 'Postgres' }, { label: 'SQLite' }]
const fields = [
  { kind: 'choice', label: 'Which database?', options, required: true },
  { kind: 'text', label: 'Its name?' },
  { kind: 'number', label: 'Replicas?', integer: true, min: 1 },
  { kind: 'boolean', label: 'Back it up?' },
]
const publicKey = { kty: 'EC', crv: 'P-256', x: 'x'.repeat(43), y: 'y'.repeat(43) }
const secret = { kind: 'secret', label: 'API key', publicKey }
const sealed = `eyJhbGci..${'n'.repeat(16)}.CIPHERTEXT.${'t'.repeat(22)}`

async function start(given) {
  const relay = await startRelay()
  const ada = await relay.addUser('ada')
  return { relay, ada, question: await ask(ada.agent, { options: [], fields: given, lifeSeconds: 600 }) }
}

test('a form takes one value for each field, and stays open after any other answer', async () => {
  const { ada, question } = await start(fields)
  const post = (body, key = 'key') =>
    ada.post(`/questions/${question.id}/answer`, body, { headers: { 'idempotency-key': key } })
  const chosen = { choices: [1] }
  for (const [body, code] of [
    [{ text: 'From an app that shows no fields' }, 'incomplete_answer'],
    [{ values: [chosen] }, 'incomplete_answer'],
    [{ values: [chosen, {}, {}, {}, {}] }, 'invalid_value'],
    [{ values: [{}, { text: 'shop' }, {}, {}] }, 'invalid_value'],
    [{ values: [{ choices: [0, 1] }, {}, {}, {}] }, 'invalid_value'],
    [{ values: [chosen, chosen, {}, {}] }, 'invalid_value'],
    [{ values: [chosen, {}, { text: 'three' }, {}] }, 'invalid_value'],
    [{ values: [chosen, {}, {}, { choices: [2] }] }, 'invalid_value'],
    [{ kind: 'decline', values: [chosen, {}, {}, {}] }, 'invalid_value'],
  ])
    expect(refusal(await post(body)), JSON.stringify(body)).toBe(`400 ${code}`)

  const values = [{ choices: [1], text: 'For now' }, {}, { text: '3' }, { choices: [0] }]
  expect((await post({ values })).status).toBe(200)
  expect((await post({ values })).status).toBe(200)
  expect(refusal(await post({ values: [chosen, {}, {}, {}] }))).toBe('409 idempotency_conflict')
  expect(await reread(ada.agent, question)).toMatchObject({ fields, answer: { values } })

  const [found] = (await ada.get('/history?search=replicas+"for now"')).body.items
  expect(found.answer.excerpt).toBe('Which database? → SQLite, For now · Replicas? → 3 · Back it up? → Yes')
  expect(String((await ada.get('/history/export.csv')).body)).toContain('Replicas? → 3')
})

test('a field that cannot be asked as it stands is refused, and names its fault', async () => {
  const { ada } = await start([])
  for (const [field, fault] of [
    [{ kind: 'choice' }, 'options'],
    [{ kind: 'text', options }, 'options'],
    [{ kind: 'secret' }, 'publicKey'],
    [{ kind: 'number', min: 2, max: 1 }, 'min'],
    [{ kind: 'colour' }, 'kind'],
  ]) {
    const { body } = await ada.agent.post('/questions', { message: 'Set up', fields: [{ label: 'Which?', ...field }] })
    expect(body.error.message).toContain(fault)
  }
})

test('several options are taken where the question lets the person ask for that', async () => {
  const { ada } = await start([])
  const question = await ask(ada.agent, { severalOnRequest: true })
  expect((await answer(ada, question, { choices: [0, 1] })).answer.choices).toEqual([0, 1])
})

test('a secret is taken only sealed, shown only to its token, and erased once it is received', async () => {
  const { ada, question } = await start([secret])
  const unsealed = await ada.post(`/questions/${question.id}/answer`, { values: [{ text: 'hunter2' }] })
  expect(refusal(unsealed)).toBe('400 invalid_value')
  expect(unsealed.body.error.message).not.toContain('hunter2')

  expect((await answer(ada, question, { values: [{ text: sealed }] })).answer.values).toEqual([{ sealed: true }])
  for (const path of ['/history', '/history/export.json', '/history/export.csv', `/questions/${question.id}`])
    expect(JSON.stringify((await ada.get(path)).body)).not.toContain('CIPHERTEXT')
  expect((await reread(ada.agent, question)).answer.values).toEqual([{ sealed: true, text: sealed }])
  await ada.agent.post(`/questions/${question.id}/received`)
  expect((await reread(ada.agent, question)).answer.values).toEqual([{ sealed: true }])
})

test('a dismissal carries the text of its fields as it stands, but no secret', async () => {
  const { ada, question } = await start([...fields, secret])
  const values = [{ text: 'Neither' }, {}, { text: 'two or three' }, {}]
  const withSecret = { kind: 'decline', values: [...values, { text: sealed }] }
  expect(refusal(await ada.post(`/questions/${question.id}/answer`, withSecret))).toBe('400 invalid_value')
  const dismissed = await answer(ada, question, { kind: 'decline', choices: [], values: [...values, {}] })
  expect(dismissed.answer.values).toEqual([...values, {}])
})

test('a receipt names the secrets that were lost, and a retry of the answer still counts as one', async () => {
  const { ada, question } = await start([secret, secret, fields[1]])
  const values = [{ text: sealed }, { text: sealed }, { text: 'shop' }]
  const post = () => ada.post(`/questions/${question.id}/answer`, { values }, { headers: { 'idempotency-key': 'key' } })
  await post()
  await ada.agent.post(`/questions/${question.id}/received`, { lostSecrets: [1, 2, 9] })
  expect((await post()).body.answer.values).toEqual([{ sealed: true }, { sealed: true, lost: true }, { text: 'shop' }])
})

test("a secret that is never received is erased when its question's life ends", async () => {
  const { relay, ada, question } = await start([secret])
  await answer(ada, question, { values: [{ text: sealed }] })
  await relay.clock.advance(661_000)
  await expect.poll(async () => (await reread(ada.agent, question)).answer.values).toEqual([{ sealed: true }])
})

test('an answer link cannot send a secret', async () => {
  const { relay, ada, question } = await start([secret])
  const channel = (await ada.post('/channels', { kind: 'ntfy', url: `${relay.url}/topic`, answerLinks: true })).body
  const links = await mountAnswerLinks({ ...relay, http: new Hono(), router: createRouter(new Hono(), relay) })
  const grant = await links.issue({ userId: ada.id, channelId: channel.id, question })
  const link = apiCaller(relay.url, { authorization: `Link ${grant}` })
  const { body } = await link.post(`/questions/${question.id}/answer`, { values: [{ text: sealed }] })
  expect(body.error.message).toContain('Sign in')
  expect((await reread(ada, question)).state).toBe('open')
})

test('a clock that jumps ahead for a while does not erase a secret', async () => {
  const { relay, ada, question } = await start([secret])
  await answer(ada, question, { values: [{ text: sealed }] })
  relay.clock.setBack(-400 * 86_400_000)
  await relay.restart()
  await expect.poll(() => relay.logs.some(({ msg }) => msg.includes('clock jumped'))).toBe(true)
  // Stopping waits for the sweep.
  await relay.restart()
  relay.clock.setBack(400 * 86_400_000)
  expect((await reread(ada.agent, question)).answer.values).toEqual([{ sealed: true, text: sealed }])
})
