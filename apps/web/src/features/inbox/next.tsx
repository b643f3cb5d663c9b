// What opens once the person has dealt with what is on screen.
import type { Question, Report } from '@beckon/contract'
import { ArrowRight } from 'lucide'
import type { VNode } from 'preact'
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks'
import { useApp, useStrings } from '../../app/index.ts'
import { Button } from '../../ui/index.ts'
import { type InboxState, pathOf } from './state.ts'
import { strings } from './strings.ts'

/** How long a decided prompt stays on screen for its run's next one, although other questions wait. */
const lingerMs = 3000

type Next = {
  afterAnswer(outcome: 'sent' | 'queued'): void
  afterReport(): void
  /** The question on screen opened some time after the person's last tap, so they may not be looking. */
  openedByItself: boolean
  /** Stands under a decided prompt. */
  bar: VNode | undefined
}

export function useNext({ store, reports, groups, rows }: InboxState): Next {
  const t = useStrings(strings)
  const { router } = useApp()
  const id = store.shown.value
  const reportId = reports.shown.value
  const [decided, setDecided] = useState<Question>()
  const following = decided?.id === id ? decided : undefined
  const late = useRef<string | undefined>(undefined)
  /** The person has seen these and left them, so they do not break into a row of prompts. */
  const opened = useRef(new Set<string>())
  const belowReport = useRef<string[]>([])

  const others = (): Question[] => groups.value.waiting.filter((question) => question.id !== id)
  const promptAfter = ({ run }: Question): Question | undefined =>
    others().find((question) => question.fromClient && run && question.run?.id === run.id)
  const reportAfter = ({ run, fromClient, createdAt }: Question): Report | undefined =>
    reports.waiting.value?.find((report) => fromClient && report.run.id === run?.id && report.createdAt > createdAt)
  /** An answer that its run can no longer get needs one more decision. */
  const mayLeave = (): boolean => store.shown.value === id && !store.undelivered.value.some((one) => one.id === id)

  function openLate(next: Question | Report | undefined): void {
    if (!next || !mayLeave() || document.querySelector('dialog[open]')) return
    late.current = next.id
    router.go(pathOf(next), { replace: true })
  }

  useLayoutEffect(() => {
    if (id) opened.current.add(id)
    if (late.current !== id) late.current = undefined
    setDecided(undefined)
  }, [id])

  /** A report would hide that the decision has not reached the relay. */
  const isQueued = groups.value.queued.some((question) => question.id === id)
  const arrived = following && (promptAfter(following) ?? (isQueued ? undefined : reportAfter(following)))
  useLayoutEffect(() => openLate(arrived), [arrived?.id])

  useEffect(() => {
    if (!following?.fromClient) return
    const timer = setTimeout(() => openLate(others().find((other) => !opened.current.has(other.id))), lingerMs)
    return () => clearTimeout(timer)
  }, [following])

  // A report's row has gone by the time that it is done, so what stood below it is noted before.
  const place = rows.value.indexOf(`/r/${reportId}`)
  if (place >= 0 || !reportId) belowReport.current = rows.value.slice(place + 1)

  const elsewhere = rows.value.find((path) => path !== `/q/${id}`)
  return {
    openedByItself: id !== undefined && late.current === id,

    afterAnswer(outcome) {
      const question = id && store.cache.questions.value.get(id)
      if (!question || !mayLeave()) return
      const lingers = question.fromClient && outcome === 'sent'
      const next = promptAfter(question) ?? (lingers ? undefined : others()[0])
      if (!next) return setDecided(question)
      router.go(`/q/${next.id}`, { replace: true })
      store.tell(question.id, t[outcome])
    },

    afterReport() {
      if (reports.shown.value !== reportId) return
      const next = belowReport.current.find((path) => path.startsWith('/r/') && rows.value.includes(path))
      router.go(next ?? '/', { replace: true })
    },

    bar: following?.fromClient ? (
      <div class="next-bar">
        <p class="muted small">{t.nextPrompt}</p>
        {elsewhere && (
          <Button icon={ArrowRight} decides onClick={() => router.go(elsewhere, { replace: true })}>
            {t.next}
          </Button>
        )}
      </div>
    ) : undefined,
  }
}
