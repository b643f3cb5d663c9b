import type { Question } from '@beckon/contract'
import { quoteOf } from '@beckon/contract/file-lines'
import { MessageSquarePlus } from 'lucide'
import type { VNode } from 'preact'
import { useMemo } from 'preact/hooks'
import { useStrings } from '../../app/index.ts'
import { IconButton } from '../../ui/index.ts'
import { Markdown, MarkdownBody, WithSource } from '../markdown/index.ts'
import { type Block, splitBlocks } from './blocks.ts'
import { CommentBox, isPlainTap, useReview } from './comments.tsx'
import { strings } from './strings.ts'

/** Blocks are all drawn at once. A longer plan is drawn in steps as any message is, and takes no comments. */
const longest = { characters: 60_000, blocks: 500 }

/** A question's message, each block of which takes a comment. */
export function Plan({ question }: { question: Question }): VNode {
  const { message } = question
  const blocks = useMemo(() => (message.length > longest.characters ? [] : splitBlocks(message)), [message])
  if (blocks.length === 0 || blocks.length > longest.blocks) return <Markdown text={message} hideNothing />
  return <WithSource text={message}>{(showsSource) => <Blocks {...{ question, blocks, showsSource }} />}</WithSource>
}

function Blocks({
  question,
  blocks,
  showsSource,
}: {
  question: Question
  blocks: Block[]
  showsSource: boolean
}): VNode {
  const t = useStrings(strings)
  const review = useReview(question)
  const { edit } = review
  const drawn = useMemo(
    () =>
      blocks.map(({ text, markdown }) => (
        <MarkdownBody text={showsSource ? text : markdown} hideNothing showsSource={showsSource} />
      )),
    [blocks, showsSource],
  )
  return (
    <div class="plan">
      {edit && <p class="muted small">{t.planHint}</p>}
      {blocks.map(({ line, text }, index) => {
        const next = blocks[index + 1]?.line ?? Infinity
        const own = review.comments.filter((one) => one.path === undefined && one.line >= line && one.line < next)
        const open = (): void => edit?.open({ line, quote: quoteOf(text) })
        return (
          <div key={line} class="commentable">
            {/* biome-ignore lint/a11y: its button does the same for a keyboard */}
            <div class="plan-block" onClick={edit && ((event) => isPlainTap(event) && open())}>
              {edit && <IconButton icon={MessageSquarePlus} label={t.commentOn(line)} onClick={open} />}
              {drawn[index]}
            </div>
            {own.map((comment, position) => (
              <CommentBox key={position} comment={comment} review={review} />
            ))}
          </div>
        )
      })}
    </div>
  )
}
