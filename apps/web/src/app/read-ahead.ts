import { locate } from '@beckon/contract/locate'

/** A read that was begun before the app had loaded. */
export type ReadAhead = { path: string; response: Promise<Response> }

/** A phone that changed networks can leave a request hanging for good. This outlasts a long-poll's leg. */
export const deadlineMs = 45_000

/** The grant of the answer link that this page was opened by. */
export const readGrant = (): string | null => new URLSearchParams(location.hash.slice(1)).get('link')

export const questionIdIn = (path: string): string | undefined => /^\/q\/([\w-]+)$/.exec(path)?.[1]

/** Makes the request that the page of a question makes first. */
export function readAhead(grant: string | null): ReadAhead | undefined {
  const id = questionIdIn(location.pathname)
  if (!id) return undefined
  const { path } = locate('GET /questions/:id', { params: { id }, query: grant ? { wait: 0 } : {} })
  const headers: HeadersInit = grant ? { authorization: `Link ${grant}` } : {}
  return { path, response: fetch(path, { headers, signal: AbortSignal.timeout(deadlineMs) }) }
}
