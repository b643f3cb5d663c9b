import './comments.css'
import type { Comment, Question } from '@beckon/contract'
import { commentPlace } from '@beckon/contract/content'
import { limits } from '@beckon/contract/limits'
import { Check, MessageSquare, Trash2 } from 'lucide'
import type { VNode } from 'preact'
import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import { isComposing, useApp, useStrings } from '../../app/index.ts'
import { Badge, Icon, IconButton } from '../../ui/index.ts'
import { strings } from './strings.ts'

/** The line or block that a comment is about. */
type CommentTarget = Omit<Comment, 'text'>

/** The comments of one answer or note, and the means to edit them. */
export type Review = {
  /** This includes the comment that is being written, which may still be blank. */
  comments: Comment[]
  /** The `commentPlace` of the comment that is being written. */
  opened?: string
  /** Absent while the comments cannot be changed. Each keystroke goes straight into the draft. */
  edit?: { open(target: CommentTarget): void; write(comment: Comment): void; close(): void }
}

export function useReview(question: Question | undefined): Review {
  const { drafts, clock, lastEdit } = useApp()
  const review = useDraftReview(question?.id ?? '', (questionId) => {
    lastEdit.value = { questionId, at: clock.now() }
  })
  if (!question) return { comments: [] }
  const { id, answer, state } = question
  // A vote carries only text.
  return state === 'open' && !question.approvals ? review : { comments: (answer ?? drafts.get(id)).comments }
}

export function useDraftReview(id: string, onWrite?: (id: string) => void): Review {
  const t = useStrings(strings)
  const { drafts, toast } = useApp()
  const [opened, setOpened] = useState<Comment>()
  const { comments, outgoing } = drafts.get(id)
  // Otherwise the comment that was written last would come back as an empty box once the draft has been sent.
  useLayoutEffect(() => setOpened(undefined), [Boolean(outgoing)])
  if (outgoing) return { comments }

  const isStored = (target: CommentTarget): boolean =>
    drafts.get(id).comments.some((other) => commentPlace(other) === commentPlace(target))
  const edit: Review['edit'] = {
    open(target) {
      if (isStored(target) || drafts.get(id).comments.length < limits.lineComments) setOpened({ ...target, text: '' })
      else toast(t.tooMany(limits.lineComments), { tone: 'danger' })
    },
    write(comment) {
      setOpened({ ...comment, text: comment.text.trim() ? '' : comment.text })
      drafts.dispatch(id, { type: 'comment', comment })
      onWrite?.(id)
    },
    close: () => setOpened(undefined),
  }
  const shown = opened && !isStored(opened) ? [...comments, opened] : comments
  return { comments: shown, opened: opened && commentPlace(opened), edit }
}

/** Whether a click was a tap on the text itself, and not on a control in it or the end of a selection. */
export function isPlainTap({ target }: MouseEvent): boolean {
  const control = target instanceof Element && target.closest('a, button, summary, textarea, .comment')
  return !control && getSelection()?.isCollapsed !== false
}

/** A comment, under what it is about. */
export function CommentBox({ comment, review: { edit, opened } }: { comment: Comment; review: Review }): VNode {
  const t = useStrings(strings)
  const box = useRef<HTMLTextAreaElement>(null)
  const isOpened = opened === commentPlace(comment)
  useLayoutEffect(() => {
    if (isOpened) box.current?.focus()
  }, [isOpened])

  if (!edit)
    return (
      <p class="comment written" dir="auto">
        {comment.text}
      </p>
    )
  function finish(): void {
    box.current?.closest('.commentable')?.querySelector('button')?.focus()
    edit?.close()
  }
  function onKeyDown(event: KeyboardEvent): void {
    const ends = event.key === 'Escape' || (event.key === 'Enter' && (event.ctrlKey || event.metaKey))
    if (!ends || isComposing(event)) return
    // Here these keys end the comment. They must not send the answer, or leave the question.
    event.stopPropagation()
    finish()
  }
  return (
    <div class="comment">
      <textarea
        ref={box}
        rows={2}
        dir="auto"
        maxLength={limits.lineComment}
        aria-label={t.commentOn(comment.line, comment.removed)}
        placeholder={t.placeholder}
        value={comment.text}
        onInput={(event) => edit.write({ ...comment, text: event.currentTarget.value })}
        onFocus={() => isOpened || edit.open(comment)}
        onKeyDown={onKeyDown}
      />
      {/* Nothing takes its place, so a double tap removes nothing. Emptying a comment removes it. */}
      {isOpened && <IconButton icon={Check} label={t.done} onClick={finish} />}
    </div>
  )
}

export function CommentCount({ review }: { review: Review }): VNode | null {
  const t = useStrings(strings)
  const { length } = review.comments.filter(({ text }) => text.trim())
  if (length === 0) return null
  return (
    <span role="img" aria-label={t.comments(length)}>
      <Badge tone="accent" icon={MessageSquare}>
        {length}
      </Badge>
    </span>
  )
}

type CommentListProps = {
  comments: Comment[]
  /** With this, each can be removed from that draft. */
  draftKey?: string
  folded?: boolean
}

/** Every comment of a draft or an answer in one place, since the files that carry them may be folded. */
export function CommentList({ comments, draftKey, folded }: CommentListProps): VNode {
  const t = useStrings(strings)
  const { drafts } = useApp()
  return (
    <details class="comment-list" open={!folded}>
      <summary>
        <Icon icon={MessageSquare} size={16} />
        {t.comments(comments.length)}
      </summary>
      <ul>
        {comments.map((comment, index) => (
          <li key={index}>
            <div>
              <strong>
                {comment.path === undefined ? t.line(comment.line) : `${comment.path}:${comment.line}`}
                {comment.removed && ` (${t.removed})`}
              </strong>
              {comment.quote && <code class="truncate">{comment.quote}</code>}
              <p dir="auto">{comment.text}</p>
            </div>
            {draftKey && (
              <IconButton
                icon={Trash2}
                label={t.remove}
                decides={commentPlace(comment)}
                onClick={() => drafts.dispatch(draftKey, { type: 'comment', comment: { ...comment, text: '' } })}
              />
            )}
          </li>
        ))}
      </ul>
    </details>
  )
}
