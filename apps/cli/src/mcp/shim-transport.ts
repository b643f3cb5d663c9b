import { pipeline, Transform } from 'node:stream'
import type { ToolRequest } from '@beckon/tools'
import { type JSONRPCMessage, ProtocolErrorCode, type RequestId } from '@modelcontextprotocol/server'
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio'

/** Room for ten images as data: URLs. */
const lineMiB = 160

/** The SDK's transport, which also tells whether a call's result was written, and when the client has gone. */
export class ShimTransport extends StdioServerTransport {
  readonly #waiting = new Map<RequestId, (written: boolean) => void>()
  #onGone: (() => void) | undefined

  constructor(onGone: () => void) {
    // Past its own limit the SDK closes the connection, with every call that waits on it, where a refusal is wanted.
    const lines = boundedLines(lineMiB * 2 ** 20, (id) => this.#refuse(id))
    super(lines, process.stdout, { maxBufferSize: Infinity })
    // The SDK hears of an error or an end from `lines`.
    pipeline(process.stdin, lines, () => {})
    this.#onGone = onGone
  }

  /** Calls back once. A cancel that comes after the result, as some clients send, changes nothing. */
  whenAnswered({ id, signal }: ToolRequest, settle: (written: boolean) => void): void {
    if (signal.aborted) {
      settle(false)
      return
    }
    this.#waiting.set(id, settle)
    signal.addEventListener('abort', () => this.#take(id)?.(false))
  }

  override async send(message: JSONRPCMessage): Promise<void> {
    const settle = 'method' in message || message.id === undefined ? undefined : this.#take(message.id)
    try {
      await super.send(message)
      // The SDK resolves once the stream has taken the bytes, which may be before the pipe has.
      if (settle) process.stdout.write('', (error) => settle(!error && 'result' in message))
    } catch (error) {
      settle?.(false)
      throw error
    }
  }

  /** The SDK calls this when stdin ends or stdout breaks. */
  override async close(): Promise<void> {
    const onGone = this.#onGone
    this.#onGone = undefined
    await super.close()
    onGone?.()
  }

  #refuse(id: RequestId | undefined): void {
    const message = `The message is larger than the limit of ${lineMiB} MiB, so nothing was sent. Shorten it, and give images by their paths.`
    this.onerror?.(new Error(message))
    // If stdout has broken, the SDK closes the transport.
    this.send({ jsonrpc: '2.0', id, error: { code: ProtocolErrorCode.InvalidRequest, message } }).catch(() => {})
  }

  #take(id: RequestId): ((written: boolean) => void) | undefined {
    const settle = this.#waiting.get(id)
    this.#waiting.delete(id)
    return settle
  }
}

const newline = 0x0a
/** How much of each end of a dropped line is kept, to find its id in. */
const endBytes = 1024

const id = String.raw`"id"\s*:\s*(-?\d{1,15}|"[ !#-[\]-~]*")\s*`
const plainMember = String.raw`"\w+"\s*:\s*"[^"\\]*"\s*`
/** Clients write a request's id before its parameters or after them, with only `jsonrpc` and `method` further out. */
const idAtStart = new RegExp(String.raw`^\s*\{\s*(?:${plainMember},\s*)*${id},`)
const idAtEnd = new RegExp(String.raw`,\s*${id}(?:,\s*${plainMember})*\}\s*$`)

/** Passes on whole lines of at most `maxBytes`. A longer one is dropped as it comes, and reported with its id. */
export function boundedLines(maxBytes: number, onDropped: (id: RequestId | undefined) => void): Transform {
  let pieces: Buffer[] = []
  let length = 0
  let start: string | undefined

  function add(piece: Buffer): void {
    pieces.push(piece)
    length += piece.length
    if (length <= maxBytes) return
    start ??= Buffer.concat(pieces, Math.min(length, endBytes)).toString()
    pieces = [Buffer.concat(pieces.slice(-endBytes)).subarray(-endBytes)]
  }

  return new Transform({
    transform(chunk: Buffer, _, done) {
      let from = 0
      for (let end = chunk.indexOf(newline); end !== -1; end = chunk.indexOf(newline, from)) {
        add(chunk.subarray(from, end + 1))
        from = end + 1
        if (start === undefined) {
          for (const piece of pieces) this.push(piece)
        } else {
          const found = idAtStart.exec(start) ?? idAtEnd.exec(pieces.join(''))
          onDropped(found?.[1] ? JSON.parse(found[1]) : undefined)
        }
        pieces = []
        length = 0
        start = undefined
      }
      if (from < chunk.length) add(chunk.subarray(from))
      done()
    },
  })
}
