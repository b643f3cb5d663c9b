import './thread.css'
import type { Answer, Note, Question, Run, ThreadEntry, Update } from '@beckon/contract'
import { approves } from '@beckon/contract/content'
import { Check, CheckCheck, CircleHelp, Forward, type IconNode, Megaphone, TriangleAlert } from 'lucide'
import { type ComponentChildren, Fragment, type VNode } from 'preact'
import { useState } from 'preact/hooks'
import { passPrefix, useAction, useApp, useStrings } from '../../app/index.ts'
import { Button, Icon, LinkButton, Loaded, Notice, RelativeTime } from '../../ui/index.ts'
import { Attachments } from '../files/index.ts'
import { Markdown } from '../markdown/index.ts'
import { isOfTool, PromptLine, useSummary } from '../permission/index.ts'
import { OutgoingNotice } from '../question-store/index.ts'
import { AnswerSummary, excerpt, LimitReset, StateBadge, stallLooks, stallStrings } from '../summaries/index.ts'
import { SendElsewhere } from './note-box.tsx'
import { asStep, type PlacedStep, placed, Steps, type Unfolded, WordsOffer } from './steps.tsx'
import { strings } from './strings.ts'
import { itemOf, type RunThread, useRunThread } from './use-runs.ts'

/** A run's questions, answers, updates and notes, for showing beside one of its questions. */
export function Thread({ runId, exceptQuestionId }: { runId: string; exceptQuestionId?: string }): VNode {
  const thread = useRunThread(runId)
  return (
    <Loaded resource={thread}>
      {(data) => (
        <Entries
          thread={{ ...data, entries: data.entries.filter((entry) => itemOf(entry).id !== exceptQuestionId) }}
          onEarlier={thread.showEarlier}
        />
      )}
    </Loaded>
  )
}

/** A phone cuts a longer title, so the thread then begins with it. */
const clampedTitleLength = 60

/** A prompt that closed with no answer, or with a plain Allow that the agent took, tells little more than its step. */
function isRoutine(question: Question): boolean {
  const { state, answer } = question
  if (!isOfTool(question) || state === 'open') return false
  return !answer || (approves(answer) && !answer.text && answer.receivedAt !== null)
}

/** Oldest at the top, and opened at the newest. */
export function Entries({ thread, onEarlier }: { thread: RunThread; onEarlier(): Promise<void> }): VNode {
  const t = useStrings(strings)
  const earlier = useAction(onEarlier)
  const [unfolded] = useState<Unfolded>(new Set())
  const all = thread.entries.toReversed()
  const prompts = all.flatMap((entry) => (entry.type === 'question' && isRoutine(entry.question) ? entry.question : []))
  const entries = all.filter((entry) => entry.type !== 'question' || !isRoutine(entry.question))
  const times = entries.map((entry) => itemOf(entry).createdAt)
  const { title, startedAt } = thread.run
  const first =
    title && title.length > clampedTitleLength ? [{ kind: 'prompt' as const, text: title, at: startedAt }] : []
  const steps = placed([...first, ...thread.steps])
  for (const prompt of prompts) {
    steps.splice(steps.findLastIndex(({ at }) => at <= prompt.createdAt) + 1, 0, asStep(prompt))
  }
  // Steps from before the oldest entry on show wait for the entries that stand between them.
  const start = thread.hasEarlier && all[0] ? itemOf(all[0]).createdAt - 1 : 0
  const stepsBefore = (index: number): PlacedStep[] =>
    steps.filter(({ at }) => at > (times[index - 1] ?? start) && at <= (times[index] ?? Infinity))
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard can only scroll what it can focus
    <section class="thread" aria-label={t.thread} tabIndex={0}>
      <div class="thread-column">
        {thread.hasEarlier && (
          <Button busy={earlier.busy} onClick={() => earlier.run()}>
            {t.earlier}
          </Button>
        )}
        {all.length + thread.steps.length === 0 && <p class="muted">{t.emptyThread}</p>}
        {entries.map((entry, index) => (
          <Fragment key={itemOf(entry).id}>
            <Steps steps={stepsBefore(index)} unfolded={unfolded} />
            <Entry entry={entry} run={thread.run} />
          </Fragment>
        ))}
        <Steps steps={stepsBefore(entries.length)} unfolded={unfolded} isAtWork={thread.run.state === 'working'} />
        <LimitReset run={thread.run} />
        <WordsOffer run={thread.run} />
      </div>
    </section>
  )
}

/** A longer message starts folded, so that one report does not bury the rest of the thread. */
const foldedLength = 2_000

function Entry({ entry, run }: { entry: ThreadEntry; run: Run }): VNode {
  const t = useStrings(strings)
  const { names, help } = useStrings(stallStrings)
  if (entry.type === 'note') return <NoteEntry note={entry.note} run={run} />
  if (entry.type === 'question') return <QuestionEntry question={entry.question} run={run} />
  const { stall, createdAt } = entry.update
  return (
    <Card icon={stall ? stallLooks[stall].icon : Megaphone} caption={stall ? names[stall] : t.update} at={createdAt}>
      {stall === 'lost' || stall === 'offline' ? (
        <p>{stall === 'lost' ? help.lost : t.wentOffline(run.host)}</p>
      ) : (
        <AgentText from={entry.update} />
      )}
      {stall === 'terminal' && <p class="muted small">{help.terminal}</p>}
    </Card>
  )
}

function QuestionEntry({ question, run }: { question: Question; run: Run }): VNode {
  const t = useStrings(strings)
  const { answer } = question
  const { title } = useSummary(question)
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
        {isOfTool(question) ? (
          <p class="thread-prompt clamp">
            <PromptLine question={question} />
          </p>
        ) : (
          <AgentText from={{ ...question, title }} hideNothing={question.kind === 'permission'} />
        )}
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
          ? ['neutral', Check, run.offlineAt ? t.untilBack : t.notYetReceived]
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
