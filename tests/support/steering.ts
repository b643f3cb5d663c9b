import { expect, vi } from 'vitest'

/** What a user sees of their only live run, and what they can do to it, as the app does. */
export function steer(user) {
  const patiently = { timeout: 40_000, interval: 30 }
  const runs = async () => (await user.get('/runs')).body.items
  let id: string | undefined
  async function run() {
    id ??= (await vi.waitUntil(async () => (await runs()).find(({ live }) => live), patiently)).id
    return (await user.get(`/runs/${id}`)).body
  }
  const thread = async (type) =>
    (await user.get(`/runs/${(await run()).id}/thread`)).body.items.flatMap((entry) => entry[type] ?? []).reverse()
  const shows = (expected) => expect.poll(run, patiently).toMatchObject(expected)
  /** A run's watch can come before its first report, and until then the relay refuses a control. */
  const request = (action) =>
    expect
      .poll(async () => (await user.post(`/runs/${(await run()).id}/control`, { action })).status, patiently)
      .toBe(200)
  return {
    runs,
    run,
    shows,
    request,
    steps: async () => (await user.get(`/runs/${(await run()).id}/steps`)).body.items.map(({ text }) => text),
    /** Everything but the tools that succeeded, which show as their place in the order. */
    story: async () =>
      (await user.get(`/runs/${(await run()).id}/steps?all=true`)).body.items.map(({ kind, text, failed, output }) =>
        failed ? ['failed', output] : kind ? [kind, text] : (output ?? 'tool'),
      ),
    notes: () => thread('note'),
    stalls: async () => (await thread('update')).flatMap(({ stall, message }) => (stall ? [[stall, message]] : [])),
    note: async (text) => expect((await user.post(`/runs/${(await run()).id}/notes`, { text })).status).toBe(201),
    /** Returns once the agent's machine has confirmed it. */
    async control(action) {
      await request(action)
      await shows({ control: { action, confirmed: true } })
    },
  }
}
