import './thread.css'
import type { VNode } from 'preact'
import { useAction, useStrings } from '../../app/index.ts'
import { Button, Loaded } from '../../ui/index.ts'
import { Entry } from './entry.tsx'
import { strings } from './strings.ts'
import { idOf, type RunThread, useRunThread } from './use-runs.ts'

/** A run's questions, answers, updates and notes, for showing beside one of its questions. */
export function Thread({ runId, exceptQuestionId }: { runId: string; exceptQuestionId?: string }): VNode {
  const thread = useRunThread(runId)
  return (
    <Loaded resource={thread}>
      {(data) => (
        <Entries
          thread={{ ...data, entries: data.entries.filter((entry) => idOf(entry) !== exceptQuestionId) }}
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
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard can only scroll what it can focus
    <section class="thread" aria-label={t.thread} tabIndex={0}>
      <div class="thread-column">
        {thread.hasEarlier && (
          <Button busy={earlier.busy} onClick={() => earlier.run()}>
            {t.earlier}
          </Button>
        )}
        {thread.entries.length === 0 && <p class="muted">{t.emptyThread}</p>}
        {thread.entries.toReversed().map((entry) => (
          <Entry key={idOf(entry)} entry={entry} run={thread.run} />
        ))}
      </div>
    </section>
  )
}
