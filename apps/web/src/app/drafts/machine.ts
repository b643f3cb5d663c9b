// The life of one draft: an answer to a question, or a note to a run. Nothing else changes a draft.
//
//   writing ── send ──► sending ── stalled ──► queued ── posting ──► unconfirmed
//      ▲                  │                      │
//      └────── edit ──────┴──────────────────────┘
//
// `edit` applies only while no post can have reached the relay.
// Each of the last three ends with `delivered`, or goes back to `writing` with `refused` or `unreadable`.
import type { AnswerKind, Comment, NewNote, Value } from '@beckon/contract'
import { commentPlace, isEmptyAnswer, isGiven, type Written, writtenOf } from '@beckon/contract/content'
import { limits } from '@beckon/contract/limits'

/** An image, or with `name` a file. Stored drafts have both under `images`. */
export type DraftImage = {
  id: string
  addedAt: number
  name?: string
  /** The original file's name. It is set only until the image has been prepared for sending. */
  raw?: string
  /** The annotator's drawing. It is painted on at the upload, so it can be changed until then. */
  marks?: object
  /** Its place among the images that the first release stored together, under the draft's key. */
  slot?: number
}

/** A note has no choices, so `lines` may go before its text. */
type NoteDestination = { kind: 'note'; runId: string; lines?: string[] } & Partial<Omit<NewNote, 'text'>>
/**
 * `form` has an entry for each field: a sealed secret, or else an empty one.
 * `confirmation` shows that a passkey approved these choices.
 */
type AnswerDestination = { kind: AnswerKind; form?: Value[]; confirmation?: string }
export type Destination = AnswerDestination | NoteDestination

/** What was on screen at Send. */
export type Outgoing = {
  /** The Idempotency-Key, so that it counts once however many tabs try it, and however often. */
  key: string
  to: Destination
  written: Written
  images: { id: string; attachment?: string }[]
  /** How many requests may have stored it on the relay. */
  posts: number
  stalled: boolean
}

export type Draft = Written & {
  images: DraftImage[]
  /** Its question has closed, and it stays until it is sent on or discarded, even if it is emptied. */
  kept: boolean
  /** The sealed secrets of a Send that came back, by field. They go with the next Send, or when the question closes. */
  sealed?: Value[]
  outgoing: Outgoing | null
}

export type Phase = 'writing' | 'sending' | 'queued' | 'unconfirmed'

export type DraftEvent =
  | { type: 'write'; change: Partial<Written> }
  /** A line has at most one comment. A blank text removes it. */
  | { type: 'comment'; comment: Comment }
  | { type: 'fill'; index: number; change: Value }
  | { type: 'clearSecret'; index: number }
  | { type: 'add'; image: DraftImage }
  | { type: 'mark'; id: string; marks: object | undefined }
  | { type: 'remove'; id: string }
  | { type: 'prepared'; id: string }
  | { type: 'unreadable'; id: string; raw?: string }
  | { type: 'send'; key: string; to: Destination }
  | { type: 'edit' | 'discard' | 'closed' }
  | ({ key: string } & Progress)

/** What became of one try at sending. */
type Progress =
  | { type: 'uploaded'; id: string; attachment: string }
  | { type: 'posting' | 'delivered' }
  | { type: 'stalled'; turnedAway: boolean }
  | { type: 'refused'; closed: boolean }

export const emptyDraft: Draft = { ...writtenOf({}), images: [], kept: false, outgoing: null }

export function phaseOf({ outgoing }: Draft): Phase {
  if (!outgoing) return 'writing'
  if (!outgoing.stalled) return 'sending'
  return outgoing.posts > 0 ? 'unconfirmed' : 'queued'
}

export const isBlank = (draft: Draft): boolean => isEmptyAnswer(draft, draft.images.length)

/** Whether it holds more than a choice of options that was never sent. */
export const isWorthKeeping = (draft: Draft): boolean =>
  draft.kept || draft.outgoing !== null || !isBlank({ ...draft, choices: [] })

export function canSend(draft: Draft, to: Destination): boolean {
  if (draft.outgoing) return false
  if (to.kind === 'note') return Boolean(to.lines?.length || to.passOn) || !isBlank({ ...draft, choices: [] })
  return to.kind !== 'reply' || !isBlank(draft) || Boolean(to.form?.some(isGiven))
}

/**
 * Gives the draft itself if the event does not apply.
 * `seen` is the draft as the event's own tab last showed it, which another tab may have changed since.
 */
export function advance(draft: Draft, event: DraftEvent, seen: Draft): Draft {
  const { outgoing, images } = draft
  const withImage = (id: string, change: Partial<DraftImage>): Draft => ({
    ...draft,
    images: images.map((image) => (image.id === id ? { ...image, ...change } : image)),
  })
  const without = (id: string): Draft => ({ ...draft, images: images.filter((image) => image.id !== id) })
  const isOutgoing = (id: string): boolean => Boolean(outgoing?.images.some((image) => image.id === id))

  switch (event.type) {
    case 'write': {
      const { text = draft.text } = event.change
      // A tab that had not heard of the Send would otherwise show one choice while another is on its way.
      const frozen = outgoing && { choices: draft.choices }
      return { ...draft, ...event.change, ...frozen, text: withUnseen(text, draft.text, seen.text) }
    }
    case 'fill': {
      const { index, change } = event
      const { values = [] } = draft
      const stored = values[index]?.text ?? ''
      const text = withUnseen(change.text ?? stored, stored, seen.values?.[index]?.text) || undefined
      const length = Math.max(values.length, index + 1)
      const filled = Array.from({ length }, (_, at) => ({ ...values[at], ...(at === index && { ...change, text }) }))
      return { ...draft, values: filled.some(({ text, choices }) => text || choices?.length) ? filled : undefined }
    }
    case 'clearSecret':
      if (!isGiven(draft.sealed?.[event.index])) return draft
      return { ...draft, sealed: unlessEmpty(draft.sealed?.with(event.index, {})) }
    case 'comment': {
      const isHere = (other: Comment): boolean => commentPlace(other) === commentPlace(event.comment)
      const earlier = draft.comments.find(isHere)
      const text = withUnseen(event.comment.text, earlier?.text ?? '', seen.comments.find(isHere)?.text)
      const comment = text.trim() ? [{ ...event.comment, text }] : []
      const comments = earlier
        ? draft.comments.flatMap((other) => (other === earlier ? comment : other))
        : [...draft.comments, ...comment]
      return comments.length > limits.lineComments ? draft : { ...draft, comments }
    }
    case 'add':
      return images.length < limits.images ? { ...draft, images: [...images, event.image] } : draft
    case 'mark':
      return isOutgoing(event.id) ? draft : withImage(event.id, { marks: event.marks })
    case 'remove':
      return isOutgoing(event.id) ? draft : without(event.id)
    case 'prepared':
      return withImage(event.id, { raw: undefined })
    case 'unreadable':
      // Another tab may have prepared it meanwhile. Otherwise a Send that includes the image is cancelled.
      if (!images.some(({ id, raw }) => id === event.id && raw === event.raw)) return draft
      return isOutgoing(event.id) ? takenBack(without(event.id)) : without(event.id)
    case 'send': {
      const { key, to } = event
      if (!canSend(draft, to) || visibleContent(draft) !== visibleContent(seen)) return draft
      const content = { written: writtenOf(draft), images: images.map(({ id }) => ({ id })) }
      return { ...draft, sealed: undefined, outgoing: { key, to, ...content, posts: 0, stalled: false } }
    }
    case 'edit':
      return outgoing?.posts === 0 ? takenBack(draft) : draft
    case 'discard':
      return outgoing || visibleContent(draft) !== visibleContent(seen) ? draft : emptyDraft
    case 'closed':
      if (outgoing || draft.kept) return draft
      return isWorthKeeping(draft) ? { ...draft, kept: true, sealed: undefined } : emptyDraft
    default:
      // An event with another key is about an earlier Send, which was taken back or has ended.
      return outgoing?.key === event.key ? progress(draft, outgoing, event) : draft
  }
}

const unlessEmpty = (values: Value[] | undefined): Value[] | undefined => (values?.some(isGiven) ? values : undefined)

/** The page that held a secret's text may be gone, so its sealed form stays. */
function takenBack(draft: Draft): Draft {
  const to = draft.outgoing?.to
  return { ...draft, outgoing: null, sealed: draft.kept || to?.kind === 'note' ? undefined : unlessEmpty(to?.form) }
}

/** If another tab wrote text that this tab has not shown yet, both are kept, with the other tab's first. */
function withUnseen(typed: string, stored: string, seen = ''): string {
  return stored !== seen && !typed.includes(stored) ? `${stored}\n${typed}` : typed
}

function progress(draft: Draft, outgoing: Outgoing, event: Progress): Draft {
  const next = (change: Partial<Outgoing>): Draft => ({ ...draft, outgoing: { ...outgoing, ...change } })
  switch (event.type) {
    case 'uploaded': {
      // The first upload stands, so that every tab posts the same body under the key.
      const { id, attachment } = event
      return next({
        images: outgoing.images.map((image) => (image.id === id && !image.attachment ? { id, attachment } : image)),
      })
    }
    case 'posting':
      return outgoing.images.every(({ attachment }) => attachment) ? next({ posts: outgoing.posts + 1 }) : draft
    case 'stalled':
      return next({ stalled: true, posts: outgoing.posts - Number(event.turnedAway) })
    case 'refused':
      return event.closed ? { ...draft, outgoing: null, kept: draft.kept || !isBlank(draft) } : takenBack(draft)
    case 'delivered': {
      // A tab that had not heard of the Send may have added to the draft.
      const values = draft.values?.map((value, at) => (value.text === outgoing.written.values?.[at]?.text ? {} : value))
      return {
        ...emptyDraft,
        text: draft.text === outgoing.written.text ? '' : draft.text,
        comments: draft.comments.filter(
          (comment) => !outgoing.written.comments.some((sent) => JSON.stringify(sent) === JSON.stringify(comment)),
        ),
        values: values?.some(({ text }) => text) ? values : undefined,
        images: draft.images.filter((image) => !outgoing.images.some(({ id }) => id === image.id)),
      }
    }
  }
}

const visibleContent = (draft: Draft): string =>
  JSON.stringify([writtenOf(draft), draft.sealed, draft.images.map(({ id, marks }) => [id, marks])])
