import { locate } from '@beckon/contract/locate'
import { protocol, protocolHeader } from '@beckon/contract/protocol'

/** Reads that were begun before the app had loaded, by their paths. */
export type ReadAhead = Map<string, Promise<Response>>

/** A phone that changed networks can leave a request hanging for good. This is longer than any poll. */
export const deadlineMs = 45_000

/** The grant of the answer link that this page was opened by. */
export const readGrant = (): string | null => new URLSearchParams(location.hash.slice(1)).get('link')

export const questionIdIn = (path: string): string | undefined => /^\/q\/([\w-]+)$/.exec(path)?.[1]

/** Who calls: the app's protocol, and the grant of an answer link. A sign-in is a cookie, which the browser adds. */
export function callerHeaders(grant: string | null): Record<string, string> {
  return { [protocolHeader]: String(protocol), ...(grant && { authorization: `Link ${grant}` }) }
}

/** Starts the requests that a question's page needs first: the question, the user and their settings. */
export function readAhead(grant: string | null): ReadAhead {
  const id = questionIdIn(location.pathname)
  if (!id) return new Map()
  const read = (path: string): Promise<Response> =>
    fetch(path, { headers: callerHeaders(grant), signal: AbortSignal.timeout(deadlineMs) })
  const question = locate('GET /questions/:id', { params: { id } })
  const requests = grant ? [question] : [question, locate('GET /me'), locate('GET /settings')]
  const reads: ReadAhead = new Map(requests.map(({ path }) => [path, read(path)]))
  // The app meets a failure when it takes the response, and reports it then.
  void Promise.allSettled(reads.values())
  return reads
}
