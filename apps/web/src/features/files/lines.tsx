import type { Comment } from '@beckon/contract'
import { quoteOf } from '@beckon/contract/content'
import { isCommentOn, type Line, type Listing, takesComments } from '@beckon/contract/file-lines'
import { hasSpeltBytes } from '@beckon/contract/files'
import { withoutTerminalEscapes } from '@beckon/markdown/repair'
import { Fragment, type TargetedKeyboardEvent, type VNode } from 'preact'
import { useEffect, useMemo, useRef, useState } from 'preact/hooks'
import { useStrings } from '../../app/index.ts'
import { revealed } from '../../ui/index.ts'
import { CommentBox, commentStrings, isPlainTap, type Review } from '../comments/index.ts'
import { loadHighlighter, useSeen } from '../markdown/index.ts'
import { colourLines } from './colours.ts'
import { strings } from './strings.ts'

/** About as much as a slow phone draws between two frames. */
const blockSize = { lines: 60, characters: 8_000 }
const longestShown = 10_000
const signs: Partial<Record<Line['kind'], string>> = { added: '+', removed: '−' }

type LinesProps = { listing: Listing; review: Review }

/** A file's numbered lines. Only the blocks that have come into view are drawn. */
export function Lines({ listing, review }: LinesProps): VNode {
  const t = useStrings(strings)
  const notUtf8 = useMemo(() => listing.lines.some(({ text }) => hasSpeltBytes(text)), [listing])
  const blocks = useMemo(() => inBlocks(listing.lines), [listing])
  const digits = useMemo(
    () => `${listing.lines.reduce((most, { number }) => Math.max(most, number), 10)}`.length,
    [listing],
  )
  return (
    <div class="lines" style={{ '--digits': digits }}>
      {notUtf8 && <p class="line-gap">{t.notUtf8}</p>}
      {blocks.map((lines, index) => (
        <Block key={index} lines={lines} listing={listing} review={review} />
      ))}
    </div>
  )
}

function inBlocks(lines: Line[]): Line[][] {
  const blocks: Line[][] = []
  let room = 0
  for (const line of lines) {
    // The lines after a gap are highlighted separately, since a string or a comment may have ended within it.
    if (room < line.text.length || line.kind === 'gap' || (blocks.at(-1)?.length ?? Infinity) >= blockSize.lines) {
      blocks.push([])
      room = blockSize.characters
    }
    blocks.at(-1)?.push(line)
    room -= line.text.length
  }
  return blocks
}

function Block({ lines, listing, review }: LinesProps & { lines: Line[] }): VNode {
  const t = useStrings(strings)
  const element = useRef<HTMLDivElement>(null)
  const seen = useSeen(element, false)
  const [colours, setColours] = useState<Map<Line, string>>()
  useEffect(() => {
    if (!seen) return
    loadHighlighter().then(
      // Each block gets a task of its own, since several may come into view at once.
      ({ highlight }) => setTimeout(() => setColours(colourLines(highlight, listing.path, lines))),
      () => {},
    )
  }, [seen])

  const own = seen ? review.comments.filter((comment) => lines.some((line) => isCommentOn(line, comment))) : []
  const rows = useMemo(
    () =>
      seen &&
      lines.map((line, index) => (
        <Row
          key={index}
          {...{ line, listing, review }}
          html={colours?.get(line)}
          comments={own.filter((comment) => isCommentOn(line, comment))}
          isTabStop={line === listing.lines.find(takesComments)}
        />
      )),
    [seen, colours, t, !review.edit, own.length > 0 && JSON.stringify([own, review.opened])],
  )
  return (
    <div ref={element} style={seen ? undefined : { height: `calc(${lines.length} * var(--row))` }}>
      {rows}
    </div>
  )
}

type RowProps = LinesProps & { line: Line; html?: string; comments: Comment[]; isTabStop: boolean }

function Row({ line, listing, review, html, comments, isTabStop }: RowProps): VNode {
  const t = useStrings(strings)
  const { commentOn } = useStrings(commentStrings)
  const { kind, number } = line
  if (!takesComments(line)) return <div class="line-gap">{line.text || '⋯'}</div>

  // A log's colour codes are noise. In a diff they are part of the change.
  const text = listing.change ? line.text : withoutTerminalEscapes(line.text)
  // highlight.js escapes the code and adds only spans.
  const coloured = html && text === line.text && <span dangerouslySetInnerHTML={{ __html: html }} />
  const { edit } = review
  const removed = kind === 'removed' || undefined
  const open = (): void => edit?.open({ path: listing.path, line: number, removed, quote: quoteOf(text) })
  return (
    <div class="commentable">
      {/* biome-ignore lint/a11y: the number's button does the same for a keyboard */}
      <div class={`line ${kind}`} onClick={edit && ((event) => isPlainTap(event) && open())}>
        {edit ? (
          <button
            type="button"
            class="line-number"
            tabIndex={isTabStop ? 0 : -1}
            aria-label={commentOn(number, removed)}
            onClick={open}
            onKeyDown={moveByArrow}
          >
            {number}
          </button>
        ) : (
          <span class="line-number">{number}</span>
        )}
        {listing.change && <span class="line-sign">{signs[kind]}</span>}
        <code>
          {revealed(text.slice(0, longestShown), listing.change ? 'exact' : 'prose', coloured)}
          {text.length > longestShown && <mark>{t.cut(text.length - longestShown)}</mark>}
        </code>
        {line.end && <span class="line-end">{line.end}</span>}
      </div>
      {comments.map((comment, index) => (
        <Fragment key={index}>
          {comment.quote !== undefined && listing.change && edit && comment.quote !== quoteOf(text) && (
            <p class="line-gap truncate">{t.writtenFor(comment.quote.trim())}</p>
          )}
          <CommentBox comment={comment} review={review} />
        </Fragment>
      ))}
    </div>
  )
}

/** A file is one stop for Tab, and the arrows go through its lines. */
function moveByArrow(event: TargetedKeyboardEvent<HTMLButtonElement>): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key]
  if (!step) return
  event.preventDefault()
  const numbers = [...(event.currentTarget.closest('.lines')?.querySelectorAll<HTMLElement>('.line-number') ?? [])]
  numbers[numbers.indexOf(event.currentTarget) + step]?.focus()
}
