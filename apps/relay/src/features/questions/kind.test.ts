import { expect, test } from 'vitest'
import { answer, ask, newRun, reread } from '../../testing/questions.ts'
import { startRelay } from '../../testing/relay.ts'

const options = ['Allow', 'Deny', 'Allow for this session', 'Deny and stop'].map((label) => ({ label }))
const permission = { tool: 'Bash', input: { command: 'ls\0\ud800', env: { CI: [1, null] } } }
const prompt = { kind: 'permission', message: 'ls', options, permission }

test("a permission's data comes back exactly, and data that could mislead is refused", async () => {
  const ada = await (await startRelay()).addUser('ada')
  expect(await reread(ada.agent, await ask(ada.agent, prompt))).toMatchObject({ permission, fromClient: true })
  expect(await ask(ada.agent)).toMatchObject({ permission: null, fromClient: false })

  const refusal = async (change) => (await ada.agent.post('/questions', { ...prompt, ...change })).body.error.message
  expect(await refusal({ kind: 'question' })).toMatch(/^permission: /)
  expect(await refusal({ options: options.slice(0, 1) })).toMatch(/^options: /)
  expect(await refusal({ multiple: true })).toMatch(/^options: /)
  const input = JSON.parse(`${'['.repeat(1_000)}${']'.repeat(1_000)}`)
  expect(await refusal({ permission: { tool: 'Bash', input } })).toContain('is nested more than 32 deep')
})

test('text beside an option that allows becomes a note, and text beside one that denies does not', async () => {
  const ada = await (await startRelay()).addUser('ada')
  const run = newRun()
  for (const [choices, text] of [
    [[0], 'Once'],
    [[0], ' '],
    [[1], 'No'],
    [[2], 'Always'],
    [[3], 'Stop'],
    [[], 'Allow'],
  ]) {
    await answer(ada, await ask(ada.agent, { ...prompt, run }), { choices, text })
  }
  await answer(ada, await ask(ada.agent, { ...prompt, run }), { kind: 'finish', choices: [0], text: 'Done' })
  await answer(ada, await ask(ada.agent, { ...prompt, run }), { choices: [0], comments: [{ line: 1, text: 'Why?' }] })
  const { notes } = (await ada.agent.get(`/runs/${run.id}/pending`)).body
  expect(notes.map(({ text }) => text).sort()).toEqual(['Always', expect.stringMatching(/^Line 1\W+Why\?/), 'Once'])
})

test("a client's own question is no permission, but stays with its owner and ends with remote mode", async () => {
  const relay = await startRelay()
  const [ada, bo] = [await relay.addUser('ada'), await relay.addUser('bo')]
  const agent = await relay.addToken(ada, { team: await relay.addTeam('Platform', [ada, bo]) })
  await ada.patch('/settings', { remoteMode: true })
  const question = await ask(agent, { fromClient: true })
  expect(question).toMatchObject({ kind: 'question', fromClient: true, permission: null, recipients: [] })
  expect((await bo.get(`/questions/${question.id}`)).status).toBe(404)
  expect((await ada.post(`/questions/${question.id}/hand-over`, { to: 'bo' })).status).toBe(400)
  expect((await agent.post('/questions', { message: 'Which?', fromClient: true, to: 'bo' })).status).toBe(400)
  await ada.patch('/settings', { remoteMode: false })
  expect((await reread(agent, question)).state).toBe('withdrawn')
})
