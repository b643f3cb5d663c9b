import { ArrowUp } from 'lucide'
import type { VNode } from 'preact'
import { useEffect, useRef } from 'preact/hooks'
import { isBlank, isSendKey, notePrefix, phaseOf, randomId, useApp, useStrings } from '../../app/index.ts'
import { Button, Notice } from '../../ui/index.ts'
import { ImageButtons, ImageTray } from '../images/index.ts'
import { OutgoingNotice } from '../outbox/index.ts'
import { SendElsewhere } from './send-elsewhere.tsx'
import { strings } from './strings.ts'

type NoteBoxProps = {
  runId: string
  ended: boolean
  /** When the agent will get a note that is sent now. */
  hint: string
  /** The note has reached the relay, or has come back. */
  onSettled(): void
}

export function NoteBox({ runId, ended, hint, onSettled }: NoteBoxProps): VNode {
  const t = useStrings(strings)
  const { drafts } = useApp()
  const key = notePrefix + runId
  const draft = drafts.get(key)
  const phase = phaseOf(draft)
  const sending = phase === 'sending'
  const onItsWay = phase !== 'writing'
  const send = (): boolean => drafts.dispatch(key, { type: 'send', key: randomId(), to: { kind: 'note', runId } })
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
  if (ended && !sending && !rewriting.current) return <p class="note-box muted small">{t.runEnded}</p>
  return (
    <div class="note-box">
      {ended && <Notice tone="warning">{t.runEnded}</Notice>}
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
        readOnly={sending}
        onInput={(event) => drafts.dispatch(key, { type: 'write', change: { text: event.currentTarget.value } })}
        onKeyDown={(event) => isSendKey(event) && !ended && send()}
      />
      <fieldset class="note-actions" disabled={sending}>
        <ImageButtons draftKey={key} />
        <p class="muted">{!ended && hint}</p>
        {ended ? (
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
