import { setMaxListeners } from 'node:events'
import { RequestError } from '@beckon/client'
import { askUser } from './ask.ts'
import { type Carried, settle } from './carried.ts'
import type { Host, Outcome } from './host.ts'
import { notifyUser } from './notify.ts'
import { composeResult, failure } from './result.ts'
import type { ToolRequest } from './server.ts'
import { sendProgress } from './wait.ts'

/** Serves one call of either tool. It never throws: a failure is a result that gives the cause and the fix. */
export async function callTool(host: Host, request: ToolRequest): Promise<Outcome> {
  // Each image that is read or fetched listens to it, and Node warns of a leak at eleven.
  setMaxListeners(0, request.signal)
  const asks = request.name === 'interactive_feedback'
  const stopProgress = asks && request.progress ? sendProgress(host.client.clock, request.progress) : undefined
  // Filled as the call goes, so that one that fails midway lets go of what it holds.
  const carried: Carried[] = []
  try {
    const sections = await (asks ? askUser : notifyUser)(host, request, carried)
    return { result: await composeResult(sections, host.saveFile), settle: (written) => settle(host, carried, written) }
  } catch (error) {
    settle(host, carried, false)
    return failure(explain(error, host))
  } finally {
    stopProgress?.()
  }
}

function explain(error: unknown, { client }: Host): string {
  const message = error instanceof Error ? error.message : String(error)
  if (!(error instanceof RequestError) || error.status !== 401 || error.code === 'unreachable') return message
  return `The relay at ${client.url} refused the token. ${message} BECKON_TOKEN, if it is set, overrides a stored login.`
}
