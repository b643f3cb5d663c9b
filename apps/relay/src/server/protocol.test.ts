import { protocol } from '@beckon/contract'
import { expect, test } from 'vitest'
import { ask, newCall, newRun } from '../testing/questions.ts'
import { startRelay } from '../testing/relay.ts'

const tooOld = [{ 'user-agent': 'beckon/0.1.0' }, { 'beckon-protocol': String(protocol - 1) }]

test('the relay names its protocol, and serves callers that name it, a later one or none', async () => {
  const relay = await startRelay()
  const { agent } = await relay.addUser('ada')
  expect((await relay.anyone.get('/relay')).body).toMatchObject({
    protocol,
    features: expect.arrayContaining(['forms']),
  })
  for (const headers of [{}, { 'beckon-protocol': `${protocol}` }, { 'beckon-protocol': `${protocol + 1}` }]) {
    expect((await agent.post('/questions', { message: 'Go?' }, { headers })).status).toBe(201)
  }
})

test.each(tooOld)('a program with %o is told to update, and stores nothing', async (headers) => {
  const ada = await (await startRelay()).addUser('ada')
  for (const path of ['/questions', '/updates', '/runs/one/progress']) {
    expect(await ada.agent.post(path, { message: 'Go?', run: newRun() }, { headers })).toMatchObject({
      status: 426,
      body: { error: { code: 'update_required', message: expect.stringContaining('beckon update') } },
    })
  }
  expect([(await ada.get('/questions')).body.items, (await ada.get('/runs')).body.items]).toEqual([[], []])
})

test.each(tooOld)('a program with %o still gets the answer that it waits for', async (headers) => {
  const ada = await (await startRelay()).addUser('ada')
  const run = newRun()
  const { id } = await ask(ada.agent, { run, call: newCall() })
  expect((await ada.agent.get('/agent', { headers })).status).toBe(200)
  expect((await ada.agent.post(`/questions/${id}/calls`, { run, call: newCall() }, { headers })).status).toBe(200)
  await ada.post(`/questions/${id}/answer`, { text: 'Go' })
  expect((await ada.agent.get(`/questions/${id}?wait=5`, { headers })).body.answer.text).toBe('Go')
  expect((await ada.agent.post(`/questions/${id}/received`, {}, { headers })).status).toBe(204)
})
