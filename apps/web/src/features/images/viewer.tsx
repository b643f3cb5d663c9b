import './viewer.css'
import type { Attachment } from '@beckon/contract'
import { limits } from '@beckon/contract/limits'
import { ChevronLeft, ChevronRight, Pencil } from 'lucide'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { useAction, useApp, useStrings } from '../../app/index.ts'
import { Button, IconButton, Notice } from '../../ui/index.ts'
import { FullScreen, type Picture, transformOf, useZoom, ZoomButtons } from '../annotator/index.ts'
import { AttachmentImage, formatOf } from './attachment-image.tsx'
import { decode } from './decode.ts'
import { Editor } from './editor.tsx'
import { strings } from './strings.ts'

type ViewerProps = { attachments: Attachment[]; first: number; draftKey?: string; onClose(): void }

export function Viewer({ attachments, first, draftKey, onClose }: ViewerProps): VNode | null {
  const t = useStrings(strings)
  const { api, drafts } = useApp()
  const [index, setIndex] = useState(first)
  const [editing, setEditing] = useState<{ picture: Picture; source: Blob } | null>(null)
  const { zoom, stage, zoomBy, reset } = useZoom({ onSwipe: turn })
  const annotate = useAction(
    async (shown: Attachment) => {
      if (draftKey && drafts.get(draftKey).images.length >= limits.images) throw new Error(t.tooMany(limits.images))
      const source = await api.download('GET /attachments/:id', { params: { id: shown.id } })
      const picture = await decode(source).catch(() => Promise.reject(new Error(t.notShown(formatOf(shown)))))
      setEditing({ picture, source })
    },
    { inline: true },
  )

  function turn(step: number): void {
    setIndex((index + step + attachments.length) % attachments.length)
    reset()
  }
  function onKey({ key }: KeyboardEvent): void {
    if (key === 'ArrowLeft' || key === 'ArrowRight') turn(key === 'ArrowLeft' ? -1 : 1)
    if (key === '+' || key === '=' || key === '-') zoomBy(key === '-' ? 0.5 : 2)
  }

  const attachment = attachments[index]
  if (!attachment) return null
  if (editing && draftKey) return <Editor draftKey={draftKey} {...editing} onClose={onClose} />
  const title = t.position(index + 1, attachments.length)
  const several = attachments.length > 1
  return (
    <FullScreen title={title} onClose={onClose} onKey={onKey}>
      {annotate.error && <Notice tone="danger">{annotate.error}</Notice>}
      <div class={zoom.scale > 1 ? 'full-screen-stage viewer zoomed' : 'full-screen-stage viewer'} {...stage}>
        <AttachmentImage
          key={attachment.id}
          attachment={attachment}
          alt={title}
          style={{ transform: transformOf(zoom) }}
        />
      </div>
      <div class="full-screen-bar">
        {several && <IconButton icon={ChevronLeft} label={t.previous} onClick={() => turn(-1)} />}
        {several && <IconButton icon={ChevronRight} label={t.next} onClick={() => turn(1)} />}
        <ZoomButtons zoomBy={zoomBy} />
        {draftKey && (
          <Button icon={Pencil} busy={annotate.busy} onClick={() => annotate.run(attachment)}>
            {t.annotate}
          </Button>
        )}
      </div>
    </FullScreen>
  )
}
