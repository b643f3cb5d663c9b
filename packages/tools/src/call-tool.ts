import { randomUUID } from 'node:crypto'
import { setMaxListeners } from 'node:events'
import { type Clock, RequestError, retryUntil } from '@beckon/client'
import { readNotifyArguments } from './arguments.ts'
import { askUser } from './ask.ts'
import { readSources, sendLate, uploadAll } from './attachments.ts'
import { findPending, type Held, settle, withPending } from './delivery.ts'
import type { Host, Outcome } from './host.ts'
import { composeResult, failure, type Section } from './result.ts'
import * as say from './result-text.ts'
import type { ToolRequest } from './server.ts'

/** Serves one call of either tool. It never throws: a failure is a result that gives the cause and the fix. */
export async function callTool(host: Host, request: ToolRequest): Promise<Outcome> {
  // Each image that is read or fetched listens to it, and Node warns of a leak at eleven.
  setMaxListeners(0, request.signal)
  const asks = request.name === 'interactive_feedback'
  const stopProgress = asks && request.progress ? sendProgress(host.client.clock, request.progress) : undefined
  // Filled as the call goes, so that one that fails midway lets go of what it holds.
  const held: Held[] = []
  try {
    const sections = await (asks ? askUser : notifyUser)(host, request, held)
    return { result: await composeResult(sections, host.saveFile), settle: (written) => settle(host, held, written) }
  } catch (error) {
    settle(host, held, false)
    return failure(explain(error, host))
  } finally {
    stopProgress?.()
  }
}

function explain(error: unknown, { client, tokenHint = '' }: Host): string {
  const message = error instanceof Error ? error.message : String(error)
  if (!(error instanceof RequestError) || error.status !== 401 || error.code === 'unreachable') return message
  return `The relay at ${client.url} refused the token. ${message} ${tokenHint}`.trimEnd()
}

const progressMs = 10_000

/** Sends progress now and every 10 s, which keeps some clients from timing out. Returns the function that stops it. */
function sendProgress(clock: Clock, progress: (message: string) => void): () => void {
  let cancel: () => void
  const tick = (): void => {
    progress('Waiting for an answer in Beckon')
    cancel = clock.after(progressMs, tick)
  }
  tick()
  return () => cancel()
}

/** The tool returns at once, so it outlasts only a brief outage. */
const retrySeconds = 3
const stepMs = 10_000
/** Files are larger, and the whole call must still end within the shortest timeout of a client. */
const fileMs = 25_000

async function notifyUser(host: Host, { arguments: fields, signal }: ToolRequest, held: Held[]): Promise<Section[]> {
  const { client, run } = host
  const { clock } = client
  const { message, title, ...sources } = readNotifyArguments(fields)
  const read = await readSources(host, sources, signal)
  const uploadMs = read.uploads.some(({ file }) => file) ? fileMs : stepMs
  const { attachments, warnings, late } = await retryUntil({ clock, at: clock.now() + uploadMs, signal }, (options) =>
    uploadAll(client, read, { ...options, retrySeconds: 0 }),
  )
  const input = { body: { message, title, attachments, warnings, run }, idempotencyKey: randomUUID() }
  await retryUntil({ clock, at: clock.now() + stepMs, signal }, (options) =>
    client.call('POST /updates', input, { ...options, retrySeconds }),
  )
  void sendLate(host, late, 'an earlier update')
  const own = [{ text: say.updateSent }, { text: warnings.join('\n') }]
  const pending = await findPending(host, signal)
  return withPending(host, own, { pending, held, download: { seconds: stepMs / 1000, signal } })
}
