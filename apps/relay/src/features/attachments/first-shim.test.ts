import { expect, test } from 'vitest'
import { answer, ask, newRun } from '../../testing/questions.ts'
import { startRelay } from '../../testing/relay.ts'

test("the first release's shim is told at once that it cannot take a file, and any other program gets it", async () => {
  const relay = await startRelay()
  const ada = await relay.addUser('ada')
  const get = (path, agent) =>
    fetch(`${relay.url}/api/v1${path}`, {
      headers: { authorization: `Bearer ${ada.agent.token}`, 'user-agent': agent },
    })
  async function fileFor(asked) {
    const { id } = (await ada.post('/attachments?name=build.log', Buffer.from(JSON.stringify(asked)))).body
    await answer(ada, await ask(ada.agent, asked), { attachments: [id] })
    return `/attachments/${id}`
  }
  const toShim = await fileFor({ fingerprint: 'a', run: newRun({ host: 'desk' }) })
  expect((await (await get(toShim, 'node')).json()).error.message).toContain('"build.log"')
  expect((await get(toShim, 'curl/8')).status).toBe(200)
  for (const asked of [{ run: newRun({ host: 'desk' }) }, { fingerprint: 'b', run: newRun() }])
    expect((await get(await fileFor(asked), 'node')).status).toBe(200)

  await get('/agent', 'beckon/0.2.0')
  expect((await get(toShim, 'node')).status).toBe(200)
})
