import './gallery.css'
import type { Attachment } from '@beckon/contract'
import type { CSSProperties, VNode } from 'preact'
import { useState } from 'preact/hooks'
import { useStrings } from '../../app/index.ts'
import { AttachmentImage } from './attachment-image.tsx'
import { strings } from './strings.ts'
import { Viewer } from './viewer.tsx'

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
