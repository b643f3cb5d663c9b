import type { AnswerKind, Question, Value } from '@beckon/contract'
import { isEmptyAnswer } from '@beckon/contract/content'
import { computed, effect, type ReadonlySignal, signal, untracked } from '@preact/signals'
import {
  type App,
  defineStrings,
  errorText,
  failedWith,
  isWorthKeeping,
  notePrefix,
  passPrefix,
  questionIdIn,
  randomId,
} from '../../app/index.ts'
import { prepareImage } from '../images/index.ts'
import { createQuestionCache, type QuestionCache } from './cache.ts'
import { type OutboxOptions, startOutbox } from './outbox.ts'

/** Something a person wrote that no agent has got: a draft whose question closed, or an answer whose run ended. */
export type Undelivered = { id: string; question: Question | undefined; text: string }

/** One person's questions, and the answers that they are giving. */
export type QuestionStore = {
  cache: QuestionCache
  undelivered: ReadonlySignal<Undelivered[]>
  /** The question on screen. */
  shown: ReadonlySignal<string | undefined>
  /** Sends the question's draft, and tells what became of the first try. */
  send(id: string, kind: AnswerKind, form?: Value[], confirmation?: string): Promise<'sent' | 'queued' | 'refused'>
  /** Tries again all that is held up. */
  retry(): void
  /** The questions to keep current even once they are closed. */
  watched(): Set<string>
  /** Whether this device gave the question's answer. Undefined while the relay may have one and has not said. */
  answeredHere(id: string): boolean | undefined
  /** Shows a toast about a question that is no longer on screen. It names the project, so that it is not taken for the next. */
  tell(id: string, text: string): void
  /** Stops listing an undelivered answer. */
  leave(id: string): void
  stop(): void
}

const strings = defineStrings({
  en: {
    sent: 'Sent',
    noteSent: 'Note sent',
    received: 'Received by the agent',
    secretLost: 'The agent’s machine could not save your secret.',
    tooLate: 'The question closed before your answer got there.',
    kept: ' Your draft is kept.',
    view: 'View',
  },
  'zh-CN': {
    sent: '已发送',
    noteSent: '留言已发送',
    received: '智能体已收到',
    secretLost: '智能体所在的机器无法保存你的机密。',
    tooLate: '回答送达前问题已关闭。',
    kept: '草稿已保留。',
    view: '查看',
  },
})

const retryMs = 5000
const mostListed = 20

export function createQuestionStore(
  app: App,
  prepare: OutboxOptions['prepare'] = (bytes, image) => prepareImage(bytes, image, app.language.peek()),
): QuestionStore {
  const { storage, api, router, drafts } = app
  const cache = createQuestionCache(api)
  const shown = computed(() => questionIdIn(router.address.value.path))
  const covers = (key: string): boolean => !api.byLink || key === shown.peek()
  const isAnswer = (key: string): boolean => !key.startsWith(notePrefix) && !key.startsWith(passPrefix)
  const draftIds = (): string[] => [...drafts.phases.value.keys()].filter((key) => isAnswer(key) && covers(key))
  const words = () => strings[app.language.peek()]

  /** The latest answers given on this device, and those of them that their agent has yet to receive. */
  const lists = { answered: signal<string[]>([]), awaited: signal<string[]>([]) }
  const { answered, awaited } = lists
  let storable = true
  function relist(name: keyof typeof lists, change = (ids: string[]) => ids): void {
    const held = lists[name].peek()
    const stored = storable ? (storage.small.get<string[]>(name) ?? []) : held
    const ids = change(stored).slice(-mostListed)
    if (ids.join() !== stored.join()) storable &&= storage.small.set(name, ids.length > 0 ? ids : null)
    if (ids.join() !== held.join()) lists[name].value = ids
  }
  const leave = (id: string): void => relist('awaited', (ids) => ids.filter((other) => other !== id))
  // Another tab adds to these lists before it clears a draft, so they are read again whenever the drafts change.
  const stopRelisting = effect(() => {
    void [drafts.phases.value, drafts.refreshes.value]
    relist('answered')
    if (!api.byLink) relist('awaited')
  })

  function tell(id: string, text: string, tone?: 'danger'): void {
    const question = cache.questions.peek().get(id)
    const source = question?.run?.project || question?.label
    const link = { label: words().view, href: `/q/${id}` }
    if (shown.peek() !== id) app.toast(source ? `${source}: ${text}` : text, { tone, link })
  }
  function tellOfNote(runId: string, text: string, tone?: 'danger'): void {
    const href = `/agents/${runId}`
    const there = router.address.peek().path === href
    if (tone || !there) app.toast(text, { tone, link: there || api.byLink ? undefined : { label: words().view, href } })
  }

  const outbox = startOutbox(app, {
    covers,
    prepare,
    onDelivered(key, to, question) {
      if (to.kind === 'note') return tellOfNote(to.runId, words().noteSent)
      relist('answered', (ids) => [...ids, key])
      if (question?.run !== null && question?.state !== 'open' && !api.byLink) relist('awaited', (ids) => [...ids, key])
      if (question) cache.putReply(question)
      else void cache.load(key)
      tell(key, words().sent)
    },
    beforeRefusal: async (key) => (isAnswer(key) ? cache.load(key) : undefined),
    onFailed(key, error) {
      const text = errorText(error, app.language.peek())
      if (key.startsWith(notePrefix)) tellOfNote(key.slice(notePrefix.length), text, 'danger')
      else if (failedWith(error, 'question_closed'))
        tell(key, words().tooLate + (drafts.get(key).kept ? words().kept : ''), 'danger')
      else if (shown.peek() === key || !isAnswer(key)) app.toast(text, { tone: 'danger' })
      else tell(key, text, 'danger')
    },
  })

  const isGone = (id: string): boolean => failedWith(cache.failures.value.get(id), 'not_found')
  const isClosed = (id: string): boolean => isGone(id) || (cache.questions.value.get(id)?.state ?? 'open') !== 'open'
  function answeredHere(id: string): boolean | undefined {
    const { outgoing } = drafts.get(id)
    if (answered.value.includes(id)) return true
    return outgoing?.posts && outgoing.to.kind !== 'note' ? undefined : false
  }

  const undelivered = computed(() => {
    const questions = cache.questions.value
    const found = new Map<string, Undelivered>()
    for (const id of awaited.value) {
      const question = questions.get(id)
      if (question && isUndelivered(question)) found.set(id, { id, question, text: question.answer?.text ?? '' })
    }
    for (const id of draftIds().filter(isClosed)) {
      const draft = drafts.get(id)
      const answering = draft.outgoing && draft.outgoing.to.kind !== 'note'
      if (isWorthKeeping(draft) && !answering) found.set(id, { id, question: questions.get(id), text: draft.text })
    }
    return [...found.values()]
  })

  const stopTidying = effect(() => {
    const answers = awaited.value.map((id) => ({ id, answer: cache.questions.value.get(id)?.answer, gone: isGone(id) }))
    const closed = draftIds().filter(isClosed)
    untracked(() => {
      for (const { id, answer, gone } of answers) {
        if (answer?.values?.some(({ lost }) => lost)) tell(id, words().secretLost, 'danger')
        else if (answer?.receivedAt) tell(id, words().received)
        if (answer?.receivedAt || answer?.passedOnAt || gone) leave(id)
      }
      for (const id of closed) drafts.dispatch(id, { type: 'closed' })
    })
  })
  const retrying = setInterval(outbox.retry, retryMs)
  const stopListening = app.live.subscribe((event) => event.type === 'resync' && outbox.retry())
  outbox.retry()

  return {
    cache,
    undelivered,
    shown,
    async send(id, kind, form, confirmation) {
      if (!drafts.dispatch(id, { type: 'send', key: randomId(), to: { kind, form, confirmation } })) return 'refused'
      await new Promise<void>((resolve) => {
        const stop = effect(() => {
          if (drafts.phases.value.get(id) === 'sending') return
          resolve()
          queueMicrotask(() => stop())
        })
      })
      return answeredHere(id) ? 'sent' : drafts.get(id).outgoing ? 'queued' : 'refused'
    },
    retry: outbox.retry,
    watched: () => new Set([shown.peek() ?? [], awaited.peek(), draftIds()].flat()),
    answeredHere,
    tell,
    leave,
    stop() {
      clearInterval(retrying)
      for (const stop of [stopListening, stopTidying, stopRelisting, outbox.stop]) stop()
    },
  }
}

/** An answer that says something, that its run can no longer receive, and that no other run was given. */
export function isUndelivered({ answer, agent }: Question): boolean {
  if (!answer || answer.receivedAt || answer.passedOnAt || !agent.runEnded) return false
  return !isEmptyAnswer(answer, answer.attachments.length)
}
