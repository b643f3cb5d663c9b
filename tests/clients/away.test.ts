import { afterAll, expect, onTestFinished, test } from 'vitest'
import { startService } from '../support/push.ts'
import { launchRelay } from '../support/relay-process.ts'
import { startInTerminal } from './terminal.ts'

const relay = await launchRelay()
afterAll(() => relay.remove())

test('keys in the terminal put off the notification of a prompt, and its output does not', async () => {
  const user = await relay.addUser('ada')
  const phone = await startService()
  onTestFinished(phone.close)
  await user.post('/channels', { kind: 'webhook', url: phone.url })
  await user.patch('/settings', { remoteMode: true, awaySeconds: 3 })
  const steps = [{ tool: 'Bash', args: { command: 'touch made', description: 'Make a file' } }]
  const flags = ['--permission-mode', 'default']
  const claude = await startInTerminal('claude-code', { relay, user, steps, flags, setupFlags: ['--hooks'] })
  const { id, createdAt } = await claude.nextQuestion()

  // Each look presses a key. The terminal's time moves once in 8 s, so only keys can put it off beyond 11 s.
  async function putOffBy() {
    claude.press('Down')
    const [{ state, dueAt }] = (await user.get(`/questions/${id}/deliveries`)).body.items
    return state === 'queued' ? dueAt - createdAt : state
  }
  await expect.poll(putOffBy, { interval: 500, timeout: 30_000 }).toBeGreaterThan(13_000)
  expect(phone.requests).toEqual([])

  await expect.poll(() => phone.requests, { timeout: 30_000 }).toMatchObject([{ json: { questionId: id } }])
})
