import type { Question, Report } from '@beckon/contract'
import { excerpt } from '@beckon/markdown/plain-text'
import { Check, CheckCheck, PenLine, ShieldQuestion } from 'lucide'
import type { ComponentChildren, VNode } from 'preact'
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks'
import { notePrefix, type Phase, useAction, useApp, useMe, useSteady, useStrings } from '../../app/index.ts'
import { Badge, Button, RelativeTime } from '../../ui/index.ts'
import { useSummary } from '../permission/index.ts'
import { CountdownRing } from '../question/index.ts'
import type { Undelivered } from '../question-store/index.ts'
import type { ReportStore } from '../reports/index.ts'
import { Counted, needsHostAmong, RunLine, StallBadge, useStallHelp } from '../summaries/index.ts'
import { groupOrder, type InboxState } from './state.ts'
import { strings } from './strings.ts'

export function QuestionList({ inbox: { store, reports, groups: latest } }: { inbox: InboxState }): VNode {
  const t = useStrings(strings)
  const drafts = useApp().drafts.phases.value
  const list = useRef<HTMLDivElement>(null)
  const { groups, undelivered } = useSteady({ groups: latest.value, undelivered: store.undelivered.value }, list)
  const shown = store.shown.value ?? reports.shown.value
  const needsHost = needsHostAmong(groupOrder.flatMap((name) => groups[name].map(({ run }) => run)))

  useLayoutEffect(() => list.current?.querySelector('[aria-current]')?.scrollIntoView({ block: 'nearest' }), [shown])

  return (
    <div class="question-list" ref={list}>
      {groupOrder.map((name) =>
        name === 'stuck' || name === 'finished' ? (
          <Group key={name} title={t[name]} footer={<AllDone store={reports} listed={groups[name]} />}>
            {groups[name].map((report) => (
              <ReportRow
                key={report.id}
                report={report}
                current={report.id === shown}
                withHost={needsHost(report.run) || report.kind === 'offline'}
                note={drafts.get(notePrefix + report.run.id)}
              />
            ))}
          </Group>
        ) : (
          <Group key={name} title={name === 'waiting' ? undefined : t[name]}>
            {groups[name].map((question) => (
              <QuestionRow
                key={question.id}
                question={question}
                current={question.id === shown}
                withHost={needsHost(question.run)}
                draft={name === 'queued' ? undefined : drafts.get(question.id)}
              />
            ))}
          </Group>
        ),
      )}
      <Group title={t.undelivered}>
        {undelivered.map((entry) => (
          <UndeliveredRow key={entry.id} entry={entry} current={entry.id === shown} />
        ))}
      </Group>
    </div>
  )
}

type GroupProps = { title: string | undefined; footer?: VNode; children: ComponentChildren[] }

function Group({ title, footer, children }: GroupProps): VNode | null {
  if (children.length === 0) return null
  return (
    <>
      {title && <h2>{title}</h2>}
      <ul aria-label={title}>{children}</ul>
      {footer}
    </>
  )
}

/**
 * It names the very rows that are drawn, and stands below them, so the person has passed each. When one is added, it
 * takes no press for a moment.
 */
function AllDone({ store, listed }: { store: ReportStore; listed: Report[] }): VNode | null {
  const t = useStrings(strings)
  const ids = listed.map(({ id }) => id)
  const done = useAction(() => store.markDone(ids))
  if (ids.length < 2) return null
  return (
    <Button class="all-done" variant="ghost" icon={CheckCheck} busy={done.busy} decides={ids.join()} onClick={done.run}>
      {t.allDone(ids.length)}
    </Button>
  )
}

function useExcerpt(message: string): string {
  return useMemo(() => excerpt(message), [message])
}

function DraftBadge({ phase }: { phase: Phase }): VNode {
  const t = useStrings(strings)
  return <Badge icon={PenLine}>{phase === 'writing' ? t.draft : phase === 'sending' ? t.sending : t.queued}</Badge>
}

type QuestionRowProps = { question: Question; current: boolean; withHost: boolean; draft: Phase | undefined }

function QuestionRow({ question, current, withHost, draft }: QuestionRowProps): VNode {
  const t = useStrings(strings)
  const { clock } = useApp()
  const { claim, label } = question
  const { title, message, command } = useSummary(question)
  const start = useExcerpt(message)
  const waitsFor = question.recipients.filter(({ waiting }) => waiting).map(({ name }) => name)
  const handOver = question.recipients.findLast(({ reason }) => reason === 'handed')
  const sender = handOver?.by ?? question.owner
  const sentByOther = (handOver ? handOver.byId : question.ownerId) !== useMe().id
  return (
    <li>
      <a class="question-row" href={`/q/${question.id}`} title={label} aria-current={current ? 'page' : undefined}>
        <span class="question-row-top">
          <RunLine run={question.run} fallback={label} withHost={withHost} />
          <RelativeTime at={question.createdAt} brief />
          <CountdownRing agent={question.agent} />
        </span>
        <span class="question-row-text" dir="auto">
          {title && <strong>{title} </strong>}
          {command ? <code>{command}</code> : start}
        </span>
        {(sentByOther || handOver?.comment) && (
          <span class="question-row-sender">
            <bdi>{t.from(sender)}</bdi>
            {handOver?.comment && (
              <>
                {' '}
                · <bdi>{handOver.comment}</bdi>
              </>
            )}
          </span>
        )}
        <span class="cluster">
          {question.kind === 'permission' && (
            <Badge tone="warning" icon={ShieldQuestion}>
              {t.permission}
            </Badge>
          )}
          {question.approvals && question.recipients.length > 0 && (
            <Badge tone="accent" icon={Check}>
              {t.votes} {question.votes.length}/{question.approvals}
            </Badge>
          )}
          {waitsFor.length > 0 && <Badge>{t.to(waitsFor.join(', '))}</Badge>}
          {claim && claim.until > clock.tenSeconds.value && <Badge tone="accent">{t.claimedBy(claim.by)}</Badge>}
          {draft && !current && <DraftBadge phase={draft} />}
        </span>
      </a>
    </li>
  )
}

type ReportRowProps = { report: Report; current: boolean; withHost: boolean; note: Phase | undefined }

function ReportRow({ report, current, withHost, note }: ReportRowProps): VNode {
  const t = useStrings(strings)
  const { id, kind, run, earlier } = report
  const start = useExcerpt(report.start)
  const help = useStallHelp(kind, report.start)
  return (
    <li>
      <a class="question-row" href={`/r/${id}`} aria-current={current ? 'page' : undefined}>
        <span class="question-row-top">
          <RunLine run={run} fallback={t.agent} withHost={withHost} />
          <RelativeTime at={report.createdAt} brief />
        </span>
        <span class="question-row-text" dir="auto">
          {kind === 'lost' || kind === 'offline' ? (run.task ?? help) : start || help}
        </span>
        <span class="cluster">
          {kind !== 'turn_ended' && <StallBadge kind={kind} />}
          {report.changes && <Counted counts={report.changes} />}
          {earlier > 0 && <Badge>{t.earlier(earlier)}</Badge>}
          {note && !current && <DraftBadge phase={note} />}
        </span>
      </a>
    </li>
  )
}

function UndeliveredRow({ entry: { id, question, text }, current }: { entry: Undelivered; current: boolean }): VNode {
  const t = useStrings(strings)
  const start = useExcerpt(text.trim() || (question?.message ?? ''))
  return (
    <li>
      <a class="question-row" href={`/q/${id}`} aria-current={current ? 'page' : undefined}>
        <RunLine run={question?.run ?? null} fallback={question?.label ?? t.lostQuestion} />
        <span class="question-row-text" dir="auto">
          {start}
        </span>
      </a>
    </li>
  )
}
