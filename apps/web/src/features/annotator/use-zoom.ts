import type { HTMLAttributes, TargetedPointerEvent } from 'preact'
import { useRef, useState } from 'preact/hooks'
import type { Point } from './drawing.ts'
import { preventFling } from './full-screen.tsx'
import { confined, fitted, gestured, moved, type Zoom } from './zoom.ts'

type PointerHandlers = Record<
  `onPointer${'Down' | 'Move' | 'Up' | 'Cancel'}`,
  (event: TargetedPointerEvent<HTMLDivElement>) => void
>

export type Zooming = {
  zoom: Zoom
  /** For the element that holds the image and takes the gestures. */
  stage: Pick<HTMLAttributes<HTMLDivElement>, 'ref' | 'onTouchMove' | 'onWheel'> & PointerHandlers
  zoomBy(factor: number): void
  reset(): void
}

const swipePixels = 60
const tapPixels = 12
const doubleTapMs = 350

/**
 * Pinch, drag, wheel and double tap. While the image is not zoomed in, a sideways drag is a swipe. When `drawing`, one
 * pointer is left to do that, so two fingers or the wheel move the image, and the wheel zooms only with Ctrl.
 */
export function useZoom({ onSwipe, drawing }: { onSwipe?(step: number): void; drawing?: boolean }): Zooming {
  const [zoom, setZoom] = useState(fitted)
  const element = useRef<HTMLDivElement>(null)
  const pointers = useRef(new Map<number, Point>()).current
  /** Where a lone pointer went down. A second one makes it no tap and no swipe. */
  const pressed = useRef<Point | null>(null)
  const tappedAt = useRef(0)

  function change(step: (zoom: Zoom) => Zoom): void {
    const stage = element.current
    const image = stage?.querySelector<HTMLElement>('img, canvas')
    if (!stage || !image) return
    const imageSize = { width: image.offsetWidth, height: image.offsetHeight }
    setZoom((before) => confined(step(before), imageSize, stage.getBoundingClientRect()))
  }
  const zoomAt = (point: Point, factor: number): void => change((before) => moved(before, point, point, factor))

  function locate({ clientX, clientY }: MouseEvent): Point {
    const { x = 0, y = 0, width = 0, height = 0 } = element.current?.getBoundingClientRect() ?? {}
    return { x: clientX - x - width / 2, y: clientY - y - height / 2 }
  }
  function release(event: PointerEvent): void {
    if (!pointers.delete(event.pointerId) || !pressed.current || drawing) return
    const point = locate(event)
    const [across, down] = [point.x - pressed.current.x, point.y - pressed.current.y]
    if (Math.hypot(across, down) < tapPixels) {
      const isSecond = event.timeStamp - tappedAt.current < doubleTapMs
      tappedAt.current = isSecond ? 0 : event.timeStamp
      if (isSecond) zoomAt(point, zoom.scale > 1 ? 0 : 3)
    } else if (zoom.scale === 1 && Math.abs(across) > Math.max(swipePixels, Math.abs(down)))
      onSwipe?.(across < 0 ? 1 : -1)
  }

  return {
    zoom,
    zoomBy: (factor) => zoomAt({ x: 0, y: 0 }, factor),
    reset: () => setZoom(fitted),
    stage: {
      ref: element,
      onPointerDown(event) {
        if (event.button !== 0) return
        // A capture would take the click that places a label from the canvas.
        if (!drawing) event.currentTarget.setPointerCapture(event.pointerId)
        if (event.isPrimary) pointers.clear()
        pointers.set(event.pointerId, locate(event))
        pressed.current = pointers.size === 1 ? locate(event) : null
      },
      onPointerMove(event) {
        if (!pointers.has(event.pointerId)) return
        const before = [...pointers.values()]
        const after = [...pointers.set(event.pointerId, locate(event)).values()]
        if (!drawing || after.length > 1) change((current) => gestured(current, before, after))
      },
      onTouchMove: preventFling,
      onPointerUp: release,
      onPointerCancel: (event) => pointers.delete(event.pointerId),
      onWheel(event) {
        event.preventDefault()
        if (drawing && !event.ctrlKey && !event.metaKey) {
          return change((before) => ({ ...before, x: before.x - event.deltaX, y: before.y - event.deltaY }))
        }
        // A pinch on a trackpad arrives as small turns of the wheel, with Ctrl.
        zoomAt(locate(event), Math.exp(-event.deltaY / (event.ctrlKey ? 100 : 400)))
      },
    },
  }
}
