import { RequestError, type RequestOptions } from '@beckon/client'
import type { AskedQuestion, Call, Question } from '@beckon/contract'
import type { GivenQuestion } from '@beckon/contract/content'
import { limits } from '@beckon/contract/limits'
import { readSources, type Upload, uploadAll } from './attachments.ts'
import { until } from './deadline.ts'
import { fingerprintOf, repeatsQuestion } from './fingerprint.ts'
import type { Host } from './host.ts'
import { ArgumentError } from './loose-values.ts'
import { withPublicKey } from './secrets.ts'

export type Opening = {
  content: GivenQuestion | undefined
  /** The question that the call's handle names. */
  resumedId: string | undefined
  describeCall(): Call
  /** When to give up. */
  at: number
  signal: AbortSignal
}

/** `ownerOnly` is empty for a question that an earlier call asked. */
export type Opened = { question: AskedQuestion; ownerOnly: Upload[] }

/** Uploads get this share of the time, so that a slow one cannot keep the question from being asked. */
const uploadShare = 0.6

export const unknownHandle = (): ArgumentError =>
  new ArgumentError(
    'resume names no question of this token. Pass the handle exactly as the last result gave it, or leave it out and pass message to ask a new question.',
  )

/** Finds the question that a call waits on, by its handle or by asking it, and tells the relay that the call waits. */
export async function openQuestion(host: Host, opening: Opening): Promise<Opened> {
  const { client, run } = host
  const { clock } = client
  const { content, resumedId, describeCall, at, signal } = opening

  /** A cancel stops the retries but not a request under way: its reply says which question to leave. */
  const commit = (request: (options: RequestOptions) => Promise<Question>): Promise<Question> => {
    signal.throwIfAborted()
    return until({ clock, at }, (options) =>
      request({
        ...options,
        onRetry(error) {
          signal.throwIfAborted()
          options.onRetry?.(error)
        },
      }),
    )
  }
  const join = (question: Question): Question | Promise<Question> => {
    if (question.state !== 'open' && question.answer?.receivedAt !== null) return question
    const input = { params: { id: question.id }, body: { run, call: describeCall() } }
    return commit((options) => client.call('POST /questions/:id/calls', input, options))
  }

  const resumed = resumedId === undefined ? undefined : await findQuestion(host, resumedId, opening)
  if (!content) {
    if (!resumed) throw unknownHandle()
    return { question: await join(resumed), ownerOnly: [] }
  }

  const { images, files, diff, ...asked } = content
  const read = await readSources(host, { images, files, diff }, signal)
  const fingerprint = fingerprintOf(run.directory, content, read.uploads)
  const ownerOnly = read.uploads.filter((upload) => upload.ownerOnly)
  if (resumed && !resumed.answer?.receivedAt && repeatsQuestion(resumed, content, fingerprint))
    return { question: await join(resumed), ownerOnly }

  const fields = await withPublicKey(host.vault, asked.fields)
  const uploadBy = clock.now() + (at - clock.now()) * uploadShare
  const attached = await until({ clock, at: uploadBy, signal }, (options) => uploadAll(client, read, options))
  const call = { ...describeCall(), checksIn: true }
  const lifeSeconds = host.lifeSeconds && Math.min(host.lifeSeconds, limits.questionLifeMaxSeconds)
  const input = {
    body: { ...asked, ...attached, fields, lifeSeconds, run, call, fingerprint },
    idempotencyKey: call.id,
  }
  return { question: await commit((options) => client.call('POST /questions', input, options)), ownerOnly }
}

async function findQuestion({ client }: Host, id: string, { at, signal }: Opening): Promise<Question | undefined> {
  try {
    return await until({ clock: client.clock, at, signal }, (options) =>
      client.call('GET /questions/:id', { params: { id } }, options),
    )
  } catch (error) {
    if (error instanceof RequestError && error.code === 'not_found') return undefined
    throw error
  }
}
