import { setImmediate as turn } from 'node:timers/promises'
import { signal } from '@preact/signals'
import { createDrafts } from '../../apps/web/src/app/drafts/drafts.ts'
import { ApiError } from '../../apps/web/src/app/index.ts'
import { createQuestionStore } from '../../apps/web/src/features/question-store/index.ts'

/** The relay's rules for one question and one run: the first answer wins, and a key that it knows is a retry. */
function createRelay() {
  const uploads = []
  const received = new Map()
  const bodies = new Map()
  const relay = {
    question: { id: 'q', state: 'open', answer: null, run: { id: 'run' }, agent: { runEnded: false } },
    received,
    isOwnAnswer: () => relay.question.answer?.by === 'us',
    close(state, by = 'another') {
      if (relay.question.state !== 'open') return
      relay.question = { ...relay.question, state, answer: state === 'answered' ? { by } : null }
    },
    upload: (content) => ({ id: `${uploads.push(content) - 1}` }),
    serve(route, { body, idempotencyKey: key } = {}) {
      if (route.startsWith('GET')) return relay.question
      if (bodies.has(key) && bodies.get(key) !== JSON.stringify(body)) throw new Error('A key was used for two bodies')
      if (!received.has(key) && route.endsWith('/answer')) {
        if (relay.question.state !== 'open') throw new ApiError('question_closed', 'Closed', 409)
        relay.close('answered', 'us')
      }
      bodies.set(key, JSON.stringify(body))
      const { text, choices, values, comments, attachments } = body
      received.set(key, { text, choices, values, comments, images: attachments.map((id) => uploads[id]) })
      return relay.question
    },
  }
  return relay
}

/**
 * Two tabs of the app's own drafts, outbox and question store, with no browser. All that takes time (IndexedDB, the
 * canvas, a request and its reply) waits in one list until the test takes a `step`, so the test chooses the order.
 */
export function createDevice({ full = false } = {}) {
  const [small, large] = [new Map(), new Map()]
  const relay = createRelay()
  const waiting = []
  const put = (map, key, value) =>
    value === null ? Boolean(map.delete(key)) || true : !full && Boolean(map.set(key, value))
  /** What a closed tab was waiting for never comes. */
  const later = (tab, work) => new Promise((resolve) => waiting.push(() => tab.closed || resolve(work())))

  const storageOf = (tab) => ({
    small: {
      get: (key) => JSON.parse(small.get(key) ?? 'null'),
      set: (key, value) => put(small, key, value === null ? null : JSON.stringify(value)),
      keys: (prefix) => [...small.keys()].filter((key) => key.startsWith(prefix)),
    },
    large: {
      get: (key) => later(tab, () => large.get(key) ?? null),
      set: (key, value) => later(tab, () => put(large, key, value)),
    },
  })

  /** A request that was cut, or whose tab has closed, may still reach the relay at any later time. */
  const request = (tab, serve) =>
    new Promise((resolve, reject) => {
      const fail = (code) => tab.closed || reject(new ApiError(code, code, 0))
      function arrive() {
        try {
          const reply = serve()
          return () => resolve(reply)
        } catch (error) {
          return () => reject(error)
        }
      }
      waiting.push((fate) => {
        if (fate === 'cut') waiting.push(arrive)
        if (fate !== 'whole') return fail(fate === 'limited' ? 'rate_limited' : 'unreachable')
        const reply = arrive()
        waiting.push((replyFate) => (replyFate === 'whole' ? tab.closed || reply() : fail('unreachable')))
      })
    })

  function openTab() {
    const tab = { closed: false }
    const storage = storageOf(tab)
    const drafts = createDrafts(storage, () => device.toasts.push('Not stored'))
    const app = {
      storage,
      drafts,
      api: {
        call: (route, input) => request(tab, () => relay.serve(route, input)),
        upload: (blob, name) =>
          blob.text().then((content) => request(tab, () => relay.upload(name ? `${content} as ${name}` : content))),
      },
      router: { address: signal({ path: '/' }) },
      live: { subscribe: () => () => {} },
      language: signal('en'),
      clock: { now: () => device.now },
      toast: (text) => device.toasts.push(text),
    }
    async function prepare(bytes, { raw, marks }) {
      const content = await bytes.text()
      return later(tab, () => new Blob([raw ? `${content} prepared` : `${content} with ${marks.drawn}`]))
    }
    const store = createQuestionStore(app, prepare)
    store.cache.put([relay.question])
    return Object.assign(tab, {
      drafts,
      store,
      isOpen: () => store.cache.open.value.length > 0,
      /** The storage event and the relay's event, each of which can come late. */
      hear() {
        drafts.refresh()
        store.cache.put([relay.question])
      },
    })
  }

  async function drain() {
    for (await turn(); waiting.length > 0; await turn()) device.step(0, 'whole')
  }
  const device = {
    now: 0,
    toasts: [],
    tabs: [],
    relay,
    large,
    storageOf,
    step: (roll, fate) => waiting.splice(roll % waiting.length, 1)[0]?.(fate),
    reload(tab) {
      tab.closed = true
      tab.store.stop()
      device.tabs[device.tabs.indexOf(tab)] = openTab()
    },
    /** The network recovers, and time passes. */
    async comeToRest() {
      for (let round = 0; round < 3; round++) {
        await drain()
        device.now += 60_000
        for (const tab of device.tabs) tab.hear()
        for (const tab of device.tabs) tab.store.retry()
      }
    },
    stop() {
      for (const { store } of device.tabs) store.stop()
    },
  }
  device.tabs.push(openTab(), openTab())
  return device
}
