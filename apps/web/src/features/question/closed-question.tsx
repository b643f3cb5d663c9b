import type { Question } from '@beckon/contract'
import { approvingOption } from '@beckon/contract/votes'
import {
  Check,
  CheckCheck,
  CircleAlert,
  CircleCheck,
  CircleX,
  Forward,
  Hourglass,
  type IconNode,
  Info,
  Undo2,
} from 'lucide'
import type { VNode } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'
import { isWorthKeeping, useApp, useStrings } from '../../app/index.ts'
import { LinkButton, lazy, Notice, RelativeTime, type Tone } from '../../ui/index.ts'
import { isUndelivered, OutgoingNotice, type QuestionStore } from '../question-store/index.ts'
import { AnswerSummary, FormSummary } from '../summaries/index.ts'
import { Message } from './message.tsx'
import { Options } from './options.tsx'
import { strings } from './strings.ts'

export const UnsentDraft = lazy(async () => (await import('./undelivered.tsx')).UnsentDraft)
const UndeliveredAnswer = lazy(async () => (await import('./undelivered.tsx')).UndeliveredAnswer)

type ClosedQuestionProps = {
  store: QuestionStore
  question: Question
  /** It closed while it was on screen. */
  justClosed: boolean
}

export function ClosedQuestion({ store, question, justClosed }: ClosedQuestionProps): VNode {
  const t = useStrings(strings)
  const { api, drafts, wide, router } = useApp()
  const { id, answer, gate } = question
  const draft = drafts.get(id)
  const answering = draft.outgoing !== null && draft.outgoing.to.kind !== 'note'
  const unsent = !answering && isWorthKeeping(draft)
  // The stream can report our own answer before its request returns, or when its reply was cut.
  const own = store.answeredHere(id)

  // "Sent" beside someone else's answer would read as if it were this person's.
  const elsewhere = answer && own === false && !gate && (unsent || answering || justClosed)
  const { tone, icon, title, help }: Status = elsewhere
    ? {
        tone: 'neutral',
        icon: Info,
        title: t.answeredElsewhere,
        help: answer.receivedAt ? t.theirsReceived : undefined,
      }
    : (gate ? statusOfGate : statusOf)(question, t)
  const outcome = useRef<HTMLDivElement>(null)
  useLayoutEffect(() => {
    if (justClosed) outcome.current?.scrollIntoView({ block: 'nearest' })
  }, [])

  return (
    <div class="question-body" tabIndex={-1}>
      <div class="question-column">
        <Message store={store} question={question} />
        {!answer && question.fields.length > 0 && <FormSummary question={question} />}
        {question.options.length > 0 && (
          <details class="closed-options">
            <summary>{t.options}</summary>
            <Options question={question} choices={answer?.choices ?? []} />
          </details>
        )}
        <div class="outcome stack" ref={outcome}>
          {answer && !(gate === 'approved' && question.approvals) && (
            <section class="card stack">
              <h2 class="muted small">
                {(gate === 'not_approved' ? t.refusedBy : t.answeredBy)(answer.by)} · <RelativeTime at={answer.at} />
              </h2>
              <AnswerSummary question={question} />
            </section>
          )}
          {(!answer || own !== undefined) && (
            <Notice tone={tone} icon={icon} title={title}>
              {help}
            </Notice>
          )}
          {answering && <OutgoingNotice draftKey={id} />}
          {unsent && <UnsentDraft id={id} question={question} takesFocus={justClosed} />}
          {!unsent && !answering && !api.byLink && question.kind === 'question' && isUndelivered(question) && (
            <UndeliveredAnswer store={store} question={question} />
          )}
          {!wide.value && !api.byLink && !router.address.value.query.has('from') && (
            <LinkButton href="/">{t.toInbox}</LinkButton>
          )}
        </div>
      </div>
    </div>
  )
}

type Status = { tone: Tone; icon: IconNode; title: string; help?: string }

/** What became of the deciding answer is only a detail, so that a refusal never looks like a success. */
function statusOfGate(question: Question, t: typeof strings.en): Status {
  const { title, help } = statusOf(question, t)
  const detail = question.answer ? title : question.state === 'expired' ? t.gateExpiredHelp : help
  if (question.gate === 'approved') return { tone: 'success', icon: CircleCheck, title: t.approved, help: detail }
  // Under a comment such as "LGTM", the refusal would otherwise look like a mistake.
  const approving = question.options[approvingOption(question) ?? 0]?.label ?? ''
  const explained = question.answer?.choices.length === 0 ? `${t.notChosen(approving)} · ${detail}` : detail
  return { tone: 'warning', icon: CircleX, title: t.notApproved, help: explained }
}

function statusOf({ state, withdrawalCause, answer, fromClient, agent }: Question, t: typeof strings.en): Status {
  if (state === 'withdrawn') {
    const help = withdrawalCause ? t.withdrawnHelp[withdrawalCause] : undefined
    return { tone: 'neutral', icon: Undo2, title: t.withdrawn, help }
  }
  if (!answer) return { tone: 'warning', icon: Hourglass, title: t.expired, help: t.expiredHelp }
  if (answer.values?.some(({ lost }) => lost))
    return { tone: 'warning', icon: CircleAlert, title: t.secretLost, help: t.secretLostHelp }
  if (answer.passedOnAt && !answer.receivedAt && answer.values?.some(({ sealed }) => sealed))
    return { tone: 'warning', icon: Forward, title: t.passedOnWithoutSecret, help: t.passedOnHelp }
  if (answer.receivedAt) return { tone: 'success', icon: CheckCheck, title: t.received }
  if (answer.passedOnAt) return { tone: 'accent', icon: Forward, title: t.passedOn, help: t.passedOnHelp }
  if (fromClient && answer.kind === 'decline') return { tone: 'neutral', icon: Info, title: t.leftToClient }
  if (fromClient && agent.state === 'gone' && !agent.runEnded)
    return { tone: 'warning', icon: CircleAlert, title: t.notApplied, help: t.notAppliedHelp }
  if (agent.runEnded) return { tone: 'warning', icon: CircleAlert, title: t.notDelivered, help: t.notDeliveredHelp }
  if (agent.offline) return { tone: 'accent', icon: Check, title: t.sent, help: t.untilBack }
  if (fromClient) return { tone: 'accent', icon: Check, title: t.sent, help: t.unconfirmedHelp }
  // A caller that reports no calls may never report a receipt either.
  const help = { gone: t.withNextCall, waiting: t.sentHelp, between_calls: t.sentHelp, unknown: undefined }[agent.state]
  return { tone: 'accent', icon: Check, title: t.sent, help }
}
