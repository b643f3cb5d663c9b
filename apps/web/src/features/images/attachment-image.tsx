import type { Attachment } from '@beckon/contract'
import { ImageOff } from 'lucide'
import type { CSSProperties, VNode } from 'preact'
import { useLayoutEffect, useState } from 'preact/hooks'
import { useApp, useAttachmentUrl, useStrings } from '../../app/index.ts'
import { Icon } from '../../ui/index.ts'
import { strings } from './strings.ts'

type AttachmentImageProps = { attachment: Attachment; alt: string; style?: CSSProperties }

/** The only way that an attachment is shown: as an `img`, in which an SVG can run and load nothing. */
export function AttachmentImage({ attachment, alt, style }: AttachmentImageProps): VNode {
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

export function formatOf({ mediaType }: Attachment): string {
  return mediaType.replace(/^image\/|\+xml$/g, '').toUpperCase()
}
