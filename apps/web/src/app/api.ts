import type { Attachment, ErrorBody, ErrorCode, Reply, RouteInput, RouteKey } from '@beckon/contract'
import { drainMs } from '@beckon/contract/limits'
import { confirmationHeader, languageHeader, locate } from '@beckon/contract/locate'
import { callerHeaders, deadlineMs, type ReadAhead } from './read-ahead.ts'

/** The relay's codes, and `unreachable` for a request that no relay answered. */
export type FailureCode = ErrorCode | 'unreachable'

export class ApiError extends Error {
  constructor(
    readonly code: FailureCode,
    message: string,
    /** 0 if there was no response. */
    readonly status: number,
  ) {
    super(message)
  }
}

export function failedWith(error: unknown, ...codes: FailureCode[]): boolean {
  return error instanceof ApiError && codes.includes(error.code)
}

/** Repeats a read and a save if another tab saved between them. */
export async function retryOnConflict<Result>(readAndSave: () => Promise<Result>): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await readAndSave()
    } catch (error) {
      if (attempt === 5 || !failedWith(error, 'conflict')) throw error
    }
  }
}

type CallOptions = {
  signal?: AbortSignal
  confirmation?: string
  /** Hears how much of a large body has been sent, from 0 to 1. */
  onProgress?(fraction: number): void
}
type CallArguments<Key extends RouteKey> =
  Record<never, never> extends RouteInput<Key>
    ? [input?: RouteInput<Key> & CallOptions]
    : [input: RouteInput<Key> & CallOptions]
type AnyInput = Parameters<typeof locate>[1] & CallOptions & { body?: unknown; idempotencyKey?: string }

export type Api = {
  /** Whether this caller holds an answer link in place of a sign-in. */
  byLink: boolean
  /** Calls a JSON route. It fails with an `ApiError`. If the relay wants a passkey, it asks for one. */
  call<Key extends RouteKey>(key: Key, ...input: CallArguments<Key>): Promise<Reply<Key>>
  /** Calls a route whose reply is a file. */
  download<Key extends RouteKey>(key: Key, ...input: CallArguments<Key>): Promise<File>
  /** Without `name`, the bytes must be an image. */
  upload(bytes: Blob, name?: string, options?: CallOptions): Promise<Attachment>
}

type ApiOptions = {
  /** The grant of an answer link. */
  grant: string | null
  /** The first call to one of these paths takes its response, and makes no request. */
  ahead?: ReadAhead
  onReachable(reachable: boolean): void
  /** Tells one sign-in from the next. A request that was refused under an earlier one says nothing of this one. */
  signInCount(): number
  onSignedOut(): void
  /** The relay refuses this version of the app. */
  onTooOld(): void
  confirm(purpose: string): Promise<string>
}

/** A shorter body is sent well within the deadline on any link. */
const longBodyLength = 32_000

export function createApi({ grant, ahead, onReachable, signInCount, onSignedOut, onTooOld, confirm }: ApiOptions): Api {
  let requests = 0
  let latestAnswered = 0

  async function send<Result>(key: string, read: (response: Response) => Promise<Result>, input: AnyInput = {}) {
    const { method, path } = locate(key, input)
    const abort = new AbortController()
    input.signal?.addEventListener('abort', () => abort.abort())
    if (input.signal?.aborted) abort.abort()
    let deadline = setTimeout(() => abort.abort(), deadlineMs)
    function onSent({ loaded, total }: ProgressEvent): void {
      clearTimeout(deadline)
      deadline = setTimeout(() => abort.abort(), deadlineMs + drainMs(loaded))
      input.onProgress?.(total && loaded / total)
    }
    const request = { method, signal: abort.signal, ...encode(input, grant) }
    const isLong = request.body instanceof Blob || (request.body?.length ?? 0) > longBodyLength
    const begun = ahead?.get(path)
    ahead?.delete(path)
    const sentUnder = signInCount()
    const number = ++requests
    /** A request that hung on an earlier network fails long after later ones have got through. */
    function report(reached: boolean): void {
      if (reached) latestAnswered = Math.max(latestAnswered, number)
      if (reached || number > latestAnswered) onReachable(reached)
    }
    try {
      const response = await (begun || (isLong ? fetchWithProgress(path, request, onSent) : fetch(path, request)))
      clearTimeout(deadline)
      if (!response.ok) throw await readFailure(response)
      const result = await read(response)
      report(true)
      return result
    } catch (cause) {
      const error = cause instanceof ApiError ? cause : new ApiError('unreachable', String(cause), 0)
      if (!input.signal?.aborted) report(error.code !== 'unreachable')
      if (error.code === 'unauthenticated' && sentUnder === signInCount()) onSignedOut()
      if (error.code === 'update_required') onTooOld()
      throw error
    } finally {
      clearTimeout(deadline)
    }
  }
  const json = async (response: Response) => (response.status === 204 ? undefined : response.json())

  async function call(key: string, input: AnyInput = {}) {
    try {
      return await send(key, json, input)
    } catch (error) {
      // Only the outbox sends a key. It may run in a tab that nobody is looking at, so it must not open a passkey prompt.
      if (!failedWith(error, 'passkey_required') || input.idempotencyKey) throw error
      const { method, path } = locate(key, input)
      return send(key, json, { ...input, confirmation: await confirm(`${method} ${path}`) })
    }
  }

  // The casts widen one route's input to the shape that all routes share.
  return {
    byLink: grant !== null,
    call: (key, ...[input]) => call(key, input as AnyInput),
    download: (key, ...[input]) => send(key, readFile, input as AnyInput),
    upload: (body, name, options) => send('POST /attachments', json, { ...options, body, query: { name } }),
  }
}

type Encoded = { headers: Record<string, string>; body?: Blob | string }

/** `fetch` tells nothing of an upload until it has ended, so it cannot tell a slow one from a stalled one. */
function fetchWithProgress(
  path: string,
  { method, headers, body, signal }: Encoded & { method: string; signal: AbortSignal },
  onSent: (event: ProgressEvent) => void,
): Promise<Response> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted()
    const request = new XMLHttpRequest()
    request.open(method, path)
    for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value)
    request.upload.onprogress = onSent
    request.onloadend = () => {
      const { status, responseText } = request
      if (status === 0) reject(new Error('The connection was lost'))
      else resolve(new Response(responseText || null, { status }))
    }
    signal.addEventListener('abort', () => request.abort())
    request.send(body)
  })
}

function encode({ body, idempotencyKey, confirmation }: AnyInput, grant: string | null): Encoded {
  const headers: Record<string, string> = { ...callerHeaders(grant), [languageHeader]: document.documentElement.lang }
  if (idempotencyKey) headers['idempotency-key'] = idempotencyKey
  if (confirmation) headers[confirmationHeader] = confirmation
  if (body === undefined) return { headers }
  headers['content-type'] = body instanceof Blob ? 'application/octet-stream' : 'application/json'
  return { headers, body: body instanceof Blob ? body : JSON.stringify(body) }
}

async function readFile(response: Response): Promise<File> {
  const name = /filename="([^"]+)"/.exec(response.headers.get('content-disposition') ?? '')?.[1] ?? ''
  const bytes = await response.blob()
  return new File([bytes], name, { type: bytes.type })
}

async function readFailure(response: Response): Promise<ApiError> {
  const body: Partial<ErrorBody> | null = await response.json().catch(() => null)
  if (body?.error?.code) return new ApiError(body.error.code, body.error.message, response.status)
  // Not the relay's shape, so a proxy answered in its place.
  const code = response.status === 413 ? 'body_too_large' : 'unreachable'
  return new ApiError(code, `HTTP ${response.status}`, response.status)
}
