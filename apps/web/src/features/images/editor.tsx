import type { VNode } from 'preact'
import { useRef } from 'preact/hooks'
import { type DraftImage, randomId, useApp } from '../../app/index.ts'
import { Annotator } from './annotator/annotator.tsx'
import { type Drawing, drawingOf } from './annotator/drawing.ts'
import type { Picture } from './annotator/paint.ts'

type EditorProps = {
  draftKey: string
  picture: Picture
  /** One of the draft's images, or the bytes of a picture that joins it with the first mark. */
  source: DraftImage | Blob
  selectRegion?: boolean
  onClose(): void
}

/** The annotator, with each mark stored in the draft as it is made. So leaving the page by any way loses none. */
export function Editor({ draftKey, picture, source, selectRegion, onClose }: EditorProps): VNode {
  const { drafts, clock } = useApp()
  const original = source instanceof Blob ? undefined : source
  const { current: id } = useRef(original?.id ?? randomId())

  function keep(marks: Drawing): void {
    const added = drafts.get(draftKey).images.some((image) => image.id === id)
    if (source instanceof Blob && !added) drafts.addImage(draftKey, { id, addedAt: clock.now(), marks }, source)
    else drafts.dispatch(draftKey, { type: 'mark', id, marks })
  }
  function attach(marks: Drawing): void {
    keep(marks)
    onClose()
  }
  function discard(): void {
    drafts.dispatch(draftKey, original ? { type: 'mark', id, marks: original.marks } : { type: 'remove', id })
    onClose()
  }
  return (
    <Annotator
      picture={picture}
      start={drawingOf(picture, original?.marks)}
      selectRegion={selectRegion}
      onChange={keep}
      onAttach={attach}
      onDiscard={discard}
    />
  )
}
