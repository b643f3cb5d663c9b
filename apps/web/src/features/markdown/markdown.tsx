import './markdown.css'
import type { VNode } from 'preact'
import { useMemo, useState } from 'preact/hooks'
import { useStrings } from '../../app/index.ts'
import { Button, Notice, Spinner } from '../../ui/index.ts'
import { paginate } from './pages.ts'
import { renderTrees } from './render.tsx'
import { strings } from './strings.ts'
import { useGradual } from './use-gradual.ts'
import { isProse, type Page, type Pages, usePages } from './use-pages.ts'

type MarkdownProps = {
  text: string
  /** Wraps all code and folds nothing, so that no part of the message is out of sight. */
  hideNothing?: boolean
}

/** An agent's message. It is built as elements and never as HTML, so nothing in it can run or load. */
export function Markdown(props: MarkdownProps): VNode {
  return (
    <WithSource text={props.text}>{(showsSource) => <MarkdownBody {...props} showsSource={showsSource} />}</WithSource>
  )
}

/** Puts the button that switches to a message's source under whatever draws it. Prose is its own source. */
export function WithSource({ text, children }: { text: string; children(showsSource: boolean): VNode }): VNode {
  const t = useStrings(strings)
  const [sourceOf, setSourceOf] = useState<string>()
  const showsSource = sourceOf === text
  const prose = useMemo(() => isProse(text), [text])
  return (
    <div class="markdown-message">
      {children(showsSource)}
      {!prose && (
        <Button variant="ghost" onClick={() => setSourceOf(showsSource ? undefined : text)}>
          {showsSource ? t.hideSource : t.showSource}
        </Button>
      )}
    </div>
  )
}

export function MarkdownBody({
  text,
  hideNothing = false,
  showsSource,
}: MarkdownProps & { showsSource: boolean }): VNode {
  const t = useStrings(strings)
  const formatted = usePages(text)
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
        <PageView key={index} page={page} first={index === 0} hideNothing={hideNothing} />
      ))}
    </div>
  )
}

function PageView({ page, first, hideNothing }: { page: Page; first: boolean; hideNothing: boolean }): VNode {
  const t = useStrings(strings)
  return useMemo(
    () => (
      <div class={first ? 'markdown-page' : 'markdown-page later'}>
        {renderTrees(typeof page === 'string' ? JSON.parse(page) : page, { t, eager: first, hideNothing })}
      </div>
    ),
    [page, first, hideNothing, t],
  )
}
