import type { AnswerKind, Question } from '@beckon/contract'
import { type Written, writtenOf } from '@beckon/contract/content'
import { type ReadonlySignal, signal } from '@preact/signals'
import { ApiError, type App, type Draft, defineStrings, failedWith, randomId, readImages } from '../../app/index.ts'

type QueuedAnswer = Written & {
  /** Sent as the Idempotency-Key, so an answer whose reply was lost counts once however often it is tried. */
  key: string
  kind: AnswerKind
  imageCount: number
  /** The images that are already on the relay. */
  uploaded: string[]
  state: 'sending' | 'queued'
}

export type SendOutcome = 'sent' | 'queued' | 'refused'

/** Answers on their way to the relay. They are stored first, so closing the app or losing the network only delays them. */
export type Queue = {
  answers: ReadonlySignal<ReadonlyMap<string, QueuedAnswer>>
  send(id: string, kind: AnswerKind, draft: Draft): Promise<SendOutcome>
  /** Takes a queued answer back, to be edited. */
  cancel(id: string): void
  retry(): void
}

type QueueOptions = {
  /** Which stored answers this page may send. */
  covers(id: string): boolean
  onSent(question: Question): void
  onRefused(id: string, error: unknown): Promise<void>
}

const strings = defineStrings({
  en: { imagesLost: 'This browser lost the images of the answer, so it was not sent. Add them again.' },
  'zh-CN': { imagesLost: '浏览器丢失了回答中的图片，因此没有发送。请重新添加。' },
})

const prefix = 'queue.'

export function createQueue({ api, storage, language }: App, { covers, onSent, onRefused }: QueueOptions): Queue {
  const answers = signal(new Map<string, QueuedAnswer>())
  const underWay = new Set<string>()
  /** Images of answers that were written on this page, which need not have reached IndexedDB. */
  const images = new Map<string, Blob[]>()
  const stored = new Set<string>()

  function set(id: string, answer: QueuedAnswer | null): void {
    const next = new Map(answers.peek())
    if (answer) next.set(id, answer)
    else for (const held of [next, images]) held.delete(id)
    if (storage.small.set(prefix + id, answer) && answer) stored.add(id)
    else stored.delete(id)
    answers.value = next
  }

  async function deliver(id: string, answer: QueuedAnswer): Promise<Question> {
    const { key, kind, imageCount, uploaded } = answer
    const blobs = images.get(id) ?? (await readImages(storage, id))
    if (uploaded.length < imageCount && blobs.length < imageCount) throw new Error(strings[language.value].imagesLost)
    for (const blob of blobs.slice(uploaded.length, imageCount)) uploaded.push((await api.upload(blob)).id)
    const body = { kind, ...writtenOf(answer), attachments: uploaded }
    return api.call('POST /questions/:id/answer', { params: { id }, body, idempotencyKey: key })
  }

  async function attempt(id: string, answer: QueuedAnswer): Promise<SendOutcome> {
    underWay.add(id)
    try {
      onSent(await deliver(id, answer))
      set(id, null)
      return 'sent'
    } catch (error) {
      const current = answers.peek().get(id)?.key === answer.key
      if (isPassing(error)) {
        if (current && !takenElsewhere(id)) set(id, { ...answer, state: 'queued' })
        return 'queued'
      }
      await onRefused(id, error)
      if (current) set(id, null)
      return 'refused'
    } finally {
      underWay.delete(id)
    }
  }

  /** Another tab sent it or took it back, or a sign-out cleared it. */
  const takenElsewhere = (id: string): boolean => stored.has(id) && !storage.small.get(prefix + id)

  for (const key of storage.small.keys(prefix)) {
    const id = key.slice(prefix.length)
    const answer = storage.small.get<QueuedAnswer>(key)
    if (answer && covers(id)) set(id, { ...answer, state: 'queued' })
  }

  return {
    answers,
    send(id, kind, draft) {
      const choices = kind === 'decline' ? [] : draft.choices
      const content = { kind, ...writtenOf({ ...draft, choices }), imageCount: draft.images.length }
      const answer: QueuedAnswer = { ...content, key: randomId(), uploaded: [], state: 'sending' }
      images.set(id, draft.images)
      set(id, answer)
      return attempt(id, answer)
    },
    cancel: (id) => set(id, null),
    retry() {
      for (const [id, answer] of answers.peek()) {
        if (underWay.has(id)) continue
        if (takenElsewhere(id)) set(id, null)
        else void attempt(id, answer)
      }
    },
  }
}

function isPassing(error: unknown): boolean {
  const passing = failedWith(error, 'unreachable', 'unavailable', 'rate_limited', 'unauthenticated')
  return passing || (error instanceof ApiError && error.status === 500)
}
