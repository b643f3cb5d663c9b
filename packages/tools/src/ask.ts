import { randomUUID } from 'node:crypto'
import type { AgentSettings, Call } from '@beckon/contract'
import { readAskArguments } from './arguments.ts'
import { budgetSeconds } from './budget.ts'
import type { Carried } from './carried.ts'
import { withQuotes } from './comments.ts'
import { OutOfTime, until } from './deadline.ts'
import { type DownloadTime, downloadAll } from './downloads.ts'
import { createHandle, readHandle } from './handle.ts'
import type { Host } from './host.ts'
import { type Opened, type Opening, openQuestion, unknownHandle } from './open-question.ts'
import { notesHandle } from './outcome-marks.ts'
import type { Section } from './result.ts'
import * as say from './result-text.ts'
import { findPending, lookUpSeconds, nothingPending, withRiders } from './riders.ts'
import { receiveSecrets } from './secrets.ts'
import type { ToolRequest } from './server.ts'
import { type Waited, waitForClose } from './wait.ts'

/** A tiny budget still leaves time to ask. With a long one, a relay that is down is not hidden from the agent for hours. */
const askSeconds = { least: 5, most: 120 }
const resumeSeconds = { least: 5, most: Infinity }
/** The budget's margin under the client's timeout has room for the least. */
const downloadSeconds = { least: 5, most: 60 }

const clamp = (value: number, { least, most }: { least: number; most: number }): number =>
  Math.min(most, Math.max(least, value))

type Wait = Opened & { callId: string; settings: AgentSettings; checkInAt: number }

/** `interactive_feedback`: one call's window onto a question that lives on the relay. */
export async function askUser(host: Host, request: ToolRequest, carried: Carried[]): Promise<Section[]> {
  const { content, resume } = readAskArguments(request.arguments)
  if (!content && resume === notesHandle) return fetchNotes(host, request, carried)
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
  const own: Carried = { kind: 'no_answer', id: question.id, callId }
  host.ledger.hold(own.id)
  carried.push(own)
  if (question.id !== resumedId) host.onAsked?.(question)
  const waited = await waitForClose(host, question, { at: checkInAt, signal })
  if (waited.question.answer) own.kind = 'answer'
  const download = { seconds: clamp((checkInAt - host.client.clock.now()) / 1000, downloadSeconds), signal }
  const [[status, ...rest], pending] = await Promise.all([
    describe(host, waited, wait.settings, download),
    waited.nothingElse ? nothingPending : findPending(host, signal),
  ]).finally(() => {
    // They are taken again below, as riders.
    for (const id of waited.notes ?? []) host.ledger.release(id)
  })
  const remarks = [
    ...(resume && question.id !== resumedId ? [say.staleHandle] : []),
    ...question.warnings,
    ...say.withheld(waited.question, wait.ownerOnly),
  ]
  return withRiders(host, [status, { text: remarks.join('\n') }, ...rest], { pending, carried, download })
}

async function fetchNotes(host: Host, { signal }: ToolRequest, carried: Carried[]): Promise<Section[]> {
  const params = { id: host.run.id }
  const pending = await host.client.call(
    'GET /runs/:id/pending',
    { params },
    { signal, retrySeconds: askSeconds.least },
  )
  const riders = await withRiders(host, [], { pending, carried, download: { seconds: askSeconds.least, signal } })
  return [{ text: riders.length > 0 ? say.notesFollow : say.noNotes }, ...riders]
}

async function beginWait(
  host: Host,
  { client: clientName, progress, signal }: ToolRequest,
  asked: Pick<Opening, 'content' | 'resumedId'>,
): Promise<Wait> {
  const { client, ledger, waitSeconds } = host
  const { clock } = client
  const startedAt = clock.now()
  const budget = budgetSeconds({ client: clientName, takesProgress: progress !== undefined, waitSeconds })
  const at = startedAt + clamp(budget, asked.content ? askSeconds : resumeSeconds) * 1000

  const known = asked.resumedId ? undefined : host.settings
  const before = await until({ clock, at, signal }, async (options) => {
    const onRetry: typeof options.onRetry = (error) => {
      if (asked.content && !asked.resumedId) host.onOutage?.(error, clock.now() - startedAt)
      options.onRetry?.(error)
    }
    const found = known ?? (await client.call('GET /agent', {}, { ...options, onRetry }))
    await ledger.flush(options)
    return found
  })
  const checkInAfter = (seconds: number | null): number => startedAt + Math.min(budget, seconds ?? Infinity) * 1000
  // Settings from the last question may be out of date, and that relay shortens the call itself.
  const endsAt = checkInAfter(known ? null : before.checkInSeconds)
  const callId = randomUUID()
  const describeCall = (): Call => ({
    id: callId,
    waitSeconds: Math.max(1, Math.ceil((endsAt - clock.now()) / 1000)),
  })
  const opening = openQuestion(host, { ...asked, describeCall, at, signal })
  // Owed from the moment of the cancel, so that an identical call that follows at once waits for it and rejoins.
  const leaveOnceOpen = (): void =>
    ledger.report((options) =>
      opening.then(
        ({ question: { id } }) =>
          client.call(
            'POST /questions/:id/calls/:callId/end',
            { params: { id, callId }, body: { reason: 'cancelled' } },
            options,
          ),
        () => undefined,
      ),
    )
  signal.addEventListener('abort', leaveOnceOpen)
  const opened = await opening.finally(() => signal.removeEventListener('abort', leaveOnceOpen))
  const { settings = before } = opened.question
  return { ...opened, callId, settings, checkInAt: checkInAfter(settings.checkInSeconds) }
}

/** The result's status, and what follows any remarks on it. */
async function describe(
  host: Host,
  { question: asked, outage, notes = [] }: Waited,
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
    const suffix = answer.kind === 'reply' ? say.afterReply(settings) : ''
    return [
      { text: say.answered(question, answer), downloads },
      { text: await receiveSecrets(host.vault, question) },
      { text: suffix },
    ]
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
