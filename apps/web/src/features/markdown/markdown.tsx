import { parse, unformatted } from '@beckon/markdown/parse'
import { isBranch, type Tree, textOf } from '@beckon/markdown/tree'
import { useEffect, useMemo, useState } from 'preact/hooks'
import './markdown.css'
import type { ComponentChildren, ComponentType, VNode } from 'preact'
import { useStrings } from '../../app/index.ts'
import { Button, Notice, Spinner } from '../../ui/index.ts'
import { useGradual } from './in-steps.ts'
import { paginate } from './pages.ts'
import { type BlockProps, renderTrees } from './render.tsx'
import { strings } from './strings.ts'

type MarkdownProps = {
  text: string
  /** Wraps all code and folds nothing, so that no part of the message is out of sight. */
  hideNothing?: boolean
  /** Goes around each top-level block and item. */
  Block?: ComponentType<BlockProps>
  /** What Show source shows, in place of the plain text. */
  source?: ComponentChildren
}

/** An agent's message. It is built as elements and never as HTML, so nothing in it can run or load. */
export function Markdown(props: MarkdownProps): VNode {
  const { text, source } = props
  const t = useStrings(strings)
  const [sourceOf, setSourceOf] = useState<string>()
  const showsSource = sourceOf === text
  const trees = useMemo(() => (isQuickToParse(text) ? parse(text) : undefined), [text])
  const prose = useMemo(() => trees && isProse(text, trees), [text, trees])
  return (
    <div class="markdown-message">
      {(showsSource && source) || <MarkdownBody {...props} trees={trees} showsSource={showsSource} />}
      {!prose && (
        <Button variant="ghost" onClick={() => setSourceOf(showsSource ? undefined : text)}>
          {showsSource ? t.hideSource : t.showSource}
        </Button>
      )}
    </div>
  )
}

/** `trees` is missing if the message is too long to parse at once. */
type BodyProps = MarkdownProps & { trees: Tree[] | undefined; showsSource: boolean }

function MarkdownBody({ text, trees, Block, hideNothing = false, showsSource }: BodyProps): VNode {
  const t = useStrings(strings)
  const formatted = usePages(text, trees)
  const { status, pages } = useMemo(
    (): Pages =>
      showsSource ? { status: 'formatted', pages: paginate([{ tag: 'plain', children: [text] }]) } : formatted,
    [showsSource, text, formatted],
  )
  const shown = useGradual(pages)
  return (
    <div
      class={showsSource ? 'markdown source' : 'markdown'}
      aria-busy={status === 'formatting' || shown.length < pages.length}
    >
      {status !== 'formatted' && (pages.length > 0 ? <Notice>{t[status]}</Notice> : <Spinner />)}
      {shown.map((page, index) => (
        <PageView key={index} page={page} first={index === 0} hideNothing={hideNothing} Block={Block} />
      ))}
    </div>
  )
}

type PageProps = Pick<MarkdownProps, 'Block'> & { page: Page; first: boolean; hideNothing: boolean }

function PageView({ page, first, hideNothing, Block }: PageProps): VNode {
  const t = useStrings(strings)
  return useMemo(
    () => (
      <div class={first ? 'markdown-page' : 'markdown-page later'}>
        {renderTrees(typeof page === 'string' ? JSON.parse(page) : page, { t, eager: first, hideNothing, Block })}
      </div>
    ),
    [page, first, hideNothing, t],
  )
}

/** A page that came from the worker is still JSON. */
type Page = Tree[] | string

/** The pages are the message's plain text while it is `formatting`, and stay so if that `failed`. */
type Pages = { status: 'formatted' | 'formatting' | 'failed'; pages: Page[] }

const plainAfterMs = 700
const giveUpAfterMs = 20_000

/** Each opening mark can cost the parser a pass over its paragraph, so their number is limited as well as the length. */
function isQuickToParse(source: string): boolean {
  return source.length <= 10_000 && source.split(/[*_[<>\\]|- /).length <= 600
}

/** Whether a message looks the same formatted as it does in its source. */
function isProse(source: string, trees: Tree[]): boolean {
  const isPlain = (tree: Tree): boolean =>
    typeof tree === 'string' || (isBranch(tree) && ['p', 'br'].includes(tree.tag) && tree.children.every(isPlain))
  return trees.every(isPlain) && trees.map(textOf).join('\n\n') === source.trim().replace(/\n{3,}/g, '\n\n')
}

/** A message that is not parsed yet goes to a worker, which can be stopped if the parser never returns. */
function usePages(source: string, trees: Tree[] | undefined): Pages {
  const immediate = useMemo(
    (): Pages => (trees ? { status: 'formatted', pages: paginate(trees) } : { status: 'formatting', pages: [] }),
    [trees],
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
