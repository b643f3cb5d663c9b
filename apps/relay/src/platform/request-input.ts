import type { IncomingMessage } from 'node:http'
import { limits } from '@beckon/contract'
import type { Context } from 'hono'
import type { z } from 'zod'
import { RelayError } from './errors.ts'

/** The body's chunks, refused as soon as they are known to pass `maxBytes`. */
export async function* readChunks(context: Context, maxBytes: number): AsyncGenerator<Uint8Array> {
  const tooLarge = () =>
    new RelayError('body_too_large', `The body is larger than the limit of ${describeBytes(maxBytes)}.`)
  if (Number(context.req.header('content-length')) > maxBytes) throw tooLarge()
  // Node's own stream is several times cheaper than the web stream around it. In-process requests have only the latter.
  const incoming: IncomingMessage | undefined = context.env?.incoming
  const chunks: AsyncIterable<Uint8Array> | Uint8Array[] =
    incoming?.iterator({ destroyOnReturn: false }) ?? context.req.raw.body ?? []
  let total = 0
  try {
    for await (const chunk of chunks) {
      total += chunk.byteLength
      if (total > maxBytes) break
      yield chunk
    }
  } catch (cause) {
    throw new RelayError('invalid_request', 'The body was cut off. Send the request again.', { cause })
  }
  if (total > maxBytes) throw tooLarge()
}

async function readBody(context: Context, maxBytes: number): Promise<Buffer> {
  const chunks: Uint8Array[] = []
  for await (const chunk of readChunks(context, maxBytes)) chunks.push(chunk)
  return Buffer.concat(chunks)
}

/** A small body has usually arrived by the time its caller is known. Skipping the stream saves 6% of the CPU time. */
function bodyIfArrived(context: Context, maxBytes: number): Buffer | undefined {
  const incoming: IncomingMessage | undefined = context.env?.incoming
  if (!incoming?.complete || incoming.destroyed || incoming.readableLength > maxBytes) return undefined
  return incoming.read() ?? Buffer.alloc(0)
}

export async function readJson(context: Context, maxBytes: number): Promise<unknown> {
  const bytes = bodyIfArrived(context, maxBytes) ?? (await readBody(context, maxBytes))
  if (hasTooManyValues(bytes)) {
    const limit = limits.bodyValues.toLocaleString('en')
    throw new RelayError('limit_exceeded', `The body holds more than the limit of ${limit} JSON values.`)
  }
  const text = bytes.toString().replace(/^\uFEFF/, '')
  try {
    return text === '' ? {} : JSON.parse(text)
  } catch (cause) {
    throw new RelayError(
      'invalid_json',
      `The body is not valid JSON: ${cause instanceof Error ? cause.message : cause}`,
    )
  }
}

const [quote, backslash, comma, bracket, brace] = Buffer.from('"\\,[{')

/** Checked before parsing: a few megabytes of `[{},{},…` would take a hundred times that in memory, and seconds. */
function hasTooManyValues(json: Buffer): boolean {
  if (json.length <= limits.bodyValues) return false
  let values = 0
  let inString = false
  for (let at = 0; at < json.length && values <= limits.bodyValues; at++) {
    const byte = json[at]
    if (byte === quote) inString = !inString
    else if (inString) at += byte === backslash ? 1 : 0
    else if (byte === comma || byte === bracket || byte === brace) values++
  }
  return values > limits.bodyValues
}

export function parseInput(schema: z.ZodType, input: unknown): unknown {
  const result = schema.safeParse(input)
  if (result.success) return result.data
  const { issues } = result.error
  const causes = issues.slice(0, 3).map((issue) => `${issue.path.join('.') || 'body'}: ${issue.message}`)
  const code = issues.some((issue) => issue.code === 'too_big') ? 'limit_exceeded' : 'invalid_request'
  throw new RelayError(code, `${causes.join('; ')}.`)
}

export function describeBytes(bytes: number): string {
  const exact = `${bytes.toLocaleString('en')} bytes`
  return bytes % 2 ** 20 === 0 ? `${bytes / 2 ** 20} MiB (${exact})` : exact
}
