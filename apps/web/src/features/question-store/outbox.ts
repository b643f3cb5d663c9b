import type { Question } from '@beckon/contract'
import { commentText } from '@beckon/contract/content'
import { effect } from '@preact/signals'
import {
  ApiError,
  type App,
  type Destination,
  type DraftImage,
  defineStrings,
  failedWith,
  type Outgoing,
} from '../../app/index.ts'

export type OutboxOptions = {
  /** Which drafts this page may send. */
  covers(key: string): boolean
  /** Makes a file, or an image with marks, fit to send. Its failure is worded for the user. */
  prepare(bytes: Blob, image: DraftImage): Promise<Blob>
  /** Called once the relay has the draft, just before it is cleared. For an answer, `question` is the relay's reply. */
  onDelivered(key: string, to: Destination, question: Question | undefined): void
  /** The relay refused the draft, which can be edited again, or one of its images could not be used. */
  onFailed(key: string, error: unknown): void
  /** Called before a refused draft is reopened, so that the caller can read the question's latest state. */
  beforeRefusal(key: string): Promise<void>
}

type Outbox = { retry(): void; stop(): void }

const strings = defineStrings({
  en: { imageLost: 'This browser lost an image or a file of the draft, so nothing was sent. Add it again.' },
  'zh-CN': { imageLost: '浏览器丢失了草稿中的一个附件，因此没有发送。请重新添加。' },
})

/** For this long after an image is added, another tab may still be storing its bytes. */
const storingMs = 15_000

/**
 * Prepares the images of drafts and sends them, and reports each step to the draft as an event. Every tab has an outbox,
 * and several may do the same work at once: the draft keeps the first result, and the relay counts one post.
 */
export function startOutbox({ api, drafts, clock, language }: App, options: OutboxOptions): Outbox {
  const underWay = new Set<string>()
  /** One file at a time, since a phone has no memory for ten photographs at once. */
  let preparing = Promise.resolve()

  function once(name: string, task: () => Promise<void>): void {
    if (underWay.has(name)) return
    underWay.add(name)
    void task().finally(() => underWay.delete(name))
  }
  function giveUp(key: string, { id, raw }: DraftImage, error: unknown): void {
    if (drafts.dispatch(key, { type: 'unreadable', id, raw })) options.onFailed(key, error)
  }
  async function bytesOf(key: string, image: DraftImage): Promise<Blob | undefined> {
    const bytes = await drafts.bytesOf(key, image)
    if (!bytes && clock.now() - image.addedAt > storingMs)
      giveUp(key, image, new Error(strings[language.peek()].imageLost))
    return bytes
  }
  async function prepareFile(key: string, image: DraftImage): Promise<void> {
    try {
      const bytes = await bytesOf(key, image)
      if (bytes) await drafts.putPrepared(key, image, await options.prepare(bytes, image))
    } catch (error) {
      giveUp(key, image, error)
    }
  }

  async function post(id: string, { key, to, written, images }: Outgoing): Promise<Question | undefined> {
    const attachments = images.flatMap(({ attachment }) => attachment ?? [])
    if (to.kind !== 'note') {
      const { kind, form, confirmation } = to
      // A dismissal decides nothing, so it carries words and no choices.
      const undecided = kind === 'decline' && { choices: [] }
      const values = form?.map((sealed, index) => ({ ...written.values?.[index], ...sealed, ...undecided }))
      const body = { ...written, kind, values, ...undecided, attachments }
      return api.call('POST /questions/:id/answer', { params: { id }, body, idempotencyKey: key, confirmation })
    }
    const { kind, runId, lines = [], ...note } = to
    const text = [...lines, written.text, ...written.comments.map(commentText)].filter(Boolean).join('\n')
    const body = { attachments, ...note, text }
    await api.call('POST /runs/:id/notes', { params: { id: runId }, body, idempotencyKey: key })
  }

  function showProgress(key: string, fraction: number | undefined): void {
    const { [key]: _, ...others } = drafts.uploads.peek()
    drafts.uploads.value = fraction === undefined ? others : { ...others, [key]: fraction }
  }

  /** Stops the upload as soon as any tab takes the Send back. */
  async function deliverUnlessTakenBack(draftKey: string, outgoing: Outgoing): Promise<void> {
    const takenBack = new AbortController()
    const stopWatching = effect(() => {
      if (drafts.get(draftKey).outgoing?.key !== outgoing.key) takenBack.abort()
    })
    try {
      await deliver(draftKey, outgoing, takenBack.signal)
    } finally {
      stopWatching()
      showProgress(outgoing.key, undefined)
    }
  }

  async function deliver(draftKey: string, { key, to, images }: Outgoing, signal: AbortSignal): Promise<void> {
    let posted = false
    let question: Question | undefined
    try {
      // A failed post may still have arrived, so its draft can no longer be edited. Check first that the relay is in reach.
      await api.call('GET /relay', { signal })
      for (const image of drafts.get(draftKey).images) {
        if (!images.some(({ id, attachment }) => id === image.id && !attachment)) continue
        const bytes = await bytesOf(draftKey, image)
        if (!bytes) return
        const marked = image.marks ? await options.prepare(bytes, image) : bytes
        const onProgress = (fraction: number): void => showProgress(key, fraction)
        onProgress(0)
        const { id: attachment } = await api.upload(marked, image.name, { signal, onProgress })
        if (!drafts.dispatch(draftKey, { type: 'uploaded', key, id: image.id, attachment })) return
      }
      posted = drafts.dispatch(draftKey, { type: 'posting', key })
      const { outgoing } = drafts.get(draftKey)
      if (!posted || !outgoing) return
      question = await post(draftKey, outgoing)
    } catch (error) {
      const turnedAway = failedWith(error, 'rate_limited', 'request_timeout', 'unauthenticated', 'update_required')
      if (turnedAway || failedWith(error, 'unreachable', 'unavailable') || isRelayFault(error))
        return void drafts.dispatch(draftKey, { type: 'stalled', key, turnedAway: turnedAway && posted })
      // Each Send has its own key. A conflict means that another try got through, with its own uploads of the images.
      if (!failedWith(error, 'idempotency_conflict')) {
        await options.beforeRefusal(draftKey)
        const closed = failedWith(error, 'question_closed')
        if (drafts.dispatch(draftKey, { type: 'refused', key, closed })) options.onFailed(draftKey, error)
        return
      }
    }
    // A sign-out may have cleared it, and then nothing more may be stored.
    if (drafts.get(draftKey).outgoing?.key === key) options.onDelivered(draftKey, to, question)
    drafts.dispatch(draftKey, { type: 'delivered', key })
  }

  function work(key: string): void {
    if (!options.covers(key)) return
    const { images, outgoing } = drafts.get(key)
    const files = images.filter(({ raw }) => raw !== undefined)
    for (const file of files) once(file.id, () => (preparing = preparing.then(() => prepareFile(key, file))))
    if (outgoing && files.length === 0) once(outgoing.key, () => deliverUnlessTakenBack(key, outgoing))
  }

  return {
    retry() {
      for (const key of drafts.phases.peek().keys()) work(key)
    },
    stop: drafts.onChange(work),
  }
}

const isRelayFault = (error: unknown): boolean => error instanceof ApiError && error.status === 500
