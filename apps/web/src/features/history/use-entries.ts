import type { HistoryEntry, HistoryFilter, Reply } from '@beckon/contract'
import { answerInWords } from '@beckon/contract/form'
import { signal } from '@preact/signals'
import { useEffect, useMemo } from 'preact/hooks'
import { type Api, failedWith, oneAtATime, useApp } from '../../app/index.ts'

const pageSize = 30
/** One press reads no more than this, however much of it folds away. */
const mostAtOnce = 10 * pageSize

const folds = (entry: HistoryEntry): boolean => entry.kind === 'permission' && entry.state !== 'open'

/** The list's rows. Closed permissions that follow each other share one, except in a search. */
export function rowsOf(items: HistoryEntry[], { search }: HistoryFilter): (HistoryEntry | HistoryEntry[])[] {
  const rows: (HistoryEntry | HistoryEntry[])[] = []
  for (const entry of items) {
    const last = rows.at(-1)
    if (search || !folds(entry)) rows.push(entry)
    else if (Array.isArray(last)) last.push(entry)
    else rows.push([entry])
  }
  return rows
}

type State = { items: HistoryEntry[]; next: string | null; loading: boolean; error: unknown }
export type Entries = State & { more(): Promise<void>; restart(): Promise<void>; drop(id: string): void }

/** The pages read so far. A change of filter starts afresh, and stops the relay's work on the earlier one. */
export function useEntries(filter: HistoryFilter): Entries {
  const { api, live } = useApp()
  const pager = useMemo(() => createPager(api, filter), [api, JSON.stringify(filter)])

  useEffect(() => {
    void pager.restart()
    const unsubscribe = live.subscribe((event) => {
      const { type } = event
      if (type === 'question') void pager.reread(event.id)
      if (type === 'resync') void pager.catchUp()
      // A search is too much work to repeat at each event.
      if (!filter.search && (type === 'question' || type === 'reports' || type === 'resync')) void pager.refresh()
    })
    return () => {
      unsubscribe()
      pager.stop()
    }
  }, [pager, live])

  const { state, more, restart, drop } = pager
  return { ...state.value, more, restart, drop }
}

function createPager(api: Api, filter: HistoryFilter) {
  const fresh: State = { items: [], next: null, loading: true, error: undefined }
  const state = signal(fresh)
  const change = (fields: Partial<State>): void => {
    state.value = { ...state.value, ...fields }
  }
  let abort = new AbortController()
  const read = (cursor: string | null, signal: AbortSignal) =>
    api.call('GET /history', { query: { ...filter, cursor: cursor ?? undefined, limit: pageSize }, signal })

  /** A search may send short or empty pages before its last, so this reads on until it has a page's worth. */
  async function more(): Promise<void> {
    const { signal } = abort
    const countRows = (): number => rowsOf(state.value.items, filter).length
    const wanted = countRows() + pageSize
    const most = state.value.items.length + mostAtOnce
    change({ loading: true, error: undefined })
    try {
      do {
        const { items, next } = await read(state.value.next, signal)
        change({ items: [...state.value.items, ...items], next })
      } while (state.value.next && countRows() < wanted && state.value.items.length < most)
      change({ loading: false })
    } catch (error) {
      if (!signal.aborted) change({ loading: false, error })
    }
  }

  /** Only while the first page is all there is: someone who has read further must not lose their place. */
  const refresh = oneAtATime(async () => {
    const before = state.value
    if (before.loading || before.items.length > pageSize) return
    const page = await read(null, abort.signal).catch(() => undefined)
    if (page && state.value === before) change({ ...page, error: undefined })
  })

  const drop = (id: string): void => change({ items: state.value.items.filter((item) => item.id !== id) })

  /** In a search or past the first page, `refresh` does nothing, and entries are brought up to date where they stand. */
  const isRefreshed = (): boolean => !filter.search && state.value.items.length <= pageSize

  /** Reads as far back as the list goes, takes out what is no longer there, and shows what has closed. */
  const catchUp = oneAtATime(async () => {
    const { items } = state.value
    const oldest = items.at(-1)
    if (!oldest || isRefreshed()) return
    const { signal } = abort
    const gone = new Set(items.map(({ id }) => id))
    const closed = new Map<string, HistoryEntry>()
    let cursor: string | null = null
    do {
      const page: Reply<'GET /history'> | undefined = await read(cursor, signal).catch(() => undefined)
      if (!page) return
      for (const entry of page.items) {
        gone.delete(entry.id)
        if (entry.state !== 'open') closed.set(entry.id, entry)
      }
      cursor = page.items.some(({ createdAt }) => createdAt < oldest.createdAt) ? null : page.next
    } while (cursor && gone.size > 0)
    const left = state.value.items
      .filter(({ id }) => !gone.has(id))
      .map((item) => (item.state === 'open' && closed.get(item.id)) || item)
    if (gone.size === 0 && left.every((item, index) => item === state.value.items[index])) return
    change({ items: left })
    if (left.length === 0 && state.value.next && !state.value.loading) await more()
  })

  async function reread(id: string): Promise<void> {
    const listed = state.value.items.find((item) => item.id === id)
    if (!listed || isRefreshed()) return
    try {
      const question = await api.call('GET /questions/:id', { params: { id }, signal: abort.signal })
      if (question.state === listed.state) return
      const answer = question.answer && {
        ...question.answer,
        excerpt: answerInWords(question, question.answer).join(' · '),
      }
      const closed = { state: question.state, gate: question.gate, answer }
      change({ items: state.value.items.map((item) => (item.id === id ? { ...item, ...closed } : item)) })
    } catch (error) {
      if (failedWith(error, 'not_found')) drop(id)
    }
  }

  return {
    state,
    more,
    refresh,
    reread,
    catchUp,
    stop: (): void => abort.abort(),
    drop,
    restart(): Promise<void> {
      abort.abort()
      abort = new AbortController()
      change(fresh)
      return more()
    },
  }
}
