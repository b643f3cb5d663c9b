import { locate } from '@beckon/contract/locate'

/** Reads that were begun before the app had loaded, by their paths. */
export type ReadAhead = Map<string, Promise<Response>>

/** A phone that changed networks can leave a request hanging for good. This outlasts a long-poll's leg. */
export const deadlineMs = 45_000

/** The grant of the answer link that this page was opened by. */
export const readGrant = (): string | null => new URLSearchParams(location.hash.slice(1)).get('link')

export const questionIdIn = (path: string): string | undefined => /^\/q\/([\w-]+)$/.exec(path)?.[1]

/** Starts the requests that a question's page needs first: the question, the user and their settings. */
export function readAhead(grant: string | null): ReadAhead {
  const id = questionIdIn(location.pathname)
  if (!id) return new Map()
  const headers: HeadersInit = grant ? { authorization: `Link ${grant}` } : {}
  async function read(path: string): Promise<Response> {
    const response = await fetch(path, { headers, signal: AbortSignal.timeout(deadlineMs) })
    // Reading a body takes a task, and the app would draw a frame without it meanwhile.
    const body = response.json()
    await body.catch(() => {})
    return Object.assign(response, { json: () => body })
  }
  const question = locate('GET /questions/:id', { params: { id } })
  const requests = grant ? [question] : [question, locate('GET /me'), locate('GET /settings')]
  const reads: ReadAhead = new Map(requests.map(({ path }) => [path, read(path)]))
  // The app meets a failure when it takes the response, and reports it then.
  void Promise.allSettled(reads.values())
  return reads
}
