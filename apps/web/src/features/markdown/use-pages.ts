import { parse, unformatted } from '@beckon/markdown/parse'
import { isBranch, type Tree, textOf } from '@beckon/markdown/tree'
import { useEffect, useMemo, useState } from 'preact/hooks'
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

/** Whether a message is short and looks the same formatted as it does in its source. */
export function isProse(source: string): boolean {
  if (!isQuickToParse(source)) return false
  const trees = parse(source)
  const isPlain = (tree: Tree): boolean =>
    typeof tree === 'string' || (isBranch(tree) && ['p', 'br'].includes(tree.tag) && tree.children.every(isPlain))
  return trees.every(isPlain) && trees.map(textOf).join('\n\n') === source.trim().replace(/\n{3,}/g, '\n\n')
}

/** Parses a short message at once. A long one goes to a worker, which can be stopped if the parser never returns. */
export function usePages(source: string): Pages {
  const immediate = useMemo(
    (): Pages =>
      isQuickToParse(source)
        ? { status: 'formatted', pages: paginate(parse(source)) }
        : { status: 'formatting', pages: [] },
    [source],
  )
  const [later, setLater] = useState<Pages & { source: string }>()
  useEffect(() => {
    if (immediate.status !== 'formatting') return
    return parseInWorker(source, paginate(unformatted(source)), (pages) => setLater({ ...pages, source }))
  }, [source, immediate])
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
