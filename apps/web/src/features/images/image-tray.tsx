import './image-tray.css'
import { File, LoaderCircle, Pencil, X } from 'lucide'
import type { VNode } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import { type DraftImage, useAction, useApp, useStrings } from '../../app/index.ts'
import { Icon } from '../../ui/index.ts'
import { type Picture, withMarks } from './annotator/paint.ts'
import { decode } from './decode.ts'
import { Editor } from './image-buttons.tsx'
import { strings } from './strings.ts'

/** A draft's images and files. An image opens in the annotator. */
export function ImageTray({ draftKey }: { draftKey: string }): VNode {
  const t = useStrings(strings)
  const { drafts } = useApp()
  const [editing, setEditing] = useState<{ source: DraftImage; picture: Picture } | null>(null)
  const edit = useAction(async (source: DraftImage) => {
    const bytes = await drafts.bytesOf(draftKey, source)
    if (!bytes) throw new Error(t.lost)
    setEditing({ source, picture: await decode(bytes) })
  })
  return (
    <>
      <ul class="image-tray">
        {drafts.get(draftKey).images.map((image, index) => (
          <li key={image.id}>
            {image.name !== undefined ? (
              <div class="thumbnail file" title={image.name}>
                {image.raw === undefined ? <Icon icon={File} /> : <Icon icon={LoaderCircle} class="spin" />}
                <span>{image.name}</span>
              </div>
            ) : image.raw === undefined ? (
              <button
                type="button"
                class="thumbnail"
                aria-label={t.annotateImage(index + 1)}
                title={t.annotate}
                onClick={() => edit.run(image)}
              >
                <Preview draftKey={draftKey} image={image} />
                <Icon icon={Pencil} size={12} />
              </button>
            ) : (
              <div class="thumbnail preparing" role="img" aria-label={t.preparing(index + 1)}>
                <Icon icon={LoaderCircle} class="spin" />
              </div>
            )}
            <button
              type="button"
              class="remove"
              aria-label={image.name === undefined ? t.removeImage(index + 1) : t.removeFile(image.name)}
              data-decides={image.id}
              onClick={() => drafts.dispatch(draftKey, { type: 'remove', id: image.id })}
            >
              <Icon icon={X} size={12} />
            </button>
          </li>
        ))}
      </ul>
      {editing && <Editor draftKey={draftKey} {...editing} onClose={() => setEditing(null)} />}
    </>
  )
}

const previewPixels = 256
/** Another tab adds an image a moment before it has stored the bytes. */
const rereadMs = 1000

function Preview({ draftKey, image }: { draftKey: string; image: DraftImage }): VNode | null {
  const { drafts } = useApp()
  const [picture, setPicture] = useState<Picture>()
  const [url, setUrl] = useState<string>()
  useEffect(() => {
    if (picture) return
    const read = async (): Promise<void> => {
      const bytes = await drafts.bytesOf(draftKey, image)
      if (bytes) setPicture(await decode(bytes).catch(() => undefined))
    }
    void read()
    const timer = setInterval(read, rereadMs)
    return () => clearInterval(timer)
  }, [picture])
  useEffect(
    () => setUrl(picture && withMarks(picture, image.marks, previewPixels).source.toDataURL()),
    [picture, JSON.stringify(image.marks)],
  )
  return url ? <img src={url} alt="" draggable={false} /> : null
}
