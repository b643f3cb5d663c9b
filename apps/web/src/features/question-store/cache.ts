import type { Question } from '@beckon/contract'
import { computed, type ReadonlySignal, signal } from '@preact/signals'
import { type Api, failedWith } from '../../app/index.ts'

/** The app's copy of the questions that it has read. */
export type QuestionCache = {
  questions: ReadonlySignal<ReadonlyMap<string, Question>>
  open: ReadonlySignal<Question[]>
  /** Why the latest read of a question failed. */
  failures: ReadonlySignal<ReadonlyMap<string, unknown>>
  /** Take one before a read and pass it to `put`, so that a slow reply cannot replace a newer one. */
  ticket(): number
  put(questions: Question[], ticket?: number): void
  /** Takes the reply to a change, which may be older than a read that came while it was on its way. */
  putReply(question: Question): void
  /** Forgets questions, unless they were read after the ticket was taken. */
  drop(ids: string[], ticket?: number): void
  /** Reads one question. It never fails. */
  load(id: string, wait?: number): Promise<void>
}

export function createQuestionCache(api: Api): QuestionCache {
  const questions = signal(new Map<string, Question>())
  const failures = signal(new Map<string, unknown>())
  const readAt = new Map<string, number>()
  let tickets = 0
  const ticket = (): number => ++tickets

  function claim(id: string, taken: number): boolean {
    if ((readAt.get(id) ?? 0) > taken) return false
    readAt.set(id, taken)
    return true
  }
  function put(fresh: Question[], taken = ticket()): void {
    const held = questions.peek()
    const changed = fresh.filter((question) => claim(question.id, taken) && supersedes(question, held.get(question.id)))
    if (changed.length > 0) questions.value = new Map([...held, ...changed.map((item) => [item.id, item] as const)])
  }
  function putReply(question: Question): void {
    const { id } = question
    if (question.state === 'open') {
      put([question])
      void load(id)
    } else if ((questions.peek().get(id)?.state ?? 'open') === 'open') {
      // Any read that finds it closed is at least as new as the reply that closed it, so this takes no ticket.
      put([question], readAt.get(id) ?? 0)
    }
  }
  function drop(ids: string[], taken = ticket()): void {
    const left = new Map(questions.peek())
    for (const id of ids) if (claim(id, taken)) left.delete(id)
    if (left.size < questions.peek().size) questions.value = left
  }
  async function load(id: string, wait?: number): Promise<void> {
    const taken = ticket()
    try {
      put([await api.call('GET /questions/:id', { params: { id }, query: { wait } })], taken)
      if (failures.peek().has(id)) failures.value = new Map([...failures.peek()].filter(([key]) => key !== id))
    } catch (error) {
      failures.value = new Map(failures.peek()).set(id, error)
      if (failedWith(error, 'not_found', 'invalid_link', 'link_turned_off', 'forbidden')) drop([id], taken)
    }
  }

  const open = computed(() => [...questions.value.values()].filter((question) => question.state === 'open'))
  return { questions, open, failures, ticket, put, putReply, drop, load }
}

/** An unchanged question keeps its object, so its row is not drawn again. A closed one never reopens. */
function supersedes(fresh: Question, held: Question | undefined): boolean {
  if (!held) return true
  if (held.state !== 'open' && fresh.state === 'open') return false
  const changeable = ({ message, options, fields, ...rest }: Question): string => JSON.stringify(rest)
  return changeable(fresh) !== changeable(held)
}
