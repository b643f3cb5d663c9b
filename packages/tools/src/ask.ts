import { randomUUID } from 'node:crypto'
import { OutOfTime, retryUntil, type Waited } from '@beckon/client'
import type { AgentSettings, Call } from '@beckon/contract'
import { limits } from '@beckon/contract/limits'
import { type DownloadTime, downloadAll, receiveSecrets, withQuotes } from './answer-parts.ts'
import { readAskArguments } from './arguments.ts'
import { notesHandle } from './definitions.ts'
import { findPending, type Held, lookUpSeconds, withPending } from './delivery.ts'
import type { Host } from './host.ts'
import { createHandle, type Opened, type Opening, openQuestion, readHandle, unknownHandle } from './open-question.ts'
import type { Section } from './result.ts'
import * as say from './result-text.ts'
import type { ToolRequest } from './server.ts'

/** How long a call may try to ask. Even a tiny budget needs time for that, and a long one must not hide an outage for hours. */
const askSeconds = { least: 5, most: 120 }
const resumeSeconds = { least: 5, most: Infinity }
/** A budget ends at least 5 s before its client's timeout, so a download may always take that long. */
const downloadSeconds = { least: 5, most: 60 }

const clamp = (value: number, { least, most }: { least: number; most: number }): number =>
  Math.min(most, Math.max(least, value))

type Wait = Opened & { callId: string; settings: AgentSettings; checkInAt: number }

/** `interactive_feedback`: asks or resumes a question, and waits for it until the call's budget ends. */
export async function askUser(host: Host, request: ToolRequest, held: Held[]): Promise<Section[]> {
  const { content, resume } = readAskArguments(request.arguments)
  if (!content && resume === notesHandle) return fetchNotes(host, request, held)
  const resumedId = resume && readHandle(resume)
  if (!content && !resumedId) throw unknownHandle()

  let wait: Wait
  try {
    wait = await beginWait(host, request, { content, resumedId })
  } catch (error) {
    if (!(error instanceof OutOfTime) || content || !resumedId) throw error
    // The question was stored before the outage began, so this is only a delay.
    const handle = createHandle(resumedId)
    return [{ text: say.noAnswerYet({ handle, checkInText: null, outage: error.message, unreached: undefined }) }]
  }

  const { callId, question, checkInAt } = wait
  const { signal } = request
  const { link, stopping } = host
  const own: Held = { id: question.id, callId }
  link.hold(own.id)
  held.push(own)
  if (question.id !== resumedId) host.onAsked?.(question)
  const waited = await link.wait(question, { at: checkInAt, signal, stopping, takesNotes: !host.isSubagent })
  held.push(...waited.notes.map((id) => ({ id })))
  if (waited.question.answer) own.delivers = 'answer'
  const download = { seconds: clamp((checkInAt - host.client.clock.now()) / 1000, downloadSeconds), signal }
  const [[status, ...rest], pending] = await Promise.all([
    describe(host, waited, own, wait.settings, download),
    findPending(host, signal),
  ])
  const remarks = [
    ...(resume && question.id !== resumedId ? [say.staleHandle] : []),
    ...question.warnings,
    ...say.withheld(waited.question, wait.ownerOnly),
  ]
  return withPending(host, [status, { text: remarks.join('\n') }, ...rest], { pending, held, download })
}

async function fetchNotes(host: Host, { signal }: ToolRequest, held: Held[]): Promise<Section[]> {
  const params = { id: host.run.id }
  const pending = await host.client.call(
    'GET /runs/:id/pending',
    { params },
    { signal, retrySeconds: askSeconds.least },
  )
  const added = await withPending(host, [], { pending, held, download: { seconds: askSeconds.least, signal } })
  return [{ text: added.length > 0 ? say.notesFollow : say.noNotes }, ...added]
}

async function beginWait(
  host: Host,
  { client: clientName, progress, signal }: ToolRequest,
  asked: Pick<Opening, 'content' | 'resumedId'>,
): Promise<Wait> {
  const { client, link, cancelled, waitSeconds } = host
  const { clock } = client
  const startedAt = clock.now()
  const budget = budgetSeconds({ client: clientName, takesProgress: progress !== undefined, waitSeconds })
  const at = startedAt + clamp(budget, asked.content ? askSeconds : resumeSeconds) * 1000

  const settings = await retryUntil({ clock, at, signal }, async (options) => {
    const onRetry: typeof options.onRetry = (error) => {
      if (asked.content && !asked.resumedId) host.onOutage?.(error, clock.now() - startedAt)
      options.onRetry?.(error)
    }
    const found = await client.call('GET /agent', {}, { ...options, onRetry })
    // Whether this call rejoins an identical question depends on how the earlier calls ended, so the relay must know.
    await Promise.all(cancelled)
    await link.flushBeforeAsking(found.remoteMode, options)
    return found
  })
  const checkInAt = startedAt + Math.min(budget, settings.checkInSeconds ?? Infinity) * 1000
  const callId = randomUUID()
  const describeCall = (): Call => ({
    id: callId,
    waitSeconds: Math.max(1, Math.ceil((checkInAt - clock.now()) / 1000)),
  })
  const opening = openQuestion(host, { ...asked, describeCall, at, signal })
  function leaveOnceOpen(): void {
    const left: Promise<unknown> = opening
      .then(({ question: { id } }) => link.queue({ callEnded: { id, callId, reason: 'cancelled' } }))
      .catch(() => {})
      .finally(() => cancelled.delete(left))
    cancelled.add(left)
  }
  signal.addEventListener('abort', leaveOnceOpen)
  const opened = await opening.finally(() => signal.removeEventListener('abort', leaveOnceOpen))
  return { ...opened, callId, settings, checkInAt }
}

/** The result's status, and what follows any remarks on it. */
async function describe(
  host: Host,
  { question: asked, outage, notes }: Waited,
  own: Held,
  settings: AgentSettings,
  download: DownloadTime,
): Promise<[Section, ...Section[]]> {
  const { client } = host
  // The relay's own `/mcp` sends no files, and must not be made to read large ones.
  const quoting = { signal: download.signal, timeoutSeconds: lookUpSeconds }
  const question = await withQuotes(client, host.readFiles ? asked : { ...asked, attachments: [] }, quoting)
  const { id, state, answer } = question
  if (answer) {
    const downloads = await downloadAll(host, answer.attachments, download)
    const secrets = await receiveSecrets(host.vault, question)
    own.lostSecrets = secrets.lost
    const suffix = answer.kind === 'reply' ? say.afterReply(settings, host.isReported?.() ?? false) : ''
    return [{ text: say.answered(question, answer), downloads }, { text: secrets.text }, { text: suffix }]
  }
  if (state !== 'open') return [{ text: say.unanswered(question) }]
  if (notes.length > 0) return [{ text: say.interrupted(createHandle(id)) }]

  const reach = await client
    .call('GET /questions/:id/reach', { params: { id } }, { signal: download.signal, timeoutSeconds: lookUpSeconds })
    .catch(() => undefined)
  const unreached = reach?.state === 'nobody' ? (reach.reason ?? 'the cause is not known') : undefined
  const { checkInText } = settings
  return [
    { text: say.noAnswerYet({ handle: createHandle(id), checkInText, outage: reach ? undefined : outage, unreached }) },
  ]
}

/** Under the 60 s at which most clients cut a call. Claude Code too, since its desktop app gives the same name. */
const defaultSeconds = 50
const unlimitedSeconds = 3_600

/** By `clientInfo.name`, each with a margin under that client's default timeout. */
const safeSeconds = new Map([
  ['codex-mcp-client', 280],
  ['gemini-cli-mcp-client', 570],
  ['visual studio code', unlimitedSeconds],
  ['visual studio code - insiders', unlimitedSeconds],
  ['cursor-vscode', 25],
])

type Caller = { client: string | undefined; takesProgress: boolean; waitSeconds: number | undefined }

/** How long a call may wait before it must return "no answer yet". */
export function budgetSeconds({ client = '', takesProgress, waitSeconds }: Caller): number {
  if (waitSeconds !== undefined) return Math.min(waitSeconds, limits.questionLifeMaxSeconds)
  const name = client.toLowerCase()
  // Their timeouts start again at each progress notification.
  if (['opencode', 'copilot-cli'].includes(name) && takesProgress) return unlimitedSeconds
  return safeSeconds.get(name) ?? defaultSeconds
}
