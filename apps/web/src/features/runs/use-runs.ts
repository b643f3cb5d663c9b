import type { RelayEvent, Run, Step, ThreadEntry } from '@beckon/contract'
import { useRef } from 'preact/hooks'
import { type Api, type Resource, useResource } from '../../app/index.ts'

export type RunThread = {
  run: Run
  /** Newest first. */
  entries: ThreadEntry[]
  hasEarlier: boolean
  /** Oldest first. */
  steps: Step[]
}

const pageSize = 50

export function useRuns(): Resource<Run[]> {
  return useResource(async (api) => (await api.call('GET /runs')).items, {
    reloadOn: ({ type }) => type === 'run' || type === 'update' || type === 'question',
  })
}

/** A run and its thread, kept current. Every page on show is read again, since any entry's status may change. */
export function useRunThread(runId: string): Resource<RunThread> & { showEarlier(): Promise<void> } {
  const pages = useRef(1)
  const resource: Resource<RunThread> = useResource((api) => readThread(api, runId, pages.current), {
    keys: [runId],
    reloadOn: (event) => concerns(event, runId, resource.data?.entries ?? []),
  })
  return {
    ...resource,
    showEarlier() {
      pages.current++
      return resource.reload()
    },
  }
}

function concerns(event: RelayEvent, runId: string, entries: ThreadEntry[]): boolean {
  if (event.type === 'question') return entries.some((entry) => itemOf(entry).id === event.id)
  return (event.type === 'run' && event.id === runId) || (event.type === 'update' && event.runId === runId)
}

export function itemOf(entry: ThreadEntry): { id: string; createdAt: number } {
  return entry.type === 'question' ? entry.question : entry.type === 'update' ? entry.update : entry.note
}

async function readThread(api: Api, id: string, pages: number): Promise<RunThread> {
  async function readEntries(): Promise<Pick<RunThread, 'entries' | 'hasEarlier'>> {
    const entries: ThreadEntry[] = []
    let cursor: string | undefined
    do {
      const page = await api.call('GET /runs/:id/thread', { params: { id }, query: { cursor, limit: pageSize } })
      entries.push(...page.items)
      cursor = page.next ?? undefined
    } while (cursor && --pages > 0)
    return { entries, hasEarlier: cursor !== undefined }
  }
  const [run, steps, thread] = await Promise.all([
    api.call('GET /runs/:id', { params: { id } }),
    api.call('GET /runs/:id/steps', { params: { id }, query: { all: 'true' } }),
    readEntries(),
  ])
  return { run, steps: steps.items, ...thread }
}
