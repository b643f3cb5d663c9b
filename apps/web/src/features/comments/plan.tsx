import { quoteOf } from '@beckon/contract/content'
import { repair } from '@beckon/markdown/repair'
import { MessageSquarePlus } from 'lucide'
import { type ComponentChildren, createContext, type VNode } from 'preact'
import { useContext } from 'preact/hooks'
import { useStrings } from '../../app/index.ts'
import { IconButton } from '../../ui/index.ts'
import { type BlockProps, Markdown } from '../markdown/index.ts'
import { CommentBox, isPlainTap, type Review } from './comments.tsx'
import { strings } from './strings.ts'

/** Each key that is typed redraws every block, so a longer plan takes no comments on its drawn form. */
export const longestPlan = 60_000

/** Whether a message has parts to tell apart. In a few sentences, a tap that opened a comment would be a mistake. */
export function looksLikePlan(message: string): boolean {
  if (message.length > longestPlan) return false
  // A diff's signs and a script's comments would read as steps and headings.
  const prose = repair(message).replace(/^(`{3,}|~{3,}).*?(^\1|(?!.))/gms, '…')
  const parts = prose.match(/^(?:#{1,6}|[-*+]|\d+[.)]) |\n\n(?=\p{L})/gmu)
  return (parts?.length ?? 0) >= 3 && Boolean(parts?.some((part) => part.trim()))
}

type PlanProps = {
  text: string
  review: Review
  /** Of the file that holds it. Without one, it is the question's message. */
  path?: string
  hideNothing?: boolean
  /** What Show source shows, in place of the plain text. */
  source?: ComponentChildren
}

const PlanContext = createContext<PlanProps | undefined>(undefined)

/** Drawn Markdown, each block of which takes a comment. */
export function Plan(props: PlanProps): VNode {
  const t = useStrings(strings)
  const { text, review, path, hideNothing, source } = props
  const takesComments = text.length <= longestPlan
  return (
    <div class="plan">
      {takesComments && review.edit && path === undefined && <p class="muted small">{t.planHint}</p>}
      <PlanContext.Provider value={takesComments ? props : undefined}>
        <Markdown text={text} hideNothing={hideNothing} source={source} Block={Block} />
      </PlanContext.Provider>
    </div>
  )
}

function Block({ lines: { first, last }, children }: BlockProps): ComponentChildren {
  const t = useStrings(strings)
  const plan = useContext(PlanContext)
  if (!plan) return children
  const { text, review, path } = plan
  const { edit } = review
  const own = review.comments.filter(
    (one) => (path !== undefined || one.path === undefined) && one.line >= first && one.line <= last,
  )
  function open(): void {
    const written = repair(text)
      .split(/\r\n?|\n/)
      .slice(first - 1, last)
    edit?.open({ path, line: first, quote: quoteOf(written.join('\n')) })
  }
  return (
    <div class="commentable">
      {/* biome-ignore lint/a11y: its button does the same for a keyboard */}
      <div class="plan-block" onClick={edit && ((event) => isPlainTap(event) && open())}>
        {edit && <IconButton icon={MessageSquarePlus} label={t.commentOn(first)} onClick={open} />}
        {children}
      </div>
      {own.map((comment, position) => (
        <CommentBox key={position} comment={comment} review={review} />
      ))}
    </div>
  )
}
