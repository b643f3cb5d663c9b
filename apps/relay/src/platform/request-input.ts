import type { IncomingMessage } from 'node:http'
import { limits } from '@beckon/contract'
import { jsonExcess } from '@beckon/contract/json-size'
import type { Context } from 'hono'
import type { z } from 'zod'
import type { Clock } from './clock.ts'
import { describeBytes, RelayError } from './errors.ts'
import { type Share, shareOf } from './in-flight.ts'

/** The body's length as its caller gave it, or 0. */
function declaredLength(context: Context, maxBytes: number): number {
  const length = Number(context.req.header('content-length')) || 0
  if (length > maxBytes) throw tooLarge(maxBytes)
  return length
}

const tooLarge = (maxBytes: number): RelayError =>
  new RelayError('body_too_large', `The body is larger than the limit of ${describeBytes(maxBytes)}.`)

/** The body's chunks, refused as soon as they are known to pass `maxBytes`, or when they stop coming. */
export async function* readChunks(context: Context, clock: Clock, maxBytes: number): AsyncGenerator<Uint8Array> {
  declaredLength(context, maxBytes)
  // Node's own stream is several times cheaper than the web stream around it. In-process requests have only the latter.
  const incoming: IncomingMessage | undefined = context.env?.incoming
  const chunks: AsyncIterator<Uint8Array> | undefined =
    incoming?.iterator({ destroyOnReturn: false }) ?? context.req.raw.body?.values()
  if (!chunks) return

  const next = (): Promise<IteratorResult<Uint8Array>> =>
    new Promise((resolve, reject) => {
      const cancel = clock.after(limits.stallSeconds * 1000, () => {
        context.header('Connection', 'close')
        const message = `No more of the body came for ${limits.stallSeconds} s. Send the request again.`
        reject(new RelayError('request_timeout', message))
      })
      const cutOff = (cause: unknown): void =>
        reject(new RelayError('invalid_request', 'The body was cut off. Send the request again.', { cause }))
      void chunks.next().then(resolve, cutOff).then(cancel)
    })

  let total = 0
  try {
    for (let chunk = await next(); !chunk.done; chunk = await next()) {
      total += chunk.value.byteLength
      if (total > maxBytes) throw tooLarge(maxBytes)
      yield chunk.value
    }
  } finally {
    // Not awaited: after a stall it waits for the read that never ended.
    chunks.return?.().catch(() => {})
  }
}

/** A body's chunks, copied together as they come: a list of chunks of a byte each would take a hundred times more. */
export class BodyBuffer {
  #room = Buffer.alloc(0)
  #length = 0
  readonly #share: Share
  readonly #maxBytes: number

  constructor(share: Share, maxBytes: number) {
    this.#share = share
    this.#maxBytes = maxBytes
  }

  get bytes(): Buffer {
    return this.#room.subarray(0, this.#length)
  }

  grow(size: number): void {
    this.#share.reserve(size)
    const room = Buffer.allocUnsafe(size)
    room.set(this.bytes)
    this.#room = room
  }

  add(chunk: Uint8Array): void {
    const length = this.#length + chunk.length
    if (length > this.#room.length) this.grow(Math.max(length, Math.min(this.#maxBytes, 2 * this.#length)))
    this.#room.set(chunk, this.#length)
    this.#length = length
  }

  /** Gives the bytes, and begins again with none. */
  take(): Buffer {
    const { bytes } = this
    this.#room = Buffer.alloc(0)
    this.#length = 0
    return bytes
  }
}

export async function readBody(context: Context, clock: Clock, maxBytes: number): Promise<Buffer> {
  const body = new BodyBuffer(shareOf(context), maxBytes)
  // The whole length is reserved first. Otherwise many large bodies could each get halfway, and all be refused.
  body.grow(declaredLength(context, maxBytes))
  for await (const chunk of readChunks(context, clock, maxBytes)) body.add(chunk)
  return body.take()
}

export async function readJson(context: Context, clock: Clock, maxBytes: number): Promise<unknown> {
  const bytes = await readBody(context, clock, maxBytes)
  const text = bytes.toString().replace(/^\uFEFF/, '')
  const excess = jsonExcess(text)
  if (excess) throw new RelayError('limit_exceeded', `The body ${excess}.`)
  try {
    return text === '' ? {} : JSON.parse(text)
  } catch (cause) {
    throw new RelayError(
      'invalid_json',
      `The body is not valid JSON: ${cause instanceof Error ? cause.message : cause}`,
    )
  }
}

export function parseInput(schema: z.ZodType, input: unknown): unknown {
  const result = schema.safeParse(input)
  if (result.success) return result.data
  const { issues } = result.error
  const causes = issues.slice(0, 3).map((issue) => `${issue.path.join('.') || 'body'}: ${issue.message}`)
  const code = issues.some((issue) => issue.code === 'too_big') ? 'limit_exceeded' : 'invalid_request'
  throw new RelayError(code, `${causes.join('; ')}.`)
}
