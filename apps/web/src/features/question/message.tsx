import type { Question, Recipient } from '@beckon/contract'
import { formMessage } from '@beckon/contract/content'
import { isRestricted } from '@beckon/contract/votes'
import { CornerDownRight, ShieldQuestion } from 'lucide'
import type { VNode } from 'preact'
import { useMemo } from 'preact/hooks'
import { useApp, useStrings } from '../../app/index.ts'
import { Badge, Icon, lazy, Notice, RelativeTime } from '../../ui/index.ts'
import { looksLikePlan, Plan, useReview } from '../comments/index.ts'
import { Attachments } from '../files/index.ts'
import { Markdown } from '../markdown/index.ts'
import { PermissionRequest } from '../permission/index.ts'
import type { QuestionStore } from '../question-store/index.ts'
import { HostAndDirectory, StateBadge } from '../summaries/index.ts'
import { TeamActions } from '../teams/index.ts'
import { Presence } from './presence.tsx'
import { strings } from './strings.ts'

const Votes = lazy(async () => (await import('./votes.tsx')).Votes)

type MessageProps = { store: QuestionStore; question: Question; draftKey?: string }

/** All that the agent said, under a line about its wait. */
export function Message({ store, question, draftKey }: MessageProps): VNode {
  const t = useStrings(strings)
  const me = useApp().session.me.value
  const { title, attachments, recipients, claim, warnings } = question
  const restricted = isRestricted(question)
  const { putReply } = store.cache
  const open = question.state === 'open'
  const permission = question.kind === 'permission'
  const inTeam = Boolean(me?.teams.length)
  const said = question.message !== formMessage(question.fields) && <Said question={question} />

  return (
    <>
      <div class="question-status">
        {!open && <StateBadge question={question} />}
        {permission && (
          <Badge tone="warning" icon={ShieldQuestion}>
            {t.permission}
          </Badge>
        )}
        {claim && !inTeam && <Badge tone="accent">{t.claimedBy(claim.by)}</Badge>}
        {me && question.ownerId !== me.id && <span>{t.askedBy(question.owner)}</span>}
        <span>
          {t.asked}
          <RelativeTime at={question.createdAt} />
        </span>
        {open && <Presence agent={question.agent} />}
      </div>
      <div class="question-context muted small">
        {question.run?.task && (
          <p class="truncate" dir="auto" title={question.run.task}>
            {t.task(question.run.task)}
          </p>
        )}
        {question.fromClient && question.run && <HostAndDirectory run={question.run} />}
      </div>
      {recipients.length > 0 && (
        <ul class="recipients">
          {recipients.map((recipient) => (
            <Routing key={`${recipient.at} ${recipient.name}`} recipient={recipient} />
          ))}
        </ul>
      )}
      {open && inTeam && !question.fromClient && !restricted && <TeamActions question={question} onChange={putReply} />}
      {question.permission ? (
        <PermissionRequest question={question} permission={question.permission}>
          {said}
        </PermissionRequest>
      ) : (
        <>
          <h1 class={title ? 'question-title' : 'visually-hidden'} dir="auto">
            {title || t.question}
          </h1>
          {said}
        </>
      )}
      {question.inputErased && <p class="muted small">{t.inputErased}</p>}
      <Attachments attachments={attachments} question={question} draftKey={draftKey} />
      {warnings.length > 0 && (
        <Notice tone="warning" title={t.warnings}>
          {warnings.map((warning) => (
            <p key={warning}>{warning}</p>
          ))}
        </Notice>
      )}
      {restricted && recipients.length > 0 && <Votes question={question} onChange={putReply} />}
    </>
  )
}

function Said({ question }: { question: Question }): VNode {
  const { message, kind } = question
  const review = useReview(question)
  const isPlan = useMemo(() => looksLikePlan(message), [message])
  if (kind === 'permission') return <Markdown text={message} hideNothing />
  return isPlan ? <Plan text={message} review={review} /> : <Markdown text={message} />
}

function Routing({ recipient: { name, reason, by, comment, returned } }: { recipient: Recipient }): VNode {
  const t = useStrings(strings)
  const words = {
    asked: t.sentTo(name),
    escalated: returned ? t.returnedTo[returned.cause](name, returned.from) : t.escalatedTo(name),
    handed: by ? t.handedTo(name, by) : t.sentTo(name),
  }
  return (
    <li>
      <Icon icon={CornerDownRight} size={14} /> {words[reason]}
      {comment && <blockquote dir="auto">{comment}</blockquote>}
    </li>
  )
}
