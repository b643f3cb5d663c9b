import type { Attachment, Reply, RouteInput, RouteKey } from '@beckon/contract'
import { drainMs } from '@beckon/contract/limits'
import { locate } from '@beckon/contract/locate'
import { protocol, protocolHeader } from '@beckon/contract/protocol'
import { type Clock, pause, systemClock, within } from './clock.ts'
import { RequestError } from './request-error.ts'
import { send, type Transport } from './send.ts'

type ClientOptions = {
  /** The relay's URL, with no trailing slash. */
  url: string
  token?: string
  transport?: Transport
  clock?: Clock
}

export type RequestOptions = {
  /** Aborting rejects with the signal's reason. */
  signal?: AbortSignal
  /** Aborting lets the attempt under way finish, and rejects if that fails. So the caller learns what was stored. */
  stopRetrying?: AbortSignal
  /** How long to keep trying through an outage. By default there is one attempt. */
  retrySeconds?: number
  /**
   * The deadline of one attempt, on top of the time for which `wait` asks the relay to hold it.
   * Without it, an attempt ends only when it stalls.
   */
  timeoutSeconds?: number
  /** Hears of each failure that will be tried again. */
  onRetry?: (error: RequestError) => void
}

export type Client = {
  url: string
  clock: Clock
  /** Calls a route of the contract. To retry one that creates something, pass an `idempotencyKey`. */
  call<Key extends RouteKey>(key: Key, input: RouteInput<Key>, options?: RequestOptions): Promise<Reply<Key>>
  /** Without `file`, the bytes must be an image. */
  upload(bytes: Uint8Array, options?: RequestOptions, file?: { name: string; path?: string }): Promise<Attachment>
  download(attachmentId: string, options?: RequestOptions): Promise<Uint8Array>
}

type Input = {
  params?: Record<string, string>
  query?: Record<string, unknown>
  body?: unknown
  idempotencyKey?: string
}

const stallSeconds = 15
const firstDelayMs = 200
export const longestDelayMs = 5_000

/** An older relay would store these without the fields that it does not know, such as who may approve. */
const storesContent: RouteKey[] = ['POST /questions', 'POST /updates', 'POST /attachments']

export function createClient({ url, token, transport = fetch, clock = systemClock }: ClientOptions): Client {
  async function request<Result>(key: RouteKey, input: Input, options: RequestOptions = {}): Promise<Result> {
    if (storesContent.includes(key)) await requireProtocol(options)
    const { signal, stopRetrying, retrySeconds = 0, timeoutSeconds, onRetry } = options
    const expects = key === 'GET /attachments/:id' ? 'attachment' : 'json'
    const outgoing = { ...locate(key, input), ...encode(input, token), expects } as const
    const ms = ((timeoutSeconds ?? stallSeconds) + Number(input.query?.wait ?? 0)) * 1000
    const giveUpAt = clock.now() + retrySeconds * 1000

    for (let failures = 0; ; failures++) {
      const startedAt = clock.now()
      try {
        const reply = await within({ clock, ms, signal }, (attempt, restart) => {
          const onProgress = (sentBytes: number): void => {
            if (timeoutSeconds === undefined) restart(ms + drainMs(sentBytes))
          }
          return send({ url, transport }, { ...outgoing, signal: attempt, onProgress })
        })
        // The relay builds its replies from the same contract, and checking them here would load every schema.
        return reply as Result
      } catch (error) {
        signal?.throwIfAborted()
        if (!(error instanceof RequestError) || !error.transient) throw error
        // A held request that a proxy cuts after a while is no reason to back off further each time.
        if (clock.now() - startedAt > longestDelayMs) failures = 0
        const delayMs = Math.max(error.retryAfterMs ?? 0, backoffMs(failures))
        if (clock.now() + delayMs >= giveUpAt) throw error
        stopRetrying?.throwIfAborted()
        onRetry?.(error)
        await pause(clock, delayMs, signal)
      }
    }
  }

  async function requireProtocol(options: RequestOptions): Promise<void> {
    const relay = await request<Reply<'GET /relay'>>('GET /relay', {}, options)
    if (relay.protocol >= protocol) return
    const message = `The relay at ${url} is version ${relay.version}, which is too old for this command, so nothing was sent. Upgrade the relay.`
    throw new RequestError('update_required', message, { transient: false })
  }

  return {
    url,
    clock,
    // Each route's input is some of the parts of `Input`.
    call: (key, input, options) => request(key, input as Input, options),
    upload: (body, options, query) => request('POST /attachments', { body, query }, options),
    download: (id, options) => request('GET /attachments/:id', { params: { id } }, options),
  }
}

/** Jittered, so that a relay that comes back is not met by every agent at once. */
export function backoffMs(failures: number): number {
  return Math.min(longestDelayMs, firstDelayMs * 2 ** failures) * (0.5 + Math.random() / 2)
}

function encode(
  { body, idempotencyKey }: Input,
  token: string | undefined,
): { headers: Record<string, string>; body?: string | Uint8Array<ArrayBuffer> } {
  const headers: Record<string, string> = { [protocolHeader]: String(protocol) }
  if (token) headers.authorization = `Bearer ${token}`
  if (idempotencyKey) headers['idempotency-key'] = idempotencyKey
  if (body === undefined) return { headers }
  const raw = body instanceof Uint8Array
  headers['content-type'] = raw ? 'application/octet-stream' : 'application/json'
  return { headers, body: raw ? new Uint8Array(body) : JSON.stringify(body) }
}

/** The time ran out. The message is that of the outage that used it up, if there was one. */
export class OutOfTime extends Error {}

type Deadline = { clock: Clock; at: number; signal?: AbortSignal }

/** Gives `work` the options with which its requests retry through an outage until `at`, and end there. */
export function retryUntil<Result>(
  { clock, at, signal }: Deadline,
  work: (options: RequestOptions) => Promise<Result>,
): Promise<Result> {
  let outage: RequestError | undefined
  const onRetry = (error: RequestError): void => {
    outage = error
  }
  return within({ clock, ms: at - clock.now(), signal }, async (deadline) => {
    try {
      return await work({ signal: deadline, retrySeconds: Infinity, onRetry })
    } catch (error) {
      if (!deadline.aborted || signal?.aborted) throw error
      throw new OutOfTime(outage?.message ?? 'The relay did not reply in time. Check that it is running and reachable.')
    }
  })
}
