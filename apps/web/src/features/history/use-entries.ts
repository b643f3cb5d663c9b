import type { HistoryEntry, HistoryFilter } from '@beckon/contract'
import { answerLines } from '@beckon/contract/content'
import { signal } from '@preact/signals'
import { useEffect, useMemo } from 'preact/hooks'
import { type Api, failedWith, oneAtATime, useApp } from '../../app/index.ts'

const pageSize = 30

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
      // A search is too much work to repeat at each event.
      if (!filter.search && (type === 'question' || type === 'resync')) void pager.refresh()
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
    const wanted = state.value.items.length + pageSize
    change({ loading: true, error: undefined })
    try {
      do {
        const { items, next } = await read(state.value.next, signal)
        change({ items: [...state.value.items, ...items], next })
      } while (state.value.next && state.value.items.length < wanted)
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

  /** Brings one open entry up to date where it stands, which `refresh` cannot do in a search or past the first page. */
  async function reread(id: string): Promise<void> {
    const { items } = state.value
    if (!filter.search && items.length <= pageSize) return
    if (!items.some((item) => item.id === id && item.state === 'open')) return
    try {
      const question = await api.call('GET /questions/:id', { params: { id }, signal: abort.signal })
      if (question.state === 'open') return
      const answer = question.answer && {
        ...question.answer,
        excerpt: answerLines(question, question.answer).join(' · '),
      }
      const closed = { state: question.state, answer }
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
