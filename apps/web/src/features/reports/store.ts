import type { Report } from '@beckon/contract'
import { computed, type ReadonlySignal, signal } from '@preact/signals'
import { type App, oneAtATime } from '../../app/index.ts'

/** The final reports, errors and deaths that wait for the user. */
export type ReportStore = {
  /** Each run's latest, oldest first. Undefined until the relay, or the last visit's copy, has given them. */
  waiting: ReadonlySignal<Report[] | undefined>
  /** The report on screen. */
  shown: ReadonlySignal<string | undefined>
  markDone(ids: string[]): Promise<void>
  stop(): void
}

const cacheKey = 'reports'

export function createReportStore({ api, live, router, storage }: App): ReportStore {
  const waiting = signal<Report[]>()
  let stale = false
  let stopped = false

  const read = oneAtATime(async () => {
    const reply = await api.call('GET /reports').catch(() => undefined)
    stale = !reply
    if (!reply || stopped) return
    waiting.value = reply.items
    void storage.large.set(cacheKey, reply.items)
  })
  // A read that failed while the stream stayed up would otherwise never be repeated.
  const stopListening = live.subscribe(({ type }) => {
    if (type === 'reports' || type === 'resync' || (type === 'ping' && stale)) void read()
  })
  // On a slow network the list would delay the question on screen, so it then waits for the stream's `hello`.
  if (!router.address.peek().path.startsWith('/q/')) void read()
  void storage.large.get<Report[]>(cacheKey).then((cached) => {
    if (cached) waiting.value ??= cached
  })

  return {
    waiting,
    shown: computed(() => /^\/r\/([\w-]+)$/.exec(router.address.value.path)?.[1]),
    async markDone(ids) {
      await api.call('POST /reports/done', { body: { ids } })
      await read()
    },
    stop() {
      stopped = true
      stopListening()
      void storage.large.set(cacheKey, null)
    },
  }
}
