import './question.css'
import type { Question } from '@beckon/contract'
import { CloudOff, Info, MessagesSquare, SearchX } from 'lucide'
import type { ComponentChildren, VNode } from 'preact'
import { useEffect, useRef, useState } from 'preact/hooks'
import { failedWith, isWorthKeeping, useApp, useErrorText, useStrings } from '../../app/index.ts'
import { BackLink, Dialog, EmptyState, IconButton, LinkButton, Logo, lazy, Spinner } from '../../ui/index.ts'
import type { QuestionStore } from '../question-store/index.ts'
import { Thread } from '../runs/index.ts'
import { clientName, RunLine, useBackHref } from '../summaries/index.ts'
import { ClosedQuestion, UnsentDraft } from './closed-question.tsx'
import { OpenQuestion } from './open-question.tsx'
import { strings } from './strings.ts'

const Details = lazy(async () => (await import('./details.tsx')).Details)
const Form = lazy(async () => (await import('./form/form.tsx')).Form)

type QuestionPageProps = {
  store: QuestionStore
  id: string
  /** The answer has left the person's hands: it was sent, or it is queued. */
  onAnswered?(outcome: 'sent' | 'queued'): void
  openedByItself?: boolean
  /** Stands below the question. */
  children?: ComponentChildren
}

export function QuestionPage({ store, id, onAnswered, openedByItself = false, children }: QuestionPageProps): VNode {
  const question = store.cache.questions.value.get(id)
  useSeen(question?.state === 'open' ? id : undefined, openedByItself)
  const wasOpen = useRef(false)
  wasOpen.current ||= question?.state === 'open'
  if (!question) return <Unavailable store={store} id={id} />
  return (
    <article class="question" data-kind={question.kind}>
      <QuestionHeader question={question} />
      {question.state !== 'open' ? (
        <ClosedQuestion store={store} question={question} justClosed={wasOpen.current} />
      ) : question.fields.length > 0 ? (
        <Form key={id} question={question}>
          {(form) => <OpenQuestion {...{ store, question, form, onAnswered }} />}
        </Form>
      ) : (
        <OpenQuestion {...{ store, question, onAnswered }} />
      )}
      {children}
    </article>
  )
}

/** A question has not been seen in a background tab, nor if it opened by itself and nobody has touched the page since. */
function useSeen(id: string | undefined, openedByItself: boolean): void {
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
    const signs = openedByItself ? ['pointerdown', 'keydown', 'wheel'] : ['visibilitychange']
    for (const type of signs) document.addEventListener(type, report, stop)
    if (!openedByItself) report()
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
        {!passing && isWorthKeeping(drafts.get(id)) && <UnsentDraft id={id} question={undefined} />}
      </div>
    </div>
  )
}

function QuestionHeader({ question }: { question: Question }): VNode {
  const t = useStrings(strings)
  const { api, session } = useApp()
  const [dialog, setDialog] = useState<'thread' | 'details' | null>(null)
  const close = (): void => setDialog(null)
  const back = useBackHref()
  const { run, label } = question
  // A run's thread is its owner's: a teammate sees only the questions that were sent to them.
  const hasThread = run && question.ownerId === session.me.value?.id

  return (
    <div class="question-header">
      {api.byLink ? <Logo size={28} /> : back && <BackLink href={back} />}
      <div class="question-source">
        <RunLine run={run && { ...run, client: undefined }} fallback={t.question} />
        <span class="question-label truncate" title={label}>
          {run?.client && `${clientName(run.client)} · `}
          {label}
        </span>
      </div>
      {hasThread && (
        <IconButton icon={MessagesSquare} label={t.thread} data-key="t" onClick={() => setDialog('thread')} />
      )}
      <IconButton icon={Info} label={t.details} data-key="i" onClick={() => setDialog('details')} />
      {dialog === 'thread' && run && (
        <Dialog title={t.thread} onClose={close} wide>
          <Thread runId={run.id} exceptQuestionId={question.id} />
        </Dialog>
      )}
      {dialog === 'details' && (
        <Dialog title={t.details} onClose={close}>
          <Details question={question} />
        </Dialog>
      )}
    </div>
  )
}
