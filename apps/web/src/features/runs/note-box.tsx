import type { Note, Run } from '@beckon/contract'
import { ArrowUp, Forward } from 'lucide'
import type { VNode } from 'preact'
import { useEffect, useRef, useState } from 'preact/hooks'
import { isBlank, isSendKey, notePrefix, phaseOf, randomId, useApp, useStrings } from '../../app/index.ts'
import { Button, Dialog, List, Loaded, Notice, RelativeTime, Row } from '../../ui/index.ts'
import { CommentList } from '../files/index.ts'
import { ImageButtons, ImageTray } from '../images/index.ts'
import { type Continue, ContinueButton, Continuing } from '../launches/index.ts'
import { OutgoingNotice } from '../question-store/index.ts'
import { excerpt, RunLine } from '../summaries/index.ts'
import { cannotWake, RunState } from './state.tsx'
import { strings } from './strings.ts'
import { useRuns } from './use-runs.ts'

type NoteBoxProps = {
  runId: string
  ended: boolean
  /** When the agent will get a note that is sent now. */
  hint: string
  continued: Continue
  /** The latest note, if the agent has not received it. */
  unread?: Note
  /** When the latest report on screen was made. A later one is unread, however late the note arrives. */
  readUntil: number
  /** The note has reached the relay, or has come back. */
  onSettled(): void
}

export function NoteBox({ runId, ended, hint, continued, unread, readUntil, onSettled }: NoteBoxProps): VNode {
  const t = useStrings(strings)
  const { drafts } = useApp()
  const key = notePrefix + runId
  const draft = drafts.get(key)
  const phase = phaseOf(draft)
  const sending = phase === 'sending'
  const onItsWay = phase !== 'writing'
  const send = (): boolean =>
    drafts.dispatch(key, { type: 'send', key: randomId(), to: { kind: 'note', runId, readUntil } })
  useEffect(() => (onItsWay ? () => void onSettled() : undefined), [onItsWay])
  // Once its run has ended the box stays only for a draft, and must not vanish while that is being rewritten.
  const rewriting = useRef(false)
  rewriting.current = !onItsWay && (rewriting.current || !isBlank(draft))

  if (onItsWay && !sending) {
    return (
      <div class="note-box">
        <OutgoingNotice draftKey={key} />
      </div>
    )
  }
  const isAsleep = continued.run && cannotWake(continued.run)
  const continues = (ended || isAsleep) && continued.isPossible && !sending
  const needsTerminal = isAsleep && !continues && !sending
  if (needsTerminal && !rewriting.current) return <p class="note-box muted small">{t.cannotWake}</p>
  const continuing = <Continuing {...continued} unread={unread} />
  const takesNothing = continued.launcher.data?.launch || !continues
  if (ended && takesNothing && !sending && !rewriting.current) {
    return (
      <div class="note-box">
        {!continues && <p class="muted small">{t.runEnded}</p>}
        {continuing}
      </div>
    )
  }
  return (
    <div class="note-box">
      {ended && !continues && <Notice tone="warning">{t.runEnded}</Notice>}
      {needsTerminal && <Notice tone="warning">{t.cannotWake}</Notice>}
      {continuing}
      {sending && <OutgoingNotice draftKey={key} />}
      {draft.comments.length > 0 && (
        <CommentList comments={draft.comments} draftKey={sending ? undefined : key} folded />
      )}
      {draft.images.length > 0 && (
        <fieldset disabled={sending}>
          <ImageTray draftKey={key} />
        </fieldset>
      )}
      <textarea
        class="input"
        rows={2}
        dir="auto"
        aria-label={t.note}
        placeholder={t.notePlaceholder}
        value={draft.text}
        readOnly={sending || continued.send.busy}
        onInput={(event) => drafts.dispatch(key, { type: 'write', change: { text: event.currentTarget.value } })}
        onKeyDown={(event) =>
          isSendKey(event) &&
          (continues ? continued.isReady && continued.send.run() : !ended && !needsTerminal && send())
        }
      />
      <fieldset class="note-actions" disabled={sending}>
        {!continues && <ImageButtons draftKey={key} />}
        <p class="muted">{continues ? continued.hint : !ended && !needsTerminal && hint}</p>
        {continues ? (
          <ContinueButton {...continued} />
        ) : ended || needsTerminal ? (
          <SendElsewhere draftKey={key} />
        ) : (
          <Button
            variant="primary"
            icon={ArrowUp}
            busy={sending}
            disabled={isBlank(draft)}
            decides={runId}
            onClick={send}
          >
            {t.send}
          </Button>
        )}
      </fieldset>
    </div>
  )
}

type SendElsewhereProps = {
  draftKey: string
  /** An undelivered note to pass on. Without it, the draft goes. */
  note?: Note
}

/** Gives a note that its own run cannot take to another. */
export function SendElsewhere(props: SendElsewhereProps): VNode {
  const draft = useApp().drafts.get(props.draftKey)
  const [choosing, setChoosing] = useState(false)
  return (
    <>
      <Button
        icon={Forward}
        busy={draft.outgoing !== null}
        disabled={!props.note && isBlank(draft)}
        onClick={() => setChoosing(true)}
      >
        {useStrings(strings).sendElsewhere}
      </Button>
      {choosing && <RunChooser {...props} onClose={() => setChoosing(false)} />}
    </>
  )
}

/** Runs in one project differ by their task, their machine and when they began. */
function RunChoice({ run }: { run: Run }): VNode {
  const { task, lastUpdate, host, directory, startedAt } = run
  return (
    <span class="run-choice">
      <span class="truncate" dir="auto">
        {task ?? (lastUpdate ? excerpt(lastUpdate) : directory)}
      </span>
      <RunState run={run} />
      <span class="truncate">
        {useStrings(strings).started}
        <RelativeTime at={startedAt} />
        {host && ` · ${host}`}
        {(task ?? lastUpdate) && directory && `:${directory}`}
      </span>
    </span>
  )
}

function RunChooser({ draftKey, note, onClose }: SendElsewhereProps & { onClose(): void }): VNode {
  const t = useStrings(strings)
  const { drafts } = useApp()
  const runs = useRuns()
  function send({ id: runId }: Run): void {
    const passed = note && { lines: [note.text], attachments: note.attachments.map(({ id }) => id), passOn: note.id }
    drafts.dispatch(draftKey, { type: 'send', key: randomId(), to: { kind: 'note', runId, readUntil: 0, ...passed } })
    onClose()
  }
  const choices = (live: Run[]): VNode =>
    live.length === 0 ? (
      <p class="muted">{t.noOtherRun}</p>
    ) : (
      <List>
        {live.map((run) => (
          <Row
            key={run.id}
            title={<RunLine run={run} fallback={t.agent} />}
            detail={<RunChoice run={run} />}
            decides={run.id}
            onClick={() => send(run)}
          />
        ))}
      </List>
    )
  return (
    <Dialog title={t.sendElsewhere} onClose={onClose}>
      <Loaded resource={runs}>
        {(all) => choices(all.filter((run) => run.live && !cannotWake(run)).sort((a, b) => a.startedAt - b.startedAt))}
      </Loaded>
    </Dialog>
  )
}
