import type { Question } from '@beckon/contract'
import { isEmptyAnswer } from '@beckon/contract/content'
import { computed, effect, type ReadonlySignal, signal, untracked } from '@preact/signals'
import {
  type App,
  defineStrings,
  deleteDraft,
  draftKeys,
  errorText,
  failedWith,
  hasWriting,
  noteDraftPrefix,
  readWritten,
} from '../../app/index.ts'
import { createQuestionCache, type QuestionCache } from './cache.ts'
import { createQueue, type Queue } from './queue.ts'

/** Something a person wrote that no agent has got: a draft whose question closed, or an answer whose run ended. */
export type Stranded = { id: string; question: Question | undefined; text: string }

/** The questions before one person, and the answers that they are giving. */
export type QuestionStore = {
  cache: QuestionCache
  queue: Queue
  stranded: ReadonlySignal<Stranded[]>
  /** The question on screen. */
  shown: ReadonlySignal<string | undefined>
  /** The questions to keep current even once they are closed. */
  watched(): Set<string>
  /** Whether this page gave the question's answer, or is giving it. */
  answeredHere(id: string): boolean
  /** Reports on a question that the user has moved on from. It is named, or the words would seem to be about the next. */
  tell(id: string, text: string): void
  /** Stops listing a question as stranded, and discards its draft. */
  settle(id: string): void
  stop(): void
}

const strings = defineStrings({
  en: {
    sent: 'Sent',
    received: 'Received by the agent',
    tooLate: 'The question closed before your answer got there. What you wrote is kept.',
    view: 'View',
  },
  'zh-CN': {
    sent: '已发送',
    received: '智能体已收到',
    tooLate: '回答送达前问题已关闭。你写的内容已保留。',
    view: '查看',
  },
})

const retryMs = 5000
const mostAwaited = 20

export function createQuestionStore(app: App): QuestionStore {
  const { storage, api, router } = app
  const cache = createQuestionCache(api)
  const shown = computed(() => router.place.value.path.match(/^\/q\/([\w-]+)$/)?.[1])
  const covers = (id: string): boolean => !api.byLink || id === shown.peek()
  /** Answers given here that their agent has yet to receive. */
  const awaited = signal(api.byLink ? [] : (storage.small.get<string[]>('awaited') ?? []))
  const draftIds = (): string[] => draftKeys(storage).filter((key) => !key.startsWith(noteDraftPrefix) && covers(key))

  function setAwaited(ids: string[]): void {
    awaited.value = ids.slice(-mostAwaited)
    if (!api.byLink) storage.small.set('awaited', ids.length > 0 ? awaited.peek() : null)
  }
  function tell(id: string, text: string, tone?: 'danger'): void {
    const link = { label: strings[app.language.value].view, href: `/q/${id}` }
    const question = cache.questions.peek().get(id)
    const source = question?.run?.project || question?.label
    if (shown.peek() !== id) app.toast(source ? `${source}: ${text}` : text, { tone, link })
  }

  const sentIds = new Set<string>()
  const queue = createQueue(app, {
    covers,
    onSent(question) {
      sentIds.add(question.id)
      deleteDraft(storage, question.id)
      if (question.run) setAwaited([...awaited.peek(), question.id])
      cache.put([question])
      tell(question.id, strings[app.language.value].sent)
    },
    async onRefused(id, error) {
      await cache.load(id)
      if (failedWith(error, 'question_closed')) tell(id, strings[app.language.value].tooLate, 'danger')
      else if (shown.peek() === id) app.toast(errorText(error, app.language.value), { tone: 'danger' })
      else tell(id, errorText(error, app.language.value), 'danger')
    },
  })

  const isGone = (id: string): boolean => failedWith(cache.failures.value.get(id), 'not_found')
  const stranded = computed(() => {
    const questions = cache.questions.value
    const found = new Map<string, Stranded>()
    for (const id of awaited.value) {
      const question = questions.get(id)
      if (question && isUndelivered(question)) found.set(id, { id, question, text: question.answer?.text ?? '' })
    }
    const queued = queue.answers.value
    for (const id of draftIds()) {
      const question = questions.get(id)
      const closed = question ? question.state !== 'open' : isGone(id)
      if (!closed || queued.has(id) || !hasWriting(storage, id)) continue
      found.set(id, { id, question, text: readWritten(storage, id).text })
    }
    return [...found.values()]
  })

  const stopTidying = effect(() => {
    const questions = cache.questions.value
    const received = awaited.value.filter((id) => questions.get(id)?.answer?.receivedAt)
    const left = awaited.value.filter((id) => !received.includes(id) && !isGone(id))
    const keep = [shown.value, ...stranded.value.map(({ id }) => id), ...queue.answers.value.keys()]
    untracked(() => {
      for (const id of received) tell(id, strings[app.language.value].received)
      if (left.length < awaited.value.length) setAwaited(left)
      // A bare choice means nothing once its question has closed.
      const closed = (id: string): boolean => isGone(id) || (questions.get(id)?.state ?? 'open') !== 'open'
      for (const id of draftIds()) if (closed(id) && !keep.includes(id)) deleteDraft(storage, id)
    })
  })
  const retrying = setInterval(queue.retry, retryMs)
  const stopListening = app.live.subscribe((event) => event.type === 'resync' && queue.retry())
  queue.retry()

  return {
    cache,
    queue,
    stranded,
    shown,
    watched: () => new Set([shown.peek() ?? [], awaited.peek(), draftIds(), [...queue.answers.peek().keys()]].flat()),
    answeredHere: (id) => queue.answers.value.has(id) || sentIds.has(id),
    tell,
    settle(id) {
      deleteDraft(storage, id)
      setAwaited(awaited.peek().filter((other) => other !== id))
    },
    stop() {
      clearInterval(retrying)
      stopListening()
      stopTidying()
    },
  }
}

/** An answer that says something, and that its run can no longer receive. */
export function isUndelivered({ answer, agent }: Question): boolean {
  if (!answer || answer.receivedAt || !agent.runEnded) return false
  return !isEmptyAnswer(answer, answer.attachments.length)
}
