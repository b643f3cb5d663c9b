import { randomUUID } from 'node:crypto'
import { afterAll, afterEach, beforeAll, expect, onTestFinished } from 'vitest'
import { openPage } from './browser.ts'
import { startShim } from './mcp.ts'
import { launchRelay } from './relay-process.ts'

export const newRun = (context = {}) => ({
  id: randomUUID(),
  project: 'shop',
  branch: 'main',
  client: 'codex',
  aliveSeconds: 3600,
  ...context,
})

/** One relay and one user for a test file. Each test starts with an empty inbox and no live run. */
export function useInbox({ relayOptions = () => ({}) } = {}) {
  const asked = []
  const inbox = {
    relay: undefined,
    user: undefined,
    open: (path = '/', options = {}) => openPage(inbox.relay, { user: inbox.user, path, ...options }),
    /** A tab whose stream seems alive, and tells it of no change. */
    async openStale(path) {
      const page = await inbox.open('/api/v1/relay', { size: 'desktop' })
      await page.addInitScript(() => {
        window.EventSource = class extends EventTarget {
          ping = setInterval(() => {
            this.dispatchEvent(new MessageEvent('ping', { data: JSON.stringify({ type: 'ping', now: Date.now() }) }))
          }, 1000)
          close = () => clearInterval(this.ping)
        }
      })
      await page.goto(path)
      return page
    },
    /** Asks as an agent whose call is waiting. The question comes back with that call's id. */
    async ask(fields = {}) {
      const call = { id: randomUUID(), waitSeconds: 600 }
      const options = [{ label: 'Yes' }, { label: 'No' }]
      const body = { message: 'Ship it?', options, run: newRun(), call, ...fields }
      const reply = await inbox.user.agent.post('/questions', body)
      expect(reply.status, JSON.stringify(reply.body)).toBe(201)
      asked.push(reply.body.id)
      return { ...reply.body, callId: body.call?.id }
    },
    /** Asks a question, with `images` as bytes, and opens it. */
    async read({ images = [], ...fields }, options = {}) {
      const attachments = []
      for (const image of images) attachments.push((await inbox.user.agent.post('/attachments', image)).body.id)
      const { id } = await inbox.ask({ options: [], ...fields, attachments })
      return { id, page: await inbox.open(`/q/${id}`, options) }
    },
    /** The real shim, as this user's agent, until the test ends. */
    async shim(options = {}) {
      const shim = await startShim({ url: inbox.relay.url, token: inbox.user.agent.token, ...options })
      onTestFinished(() => shim.close())
      return shim
    },
    /** What the agent gets: waits until the question closes. */
    answerTo: async ({ id }) => (await inbox.user.agent.get(`/questions/${id}?wait=30`)).body.answer,
    reread: async ({ id }) => (await inbox.user.agent.get(`/questions/${id}`)).body,
    notesOf: async (run) => (await inbox.user.agent.get(`/runs/${run.id}/pending`)).body.notes,
  }

  beforeAll(async () => {
    const { env, ...options } = await relayOptions()
    inbox.relay = await launchRelay({ ...options, env: { BECKON_QUOTAS: 'off', ...env } })
    inbox.user = await inbox.relay.addUser('ada', { admin: true })
  })
  afterEach(async () => {
    const { user } = inbox
    const reports = async () => (await user.get('/reports')).body.items
    await Promise.all(asked.splice(0).map((id) => user.agent.post(`/questions/${id}/withdraw`)))
    for (const run of (await user.get('/runs')).body.items) if (run.live) await user.agent.post(`/runs/${run.id}/end`)
    for (let left = await reports(); left.length > 0; left = await reports()) {
      await user.post('/reports/done', { ids: left.map(({ id }) => id) })
    }
  })
  afterAll(() => inbox.relay?.remove())
  return inbox
}

export const answerBox = (page) => page.getByRole('textbox', { name: 'Your answer' })

export const button = (page, name) => page.getByRole('button', { name, exact: true })

export const shown = (page, text) => page.getByText(text).first().waitFor()

/**
 * Stops a clock that was installed. It must jump ahead to do so: further than a busy machine lags, and not so far that
 * the app takes its relay for lost, which moves the whole page.
 */
export const stopTime = async (page) => page.clock.pauseAt((await page.evaluate(() => Date.now())) + 10_000)

export const rowTexts = (page) => page.locator('.question-row-text').allTextContents()

export async function attach(page, buffer) {
  await page.locator('input[type=file]').first().setInputFiles({ name: 'shot.png', mimeType: 'image/png', buffer })
  await page.locator('.composer img').waitFor()
}
