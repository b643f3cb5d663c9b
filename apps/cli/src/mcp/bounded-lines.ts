import { Transform } from 'node:stream'
import type { RequestId } from '@modelcontextprotocol/server'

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
