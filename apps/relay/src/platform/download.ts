import { limits } from '@beckon/contract'
import type { Context } from 'hono'
import { RelayError } from './errors.ts'
import { shareOf } from './in-flight.ts'

type Download = {
  name: string
  type: string
  chunks: AsyncGenerator<string>
  /** Rejects once the caller's access was revoked, which cuts the download off. */
  checkAccess(): Promise<unknown>
}

/** A file for the browser to save. Each chunk is made only when the last was sent, so its size costs no memory. */
export function download(context: Context, { name, type, chunks, checkAccess }: Download): Response {
  // One page is being sent while the next is made.
  const share = shareOf(context)
  share.reserve(2 * limits.pageBytes)
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      try {
        const [next] = await Promise.all([chunks.next(), checkAccess()])
        if (next.done) return controller.close()
        const chunk = Buffer.from(next.value)
        share.reserve(limits.pageBytes + chunk.length)
        controller.enqueue(chunk)
      } catch (error) {
        // The server prints the stack of a stream that fails, and a refusal is no fault.
        if (error instanceof RelayError) context.env.outgoing.destroy()
        else throw error
      }
    },
    cancel: async () => void (await chunks.return(undefined)),
  })
  return context.body(body, 200, {
    'Content-Type': type,
    'Content-Disposition': `attachment; filename="${name}"`,
    'Cache-Control': 'no-store',
    // Without it the server reads ahead, and sends what it has as a whole file if a chunk then fails.
    'Transfer-Encoding': 'chunked',
  })
}
