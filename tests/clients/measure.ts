import { expect, onTestFinished } from 'vitest'
import { startService } from '../support/push.ts'
import { steer } from '../support/steering.ts'
import { startInTerminal } from './terminal.ts'

const patiently = { timeout: 80_000 }

/**
 * Ten prompts at the desk must cost ten model requests, no notification and no other key. The person then types an
 * eleventh and leaves, and one notification must come. `scene` is for `startInTerminal`, and its flags give the first
 * prompt. Its `steps` are played from the eleventh on.
 */
export async function workAndLeave(name, { user, steps, start = startInTerminal, ...scene }) {
  const phone = steer(user)
  const service = await startService()
  onTestFinished(service.close)
  await user.patch('/settings', { remoteMode: true, awaySeconds: 6 })
  const channel = await user.post('/channels', { kind: 'bark', url: `${service.url}/ExampleDeviceKey123456` })
  expect(channel.status).toBe(201)
  const replies = Array.from({ length: 10 }, (_, index) => `Reply number ${index + 1}.`)
  const script = [...replies.map((say) => ({ say })), ...steps]
  const client = await start(name, { ...scene, user, steps: script, setupFlags: ['--hooks'] })

  for (const [index, reply] of replies.entries()) {
    await phone.shows({ state: 'idle', lastUpdate: reply })
    expect([client.turns.length, service.requests]).toEqual([index + 1, []])
    await client.submit(`Prompt number ${index + 2}.`)
  }
  expect(client.turns.join()).not.toMatch(/before you finish/i)
  await expect.poll(() => service.requests, patiently).toHaveLength(1)
  return { ...client, phone, notifications: () => service.requests.map(({ json }) => `${json.title} ${json.body}`) }
}
