import { ZoomIn, ZoomOut } from 'lucide'
import type { VNode } from 'preact'
import { useStrings } from '../../app/index.ts'
import { IconButton } from '../../ui/index.ts'
import { strings } from './strings.ts'

export function ZoomButtons({ zoomBy }: { zoomBy(factor: number): void }): VNode {
  const t = useStrings(strings)
  return (
    <>
      <IconButton icon={ZoomOut} label={t.zoomOut} onClick={() => zoomBy(0.5)} />
      <IconButton icon={ZoomIn} label={t.zoomIn} onClick={() => zoomBy(2)} />
    </>
  )
}
