import type { ErrorBody } from '@beckon/contract'
import { describeCause, isRefusal, RequestError } from './request-error.ts'

type Outgoing = {
  method: string
  headers: Record<string, string>
  body?: string | Uint8Array<ArrayBuffer> | AsyncIterable<Uint8Array>
  duplex?: 'half'
  redirect: 'manual' | 'follow'
  signal: AbortSignal
}

/** The part of `fetch` that we use. */
export type Transport = (url: string, request: Outgoing) => Promise<Response>

type Destination = { url: string; transport: Transport }

type Attempt = Pick<Outgoing, 'method' | 'headers' | 'signal'> & {
  path: string
  body?: string | Uint8Array<ArrayBuffer>
  expects: 'json' | 'attachment'
  /** Hears of each piece of a long body or of an attachment, with how many bytes may still be on their way out. */
  onProgress(sentBytes: number): void
}

const pieceBytes = 64 * 1024

/** `fetch` takes the next piece only when the connection has room, which is the one sign of progress that it gives. */
function inPieces({ body, headers, onProgress }: Attempt): Pick<Outgoing, 'body' | 'headers' | 'duplex'> {
  if (!body || Buffer.byteLength(body) <= pieceBytes) return { body, headers }
  const bytes = typeof body === 'string' ? Buffer.from(body) : body
  async function* pieces(): AsyncGenerator<Uint8Array> {
    for (let sent = 0; sent < bytes.length; sent += pieceBytes) {
      onProgress(Math.min(sent + pieceBytes, bytes.length))
      yield bytes.subarray(sent, sent + pieceBytes)
    }
  }
  // Not the generator itself, since a transport may send a request twice.
  const repeatable = { [Symbol.asyncIterator]: pieces }
  return { body: repeatable, duplex: 'half', headers: { ...headers, 'content-length': String(bytes.length) } }
}

async function readReply(response: Response, { expects, onProgress }: Attempt): Promise<Uint8Array> {
  if (expects === 'json' || !response.body) return new Uint8Array(await response.arrayBuffer())
  const pieces: Uint8Array[] = []
  for await (const piece of response.body) {
    onProgress(0)
    pieces.push(piece)
  }
  return Buffer.concat(pieces)
}

/** One attempt. Gives the reply's JSON, or its bytes if an attachment is expected. Every failure is a `RequestError`. */
export async function send({ url, transport }: Destination, attempt: Attempt): Promise<unknown> {
  const { path, expects, method, signal } = attempt
  let response: Response
  let bytes: Uint8Array
  try {
    // Following a redirect would turn a POST into a GET, or drop the token.
    response = await transport(url + path, { method, signal, ...inPieces(attempt), redirect: 'manual' })
    bytes = await readReply(response, attempt)
  } catch (cause) {
    const message = `The relay at ${url} cannot be reached (${describeCause(cause)}). Check that it is running and that this is its URL.`
    throw new RequestError('unreachable', isRefusal(cause) ? `${message} ${startFix}` : message, {
      transient: true,
      cause,
    })
  }

  const { status, ok, headers } = response
  if (status === 204) return undefined
  const isAttachment = headers.get('content-type')?.startsWith('image/') || headers.has('content-disposition')
  if (ok && expects === 'attachment' && isAttachment) return bytes
  const json = parseObject(bytes)
  if (ok && expects === 'json' && json) return json

  const retryAfterMs = readRetryAfter(headers)
  if (!isErrorBody(json)) {
    // A proxy's 502 or 404 while the relay restarts, or a captive portal's 200.
    throw new RequestError('unreachable', describeStranger(url, response), {
      transient: status !== 413,
      status,
      retryAfterMs,
    })
  }
  const { code, message } = json.error
  // A read's only quota is on held connections, which frees itself. A write's needs someone to act.
  const busy = code === 'rate_limited' || (code === 'quota_exceeded' && method === 'GET')
  throw new RequestError(code, message, { transient: busy || status === 408 || status >= 500, status, retryAfterMs })
}

function parseObject(bytes: Uint8Array): object | undefined {
  try {
    const value: unknown = JSON.parse(new TextDecoder().decode(bytes))
    return typeof value === 'object' && value !== null ? value : undefined
  } catch {
    return undefined
  }
}

function isErrorBody(json: object | undefined): json is ErrorBody {
  const error = json && 'error' in json ? Object(json.error) : {}
  return typeof error.code === 'string' && typeof error.message === 'string'
}

function readRetryAfter(headers: Headers): number | undefined {
  const header = headers.get('retry-after')
  if (!header) return undefined
  // A date is by the server's clock, which may not agree with this machine's.
  const now = Date.parse(headers.get('date') ?? '') || Date.now()
  const ms = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - now
  return ms > 0 ? ms : undefined
}

const startFix = 'On its machine, `beckon-relay up` starts it, and `beckon-relay status` says what is wrong.'
const signInFix = 'To pass a proxy that has its own sign-in, use `beckon login --header` or BECKON_HEADERS.'

function describeStranger(url: string, { status, headers }: Response): string {
  const location = headers.get('location')
  if (location) return `${url} redirects to ${location.split('?')[0]}. Use the relay's final URL. ${signInFix}`
  if (status === 401 || status === 403)
    return `A proxy in front of ${url} refused the request (HTTP ${status}). ${signInFix}`
  if (status === 413)
    return `A proxy in front of ${url} refused the request as too large (HTTP 413). Raise its body limit.`
  if (status >= 500)
    return `The relay at ${url} is down: a proxy answered in its place (HTTP ${status}). Check that the relay is running.`
  return `${url} answered with HTTP ${status}, but not as a Beckon relay does. Check the URL, and any proxy in between.`
}
