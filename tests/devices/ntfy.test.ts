import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { expect, inject, onTestFinished, test } from 'vitest'
import { launchRelay } from '../support/relay-process.ts'
import { startServer } from './servers.ts'

test('a real ntfy takes a password or a token, carries buttons that answer, and clears what was answered', async () => {
  const ntfy = await startServer(inject('ntfy'), {
    args: (port) => ['serve', '--listen-http', `127.0.0.1:${port}`],
    env: ({ home }) => ({
      NTFY_AUTH_FILE: join(home, 'auth.db'),
      NTFY_AUTH_DEFAULT_ACCESS: 'read-only',
      NTFY_PASSWORD: 'pässword',
    }),
    readyPath: '/v1/health',
  })
  const administer = (...args) => execFileSync(inject('ntfy'), args, { env: ntfy.env, encoding: 'utf8' })
  administer('user', 'add', '--role=admin', 'ada')
  administer('token', 'add', 'ada')
  const [token] = administer('token', 'list', 'ada').match(/tk_\w+/)

  const relay = await launchRelay()
  onTestFinished(relay.remove)
  const user = await relay.addUser('ada')
  async function addAndTest(topic, credentials) {
    const { id } = (
      await user.post('/channels', { kind: 'ntfy', url: `${ntfy.url}/${topic}`, answerLinks: true, ...credentials })
    ).body
    return (await user.post(`/channels/${id}/test`)).body
  }
  async function events() {
    const lines = (await (await fetch(`${ntfy.url}/agents/json?poll=1`)).text()).trim().split('\n')
    return lines.map((line) => JSON.parse(line))
  }

  expect(await addAndTest('other', {})).toMatchObject({ state: 'failing', problem: { code: 'unauthorized' } })
  expect(await addAndTest('other', { username: 'ada', password: 'pässword' })).toMatchObject({ state: 'working' })
  expect(await addAndTest('agents', { token })).toMatchObject({ state: 'working' })

  const options = [{ label: '好' }, { label: 'No, "later"' }]
  const { id } = (await user.agent.post('/questions', { message: '发布吗？', options })).body
  await expect.poll(events).toHaveLength(2)
  const [, { message, click, actions, sequence_id }] = await events()
  expect([message, sequence_id]).toEqual(['发布吗？\n1. 好\n2. No, "later"', id])
  expect(click).toContain(`/q/${id}#link=`)

  const { url, method, headers, body } = actions[1]
  expect((await (await fetch(url, { method, headers, body })).json()).answer).toMatchObject({ by: 'ada', choices: [1] })
  await expect.poll(events).toContainEqual(expect.objectContaining({ event: 'message_clear', sequence_id: id }))

  await user.agent.post('/questions', { message: '问'.repeat(10_000) })
  const long = expect.objectContaining({ message: expect.stringMatching(/^问{300,332}…$/) })
  await expect.poll(events).toContainEqual(long)
})
