import './thread.css'
import type { Step } from '@beckon/contract'
import { Fragment, type VNode } from 'preact'
import { useAction, useStrings } from '../../app/index.ts'
import { Button, Loaded, RelativeTime } from '../../ui/index.ts'
import { Entry } from './entry.tsx'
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

/** Oldest at the top, and opened at the newest. */
export function Entries({ thread, onEarlier }: { thread: RunThread; onEarlier(): Promise<void> }): VNode {
  const t = useStrings(strings)
  const earlier = useAction(onEarlier)
  const entries = thread.entries.toReversed()
  const times = entries.map((entry) => itemOf(entry).createdAt)
  const stepsBefore = (index: number): Step[] =>
    thread.steps.filter(({ at }) => at > (times[index - 1] ?? 0) && at <= (times[index] ?? Infinity))
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard can only scroll what it can focus
    <section class="thread" aria-label={t.thread} tabIndex={0}>
      <div class="thread-column">
        {thread.hasEarlier && (
          <Button busy={earlier.busy} onClick={() => earlier.run()}>
            {t.earlier}
          </Button>
        )}
        {entries.length + thread.steps.length === 0 && <p class="muted">{t.emptyThread}</p>}
        {entries.map((entry, index) => (
          <Fragment key={itemOf(entry).id}>
            <Steps steps={stepsBefore(index)} />
            <Entry entry={entry} run={thread.run} />
          </Fragment>
        ))}
        <Steps steps={stepsBefore(entries.length)} />
      </div>
    </section>
  )
}

function Steps({ steps }: { steps: Step[] }): VNode | null {
  const t = useStrings(strings)
  if (steps.length === 0) return null
  return (
    <ol class="thread-steps" aria-label={t.steps}>
      {steps.map(({ text, at }, index) => (
        <li key={index}>
          <span dir="auto">{text}</span>
          <RelativeTime at={at} brief />
        </li>
      ))}
    </ol>
  )
}
