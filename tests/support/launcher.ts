import { expect, vi } from 'vitest'

const patiently = { timeout: 60_000, interval: 30 }

/** What a user can do with their only launcher, as the app does. */
export function launchFrom(user, defaults = {}) {
  const machines = async () => (await user.get('/machines')).body.items
  const online = () => vi.waitUntil(async () => (await machines()).find((machine) => machine.online), patiently)
  const read = async ({ id }) => (await user.get(`/launches/${id}`)).body
  const settled = (launch) =>
    vi.waitUntil(() => read(launch).then((one) => one.state !== 'requested' && one), patiently)
  const ofRun = async (runId) => (await user.get(`/runs/${runId}/launcher`)).body
  async function send(body) {
    const reply = await user.post('/launches', body)
    expect(reply.status, JSON.stringify(reply.body)).toBe(201)
    return reply.body
  }
  async function request(prompt, more = {}) {
    const { id, folders, clients } = (await machines())[0] ?? (await online())
    return send({ machineId: id, folder: folders[0], client: clients[0], prompt, ...defaults, ...more })
  }
  return {
    ...{ machines, online, read, settled, ofRun, request },
    /** These three return once the request has been done, or has failed. */
    start: async (prompt, more = {}) => settled(await request(prompt, more)),
    resume: async (runId, prompt) => settled(await send({ runId, prompt })),
    async end(runId) {
      expect((await user.post(`/runs/${runId}/launcher/end`)).status).toBe(200)
      await vi.waitUntil(async () => (await ofRun(runId)).ending?.state !== 'requested', patiently)
      return (await ofRun(runId)).ending
    },
    shows: (runId, expected) =>
      expect.poll(async () => (await user.get(`/runs/${runId}`)).body, patiently).toMatchObject(expected),
  }
}
