import { createHash, randomBytes } from 'node:crypto'
import { RequestError, type RequestOptions, retryUntil } from '@beckon/client'
import type { Call, Field, Question } from '@beckon/contract'
import { type GivenQuestion, isBareMessage, rejoinIdentity } from '@beckon/contract/content'
import { limits } from '@beckon/contract/limits'
import { readSources, sendLate, type Upload, uploadAll } from './attachments.ts'
import type { Host, Vault } from './host.ts'
import type { Image } from './images.ts'
import { ArgumentError } from './loose-values.ts'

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
export type Opened = { question: Question; ownerOnly: Upload[] }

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

  /** A cancel stops the retries, but not a request under way. Its reply names the question that the call must leave. */
  const commit = (request: (options: RequestOptions) => Promise<Question>): Promise<Question> => {
    signal.throwIfAborted()
    return retryUntil({ clock, at }, (options) => request({ ...options, stopRetrying: signal }))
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
  const { late, ...attached } = await retryUntil({ clock, at: uploadBy, signal }, (options) =>
    uploadAll(client, read, options),
  )
  const call = describeCall()
  const lifeSeconds = host.lifeSeconds && Math.min(host.lifeSeconds, limits.questionLifeMaxSeconds)
  const input = {
    body: { ...asked, ...attached, fields, lifeSeconds, run, call, fingerprint },
    idempotencyKey: call.id,
  }
  const question = await commit((options) => client.call('POST /questions', input, options))
  void sendLate(host, late, `question ${question.label}`)
  return { question, ownerOnly }
}

async function findQuestion({ client }: Host, id: string, { at, signal }: Opening): Promise<Question | undefined> {
  try {
    return await retryUntil({ clock: client.clock, at, signal }, (options) =>
      client.call('GET /questions/:id', { params: { id } }, options),
    )
  } catch (error) {
    if (error instanceof RequestError && error.code === 'not_found') return undefined
    throw error
  }
}

const isSecret = ({ kind }: Field): boolean => kind === 'secret'

async function withPublicKey(vault: Vault | undefined, fields: Field[] | undefined): Promise<Field[] | undefined> {
  if (!fields?.some(isSecret)) return fields
  if (!vault) {
    throw new ArgumentError(
      "A secret cannot be asked for through /mcp, since it is sealed for the agent's machine and nothing of Beckon's runs there. Do not ask for it as text. Ask the user to put it in a file, or to connect this client with `beckon setup`.",
    )
  }
  const publicKey = await vault.createKey()
  return fields.map((field) => (isSecret(field) ? { ...field, publicKey } : field))
}

const directoryLength = 16

/** A hash of the directory, then one of the content. Attachments count by their bytes: a screenshot's path is often reused. */
export function fingerprintOf(directory: string | undefined, content: GivenQuestion, images: Image[]): string {
  const hash = (data: string | Uint8Array): string => createHash('sha256').update(data).digest('base64url')
  const whole = rejoinIdentity(
    content,
    images.map(({ bytes }) => hash(bytes)),
  )
  return hash(directory ?? '').slice(0, directoryLength) + hash(whole)
}

/** Whether content sent beside a handle is that of the handle's question. A handle works from any directory. */
function repeatsQuestion(question: Question, content: GivenQuestion, fingerprint: string): boolean {
  if (question.fingerprint?.slice(directoryLength) === fingerprint.slice(directoryLength)) return true
  // Models that take `message` for required repeat it, and leave out the rest.
  return content.message === question.message && isBareMessage(content)
}

/** A new handle each time, because clients stop an agent that repeats a call. */
export function createHandle(questionId: string): string {
  return `${questionId}.${randomBytes(4).toString('hex')}`
}

/** The id of the question that a handle names. Models copy it with its quotes, or as the whole `resume="…"`. */
export function readHandle(handle: string): string | undefined {
  return handle.match(/^[\s`]*(?:resume\s*[=:]\s*)?["'`]?([\w-]{1,64})\.[\da-f]+["'`.\s]*$/)?.[1]
}
