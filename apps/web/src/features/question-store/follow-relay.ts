import type { Question } from '@beckon/contract'
import { effect, type ReadonlySignal, signal } from '@preact/signals'
import { type App, failedWith, oneAtATime } from '../../app/index.ts'
import type { QuestionStore } from './store.ts'

/** Where the list of open questions came from. `cached` is the last visit's, and `failed` means there is none. */
export type Listing = 'loading' | 'cached' | 'current' | 'failed'

/** Past this many changed questions, reading the list takes fewer requests. */
const mostSingleReads = 12
const cacheKey = 'open-questions'
/** The questions that an earlier release stored on the device lack these fields. */
const laterFields = {
  fromClient: false,
  permission: null,
  severalOnRequest: false,
  fields: [],
  approvals: null,
  excludeOwner: false,
  votes: [],
  gate: null,
} satisfies Partial<Question>

/** Keeps a signed-in user's store current, and keeps a copy of the open questions for starting offline. */
export function followRelay(
  { api, live, storage, clock }: App,
  store: QuestionStore,
): { listing: ReadonlySignal<Listing>; stop(): void } {
  const { cache } = store
  const listing = signal<Listing>('loading')
  const changed = new Set<string>()
  let listIsStale = false

  async function readList(): Promise<void> {
    const ticket = cache.ticket()
    const listed = new Set<string>()
    let cursor: string | undefined
    do {
      const page = await api.call('GET /questions', { query: { state: 'open', cursor } })
      cache.put(page.items, ticket)
      for (const { id } of page.items) listed.add(id)
      cursor = page.next ?? undefined
    } while (cursor)

    const watched = store.watched()
    const unlisted = [...cache.questions.peek().keys()].filter((id) => !listed.has(id) && !watched.has(id))
    cache.drop(unlisted, ticket)
    await Promise.all([...watched].filter((id) => !listed.has(id)).map((id) => cache.load(id)))
    listing.value = 'current'
  }

  async function readSome(ids: string[]): Promise<void> {
    await Promise.all(ids.map((id) => cache.load(id)))
    const watched = store.watched()
    cache.drop(ids.filter((id) => cache.questions.peek().get(id)?.closedAt && !watched.has(id)))
  }

  const catchUp = oneAtATime(async () => {
    const ids = [...changed]
    const whole = listIsStale || ids.length > mostSingleReads
    changed.clear()
    listIsStale = false
    if (!whole) return readSome(ids)
    await readList().catch(() => {
      listIsStale = true
      if (listing.value === 'loading') listing.value = 'failed'
    })
  })

  /** An agent that never calls again after a check-in causes no event. */
  const mayHaveLeft = ({ agent }: Question): boolean =>
    agent.state === 'between_calls' || (agent.checkInAt !== null && agent.checkInAt < clock.now())

  const stopListening = live.subscribe((event) => {
    if (event.type === 'question') changed.add(event.id)
    else if (event.type === 'resync') listIsStale = true
    else if (event.type === 'ping') for (const { id } of cache.open.peek().filter(mayHaveLeft)) changed.add(id)
    else return
    // A read that failed while the stream stayed up would otherwise never be repeated.
    for (const [id, error] of cache.failures.peek()) if (!failedWith(error, 'not_found')) changed.add(id)
    void catchUp()
  })
  const stopReadingShown = store.shown.subscribe((id) => id && void cache.load(id))
  // On a slow network the list would delay the question on screen, so it then waits for the stream's `hello`.
  listIsStale = true
  if (!store.shown.peek()) void catchUp()

  void storage.large.get<Question[]>(cacheKey).then((cached) => {
    if (!cached || listing.value === 'current') return
    const whole = cached.map((question) => ({ ...laterFields, ...question }))
    cache.put(whole, 0)
    listing.value = 'cached'
  })
  const stopCaching = effect(() => {
    // A permission's input is erased soon after it closes, which a device that stays shut or offline could not do.
    const open = cache.open.value.filter(({ kind }) => kind !== 'permission')
    if (listing.value !== 'current') return
    const timer = setTimeout(() => storage.large.set(cacheKey, open), Math.min(open.length * 10, 2000))
    return () => clearTimeout(timer)
  })

  return {
    listing,
    stop() {
      for (const stop of [stopListening, stopReadingShown, stopCaching]) stop()
      void storage.large.set(cacheKey, null)
    },
  }
}

const legSeconds = 10
const receiptPollMs = 1000
const longestPauseMs = 15_000

/** An answer link has no event stream, so its question is long-polled, and then polled until the agent has the answer. */
export async function followLink({ cache, retry }: QuestionStore, id: string): Promise<void> {
  let pause = receiptPollMs
  await cache.load(id)
  for (;;) {
    const question = cache.questions.peek().get(id)
    const failure = cache.failures.peek().get(id)
    if (failedWith(failure, 'invalid_link', 'link_turned_off', 'not_found', 'forbidden')) return
    if (!failure && question?.state === 'open') {
      pause = receiptPollMs
      retry()
      await cache.load(id, legSeconds)
      continue
    }
    if (!failure && (!question?.answer || question.answer.receivedAt)) return
    await new Promise((resolve) => setTimeout(resolve, pause))
    pause = Math.min(pause * 1.3, longestPauseMs)
    await cache.load(id)
  }
}
