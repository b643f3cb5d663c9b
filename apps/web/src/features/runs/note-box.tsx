import type { NewNote } from '@beckon/contract'
import { ArrowUp } from 'lucide'
import type { VNode } from 'preact'
import { useMemo, useRef } from 'preact/hooks'
import {
  isBlank,
  isSendKey,
  noteDraftPrefix,
  randomId,
  useAction,
  useApp,
  useDraft,
  useStrings,
} from '../../app/index.ts'
import { Button, Notice } from '../../ui/index.ts'
import { ImageButtons, ImageTray } from '../images/index.ts'
import { SendElsewhere } from './send-elsewhere.tsx'
import { strings } from './strings.ts'

type NoteBoxProps = {
  runId: string
  ended: boolean
  onSent(): void
}

/** The draft is cleared only once the relay has the note, so a failure or an ended run loses nothing. */
export function NoteBox({ runId, ended, onSent }: NoteBoxProps): VNode {
  const t = useStrings(strings)
  const { api } = useApp()
  const { draft, ready, update, clear } = useDraft(noteDraftPrefix + runId)
  const latest = useRef(draft)
  latest.current = draft
  // The same draft keeps its key, so sending again after a lost reply makes no second note.
  const idempotencyKey = useMemo(randomId, [draft])
  const sendable = ready && !ended && !isBlank(draft)

  async function upload(): Promise<NewNote> {
    const uploads = await Promise.all(draft.images.map((image) => api.upload(image)))
    return { text: draft.text, attachments: uploads.map(({ id }) => id) }
  }
  const send = useAction(
    async () => {
      await api.call('POST /runs/:id/notes', { params: { id: runId }, body: await upload(), idempotencyKey })
      update({ text: '', images: latest.current.images.filter((image) => !draft.images.includes(image)) })
      onSent()
    },
    { inline: true },
  )
  const images = { images: draft.images, onChange: (changed: Blob[]) => update({ images: changed }) }

  if (ended && isBlank(draft)) return <p class="note-box muted small">{t.runEnded}</p>
  return (
    <div class="note-box">
      {ended && <Notice tone="warning">{t.runEnded}</Notice>}
      {!ended && send.error && (
        <Notice tone="danger" title={t.noteKept}>
          {send.error}
        </Notice>
      )}
      {draft.images.length > 0 && <ImageTray {...images} />}
      <textarea
        class="input"
        rows={2}
        dir="auto"
        aria-label={t.note}
        placeholder={t.notePlaceholder}
        value={draft.text}
        readOnly={send.busy}
        onInput={(event) => update({ text: event.currentTarget.value })}
        onKeyDown={(event) => isSendKey(event) && sendable && send.run()}
      />
      <div class="note-actions">
        {ready && <ImageButtons {...images} />}
        <p class="muted">{!ended && t.noteHint}</p>
        {ended ? (
          <SendElsewhere note={upload} onSent={clear} />
        ) : (
          <Button variant="primary" icon={ArrowUp} busy={send.busy} disabled={!sendable} onClick={() => send.run()}>
            {t.send}
          </Button>
        )}
      </div>
    </div>
  )
}
