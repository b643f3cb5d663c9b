import type { Answer, Note, Question, Run, ThreadEntry, Update } from '@beckon/contract'
import { Check, CheckCheck, CircleHelp, Forward, type IconNode, Megaphone, TriangleAlert } from 'lucide'
import type { ComponentChildren, VNode } from 'preact'
import { useState } from 'preact/hooks'
import { passPrefix, useApp, useStrings } from '../../app/index.ts'
import { Button, Icon, LinkButton, Notice, RelativeTime } from '../../ui/index.ts'
import { Attachments } from '../files/index.ts'
import { Markdown } from '../markdown/index.ts'
import { OutgoingNotice } from '../outbox/index.ts'
import { useGist } from '../permission/index.ts'
import { AnswerSummary, excerpt, StateBadge } from '../summaries/index.ts'
import { SendElsewhere } from './send-elsewhere.tsx'
import { stallIcons } from './state.tsx'
import { strings } from './strings.ts'

/** A longer message starts folded, so that one report does not bury the rest of the thread. */
const foldedLength = 2_000

export function Entry({ entry, run }: { entry: ThreadEntry; run: Run }): VNode {
  const t = useStrings(strings)
  if (entry.type === 'note') return <NoteEntry note={entry.note} run={run} />
  if (entry.type === 'question') return <QuestionEntry question={entry.question} run={run} />
  const { stall, createdAt } = entry.update
  return (
    <Card icon={stall ? stallIcons[stall] : Megaphone} caption={stall ? t.standing[stall] : t.update} at={createdAt}>
      {stall === 'lost' ? <p>{t.lostHelp}</p> : <AgentText from={entry.update} />}
      {stall === 'terminal' && <p class="muted small">{t.terminalHelp}</p>}
    </Card>
  )
}

function QuestionEntry({ question, run }: { question: Question; run: Run }): VNode {
  const t = useStrings(strings)
  const { answer } = question
  const { title } = useGist(question)
  const href = `/q/${question.id}`
  const caption = (
    <>
      <a href={href} class="truncate">
        {t.question} {question.label}
      </a>
      <StateBadge question={question} />
    </>
  )
  return (
    <>
      <Card icon={CircleHelp} caption={caption} at={question.createdAt}>
        <AgentText from={{ ...question, title }} hideNothing={question.kind === 'permission'} />
        {question.state === 'open' && (
          <LinkButton variant="primary" href={href}>
            {t.answerIt}
          </LinkButton>
        )}
      </Card>
      {answer && (
        <Card caption={t.answerBy(answer.by)} at={answer.at}>
          <AnswerSummary question={question} />
          <Receipt sent={answer} run={run} />
        </Card>
      )}
    </>
  )
}

function NoteEntry({ note, run }: { note: Note; run: Run }): VNode {
  const t = useStrings(strings)
  const key = passPrefix + note.id
  const heldUp = useApp().drafts.get(key).outgoing?.stalled
  const undelivered = !note.receivedAt && !note.passedOnAt && !run.live
  return (
    <Card caption={t.noteBy(note.by)} at={note.createdAt}>
      {note.about && <p class="muted small truncate">{t.about(excerpt(note.about))}</p>}
      {note.text && (
        <p class="note-text" dir="auto">
          {note.text}
        </p>
      )}
      <Attachments attachments={note.attachments} />
      <Receipt sent={note} run={run} />
      {undelivered && (heldUp ? <OutgoingNotice draftKey={key} /> : <SendElsewhere draftKey={key} note={note} />)}
    </Card>
  )
}

function AgentText({ from, hideNothing }: { from: Question | Update; hideNothing?: boolean }): VNode {
  const t = useStrings(strings)
  const [unfolded, setUnfolded] = useState(from.message.length <= foldedLength)
  return (
    <>
      {from.title && <strong>{from.title}</strong>}
      {unfolded ? <Markdown text={from.message} hideNothing={hideNothing} /> : <p>{excerpt(from.message, 320)}</p>}
      {!unfolded && <Button onClick={() => setUnfolded(true)}>{t.showAll}</Button>}
      {/* A question's files are read on its own screen, and here would bury the rest of the thread. */}
      <Attachments attachments={from.attachments} folded={'options' in from} />
      {from.warnings.length > 0 && (
        <Notice tone="warning" title={t.notAttached}>
          {from.warnings.map((warning) => (
            <p key={warning}>{warning}</p>
          ))}
        </Notice>
      )}
    </>
  )
}

/** Only the agent's own report counts as received. */
function Receipt({ sent, run }: { sent: Note | Answer; run: Run }): VNode {
  const t = useStrings(strings)
  const [tone, icon, text] =
    sent.receivedAt !== null
      ? ['success', CheckCheck, t.received]
      : sent.passedOnAt
        ? ['neutral', Forward, t.passedOn]
        : run.live
          ? ['neutral', Check, t.notYetReceived]
          : ['warning', TriangleAlert, t.notDelivered]
  return (
    <p class="thread-receipt" data-tone={tone}>
      <Icon icon={icon} size={14} /> {text}
    </p>
  )
}

type CardProps = {
  /** What the agent said has one. What a person said has none, and stands on the other side. */
  icon?: IconNode
  caption: ComponentChildren
  at: number
  children: ComponentChildren
}

function Card({ icon, caption, at, children }: CardProps): VNode {
  return (
    <article class={icon ? 'thread-entry' : 'thread-entry from-person'}>
      <header>
        {icon && <Icon icon={icon} size={14} />}
        {caption}
        <RelativeTime at={at} />
      </header>
      {children}
    </article>
  )
}
