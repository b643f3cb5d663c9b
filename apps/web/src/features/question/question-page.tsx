import './question.css'
import { CloudOff, SearchX } from 'lucide'
import type { VNode } from 'preact'
import { useEffect, useRef } from 'preact/hooks'
import { failedWith, isWorthKeeping, useApp, useErrorText, useStrings } from '../../app/index.ts'
import { EmptyState, LinkButton, Spinner } from '../../ui/index.ts'
import type { QuestionStore } from '../question-store/index.ts'
import { ClosedQuestion } from './closed-question.tsx'
import { QuestionHeader } from './header.tsx'
import { Form, StrandedDraft } from './on-demand.ts'
import { OpenQuestion } from './open-question.tsx'
import { strings } from './strings.ts'

type QuestionPageProps = {
  store: QuestionStore
  id: string
  /** The answer has left the person's hands: it was sent, or it is queued. */
  onAnswered?(outcome: 'sent' | 'queued'): void
}

export function QuestionPage({ store, id, onAnswered }: QuestionPageProps): VNode {
  const question = store.cache.questions.value.get(id)
  useSeen(question?.state === 'open' ? id : undefined)
  const wasOpen = useRef(false)
  wasOpen.current ||= question?.state === 'open'
  if (!question) return <Unavailable store={store} id={id} />
  return (
    <article class="question" data-kind={question.kind}>
      <QuestionHeader question={question} />
      {question.state !== 'open' ? (
        <ClosedQuestion store={store} question={question} justClosed={wasOpen.current} />
      ) : question.fields?.length ? (
        <Form key={id} question={question}>
          {(form) => <OpenQuestion {...{ store, question, form, onAnswered }} />}
        </Form>
      ) : (
        <OpenQuestion {...{ store, question, onAnswered }} />
      )}
    </article>
  )
}

/** A question in a background tab has not been seen. */
function useSeen(id: string | undefined): void {
  const { api } = useApp()
  useEffect(() => {
    if (!id) return
    const stop = new AbortController()
    const report = (): void => {
      // If this fails, reminders merely go on.
      if (!document.hidden)
        api.call('POST /questions/:id/seen', { params: { id } }).then(
          () => stop.abort(),
          () => {},
        )
    }
    document.addEventListener('visibilitychange', report, stop)
    report()
    return () => stop.abort()
  }, [api, id])
}

function Unavailable({ store, id }: { store: QuestionStore; id: string }): VNode {
  const t = useStrings(strings)
  const errorText = useErrorText()
  const { api, drafts } = useApp()
  const failure = store.cache.failures.value.get(id)
  if (!failure) return <Spinner />
  const missing = failedWith(failure, 'not_found')
  const passing = !missing && !failedWith(failure, 'invalid_link', 'link_turned_off', 'forbidden')
  const way = <LinkButton href={api.byLink ? `/q/${id}` : '/'}>{api.byLink ? t.signIn : t.toInbox}</LinkButton>
  return (
    <div class="page">
      <div class="page-column">
        <h1 class="visually-hidden">{t.question}</h1>
        <EmptyState icon={passing ? CloudOff : SearchX} title={missing ? t.missing : t.notLoaded} actions={way}>
          {missing ? t.missingHelp : errorText(failure)}
        </EmptyState>
        {!passing && isWorthKeeping(drafts.get(id)) && <StrandedDraft id={id} question={undefined} />}
      </div>
    </div>
  )
}
