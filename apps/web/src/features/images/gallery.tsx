import './gallery.css'
import type { Attachment } from '@beckon/contract'
import { limits } from '@beckon/contract/limits'
import { ChevronLeft, ChevronRight, ImageOff, Pencil } from 'lucide'
import type { CSSProperties, VNode } from 'preact'
import { useLayoutEffect, useState } from 'preact/hooks'
import { useAction, useApp, useAttachmentUrl, useStrings } from '../../app/index.ts'
import { Button, Icon, IconButton, Notice } from '../../ui/index.ts'
import { FullScreen } from './annotator/full-screen.tsx'
import type { Picture } from './annotator/paint.ts'
import { transformOf, useZoom, ZoomButtons } from './annotator/zoom.tsx'
import { decode } from './decode.ts'
import { Editor } from './editor.tsx'
import { strings } from './strings.ts'

type GalleryProps = {
  attachments: Attachment[]
  /** With this, an image can be annotated, and joins that draft. */
  draftKey?: string
}

export function Gallery({ attachments, draftKey }: GalleryProps): VNode {
  const t = useStrings(strings)
  const [viewed, setViewed] = useState<number | null>(null)
  return (
    <>
      <ul class="gallery">
        {attachments.map((attachment, index) => (
          <li key={attachment.id}>
            <button type="button" class="thumbnail" onClick={() => setViewed(index)}>
              <AttachmentImage
                attachment={attachment}
                alt={t.position(index + 1, attachments.length)}
                style={attachments.length === 1 ? roomFor(attachment) : undefined}
              />
            </button>
          </li>
        ))}
      </ul>
      {viewed !== null && <Viewer {...{ attachments, draftKey }} first={viewed} onClose={() => setViewed(null)} />}
    </>
  )
}

/** A lone image keeps its shape. It takes its room before it loads, so that the options do not move when it does. */
function roomFor({ width, height }: Attachment): CSSProperties | undefined {
  return width && height ? { width: `min(${width}px, var(--tallest) * ${width / height})` } : undefined
}

type ViewerProps = { attachments: Attachment[]; first: number; draftKey?: string; onClose(): void }

function Viewer({ attachments, first, draftKey, onClose }: ViewerProps): VNode | null {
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

type AttachmentImageProps = { attachment: Attachment; alt: string; style?: CSSProperties }

/** The only way that an attachment is shown: as an `img`, in which an SVG can run and load nothing. */
function AttachmentImage({ attachment, alt, style }: AttachmentImageProps): VNode {
  const { id, width, height } = attachment
  const t = useStrings(strings)
  const url = useAttachmentUrl(id)
  const reachable = useApp().reachable.value
  const [failed, setFailed] = useState(false)
  // An effect that waited for the frame could run after the image had failed, and forget that.
  useLayoutEffect(() => {
    if (reachable) setFailed(false)
  }, [reachable])

  if (failed) {
    return (
      <span class="image-failure">
        <Icon icon={ImageOff} size={20} />
        {t.notShown(formatOf(attachment))}
      </span>
    )
  }
  return (
    <img
      src={url}
      alt={alt}
      class={width ? undefined : 'vector'}
      width={width ?? undefined}
      height={height ?? undefined}
      style={style}
      draggable={false}
      onError={() => setFailed(true)}
    />
  )
}

function formatOf({ mediaType }: Attachment): string {
  return mediaType.replace(/^image\/|\+xml$/g, '').toUpperCase()
}
