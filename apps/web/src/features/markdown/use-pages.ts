import { parseLight } from '@beckon/markdown/light'
import type { Tree } from '@beckon/markdown/tree'
import { useEffect, useMemo, useState } from 'preact/hooks'
import { useParser } from './on-demand.ts'
import { paginate } from './pages.ts'

/** A page that came from the worker is still JSON. */
export type Page = Tree[] | string

/** While a long message is `formatting`, and for good if that `failed`, its pages are its plain text. */
export type Pages = { status: 'formatted' | 'formatting' | 'failed'; pages: Page[] }

const plainAfterMs = 700
const giveUpAfterMs = 20_000

/** Marks that open something can each cost a pass over the whole paragraph, so their number counts too. */
function isQuickToParse(source: string): boolean {
  return source.length <= 10_000 && source.split(/[*_[<>\\]|- /).length <= 600
}

/** Parses a short message at once. A long one goes to a worker, which can be stopped if the parser never returns. */
export function usePages(source: string): Pages {
  const light = useMemo((): Pages | undefined => {
    const trees = parseLight(source)
    return trees && { status: 'formatted', pages: paginate(trees) }
  }, [source])
  const parser = useParser(!light)
  const immediate = useMemo((): Pages => {
    if (light) return light
    if (parser === 'failed') return { status: 'failed', pages: paginate([{ tag: 'plain', children: [source] }]) }
    if (parser === 'loading' || !isQuickToParse(source)) return { status: 'formatting', pages: [] }
    return { status: 'formatted', pages: paginate(parser.parse(source)) }
  }, [source, light, parser])
  const [later, setLater] = useState<Pages & { source: string }>()
  useEffect(() => {
    if (immediate.status !== 'formatting' || typeof parser === 'string') return
    return parseInWorker(source, paginate(parser.unformatted(source)), (pages) => setLater({ ...pages, source }))
  }, [source, immediate, parser])
  return later?.source === source ? later : immediate
}

function parseInWorker(source: string, plain: Page[], show: (pages: Pages) => void): () => void {
  const worker = new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' })
  const finish = (pages: Pages): void => {
    stop()
    show(pages)
  }
  const fail = (): void => finish({ status: 'failed', pages: plain })
  const timers = [
    setTimeout(() => show({ status: 'formatting', pages: plain }), plainAfterMs),
    setTimeout(fail, giveUpAfterMs),
  ]
  const stop = (): void => {
    worker.terminate()
    timers.forEach(clearTimeout)
  }
  worker.onmessage = ({ data }: MessageEvent<string[]>) => finish({ status: 'formatted', pages: data })
  worker.onerror = fail
  worker.postMessage(source)
  return stop
}
