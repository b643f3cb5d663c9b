import { pointer, select } from 'd3-selection'
import { zoom as createZoom, type D3ZoomEvent, zoomIdentity, zoomTransform } from 'd3-zoom'
import { ZoomIn, ZoomOut } from 'lucide'
import type { HTMLAttributes, VNode } from 'preact'
import { useRef, useState } from 'preact/hooks'
import { useStrings } from '../../../app/index.ts'
import { IconButton } from '../../../ui/index.ts'
import type { Point } from './drawing.ts'
import { strings } from './strings.ts'

/** An image's scale, and how far its centre is from the stage's. */
type Zoom = Point & { scale: number }

type Stage = HTMLDivElement

type Controls = {
  /** The `ref` of the stage. */
  attach(stage: Stage | null): void
  zoomBy(factor: number): void
  reset(): void
}

export type Zooming = Omit<Controls, 'attach'> & {
  zoom: Zoom
  /** For the element that holds the image in its centre, and takes the gestures. */
  stage: Pick<HTMLAttributes<Stage>, 'ref' | 'onTouchMove' | 'onPointerDown' | 'onPointerUp'>
}

/** Enough to read a full-page screenshot that was fitted to a phone. */
const maxScale = 16
const doubleTapScale = 3
const swipePixels = 60

export const transformOf = ({ x, y, scale }: Zoom): string => `translate(${x}px, ${y}px) scale(${scale})`

/**
 * Pinch, drag, wheel and double tap. While the image is not zoomed in, a sideways drag is a swipe. When `drawing`, one
 * pointer is left to draw, so two fingers or the wheel move the image, and the wheel zooms only with Ctrl or Cmd.
 */
export function useZoom({ onSwipe, drawing = false }: { onSwipe?(step: number): void; drawing?: boolean }): Zooming {
  const [zoom, setZoom] = useState<Zoom>({ scale: 1, x: 0, y: 0 })
  const [{ attach, ...controls }] = useState(() => createControls(drawing, setZoom))
  /** Where a lone pointer went down. A second pointer makes it no swipe. */
  const pressed = useRef<PointerEvent | null>(null)

  return {
    ...controls,
    zoom,
    stage: {
      ref: attach,
      // Despite `touch-action`, Chromium takes a quick drag for a fling, and spends the next tap on stopping it.
      onTouchMove: (event) => event.preventDefault(),
      onPointerDown(event) {
        pressed.current = event.isPrimary && event.button === 0 ? event : null
      },
      onPointerUp({ clientX, clientY }) {
        const start = pressed.current
        pressed.current = null
        if (!start || zoom.scale > 1) return
        const across = clientX - start.clientX
        if (Math.abs(across) > Math.max(swipePixels, Math.abs(clientY - start.clientY))) onSwipe?.(across < 0 ? 1 : -1)
      },
    },
  }
}

function createControls(drawing: boolean, onZoom: (zoom: Zoom) => void): Controls {
  let stage: Stage | null = null
  const behaviour = createZoom<Stage, unknown>()
    .scaleExtent([1, maxScale])
    .touchable(true)
    // Ctrl with a mouse's wheel turns much further than a pinch on a trackpad, which also arrives as a wheel with Ctrl.
    .wheelDelta(({ deltaY, deltaMode, ctrlKey }) => {
      const pixels = deltaMode ? deltaY * 30 : deltaY
      return Math.max(-1, Math.min(1, -pixels / (ctrlKey ? 70 : 280)))
    })
    .on('start', confineToImage)
    .on('zoom', function ({ transform: { k, x, y } }: D3ZoomEvent<Stage, unknown>) {
      // d3 scales about the stage's corner, and CSS about the image's centre.
      onZoom({ scale: k, x: x + ((k - 1) * this.clientWidth) / 2, y: y + ((k - 1) * this.clientHeight) / 2 })
    })
  if (drawing) behaviour.filter(zoomsWhileDrawing)

  /** The image's size changes with the window and the crop, so it is measured as each gesture starts. */
  function confineToImage(this: Stage): void {
    const { offsetWidth: width = 0, offsetHeight: height = 0 } = this.querySelector<HTMLElement>('img, canvas') ?? {}
    const [left, top] = [(this.clientWidth - width) / 2, (this.clientHeight - height) / 2]
    behaviour.translateExtent([
      [left, top],
      [left + width, top + height],
    ])
  }
  function scroll(this: Stage, event: WheelEvent): void {
    event.preventDefault()
    if (zoomsWhileDrawing(event)) return
    const { k } = zoomTransform(this)
    behaviour.translateBy(select(this), -event.deltaX / k, -event.deltaY / k)
  }
  /** d3 calls this for a double tap too, with the event that ends it. */
  function toggle(this: Stage, event: MouseEvent | TouchEvent): void {
    event.preventDefault()
    const at = pointer('changedTouches' in event ? event.changedTouches[0] : event, this)
    behaviour.scaleTo(select(this), zoomTransform(this).k > 1 ? 1 : doubleTapScale, at)
  }

  return {
    attach(element) {
      stage = element
      if (!stage) return
      const selection = select(stage).call(behaviour)
      if (drawing) selection.on('dblclick.zoom', null).on('wheel.scroll', scroll, { passive: false })
      else selection.on('dblclick.zoom', toggle)
    },
    zoomBy: (factor) => void (stage && behaviour.scaleBy(select(stage), factor)),
    reset: () => void (stage && behaviour.transform(select(stage), zoomIdentity)),
  }
}

function zoomsWhileDrawing(event: MouseEvent | TouchEvent): boolean {
  return 'touches' in event ? event.touches.length > 1 : event.type === 'wheel' && (event.ctrlKey || event.metaKey)
}

export function ZoomButtons({ zoomBy }: { zoomBy(factor: number): void }): VNode {
  const t = useStrings(strings)
  return (
    <>
      <IconButton icon={ZoomOut} label={t.zoomOut} onClick={() => zoomBy(0.5)} />
      <IconButton icon={ZoomIn} label={t.zoomIn} onClick={() => zoomBy(2)} />
    </>
  )
}
