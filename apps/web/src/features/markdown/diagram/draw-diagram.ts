import library from 'mermaid/dist/mermaid.min.js?url'
import type { DiagramRequest } from './diagram-worker.ts'

export type DrawnDiagram = { url: string; width: number; height: number }

/** Long enough to download the library on a slow link. */
const giveUpAfterMs = 120_000

let worker: Worker | undefined
let queue: Promise<unknown> = Promise.resolve()

/** Draws Mermaid source as an image, in which nothing can run or load. Throws if it cannot. */
export async function drawDiagram(source: string, dark: boolean): Promise<DrawnDiagram> {
  const drawing = queue.then(() => drawInWorker({ library, source, dark }))
  // A worker that failed is replaced, since it would never try again to load the library.
  queue = drawing.catch(() => {
    worker?.terminate()
    worker = undefined
  })
  const svg = await drawing
  const [, , width = 600, height = 400] = /viewBox="([^"]+)"/.exec(svg)?.[1]?.split(' ').map(Number) ?? []
  const image = new Image()
  image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`
  await image.decode()
  return { url: image.src, width: Math.ceil(width), height: Math.ceil(height) }
}

function drawInWorker(request: DiagramRequest): Promise<string> {
  worker ??= new Worker(new URL('./diagram-worker.ts', import.meta.url), { type: 'module' })
  const drawer = worker
  return new Promise((resolve, reject) => {
    const fail = (): void => reject(new Error('The diagram was not drawn.'))
    AbortSignal.timeout(giveUpAfterMs).onabort = fail
    drawer.onerror = fail
    drawer.onmessage = ({ data }: MessageEvent<string | null>) => (data ? resolve(data) : fail())
    drawer.postMessage(request)
  })
}
