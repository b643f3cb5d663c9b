import type { TargetedKeyboardEvent, TargetedMouseEvent, TargetedPointerEvent, VNode } from 'preact'
import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import { isComposing, useStrings } from '../../app/index.ts'
import { afterDrag, type Box, boxOf, clampTo, type Drawing, type Point, type Tool } from './drawing.ts'
import { type Picture, paint, paintSelection } from './paint.ts'
import { strings } from './strings.ts'
import { transformOf, type Zooming } from './zoom.tsx'

export type Typing = { at: Point; text: string }

type Pointing = TargetedPointerEvent<HTMLDivElement>

type SurfaceProps = {
  picture: Picture
  drawing: Drawing
  tool: Tool
  colour: string
  typing: Typing | null
  zooming: Zooming
  onDraw(drawing: Drawing): void
  onTyping(typing: Typing | null): void
}

/** The picture and its marks, which takes drags and taps from a mouse, a finger or a pen. */
export function Surface({ picture, drawing, tool, colour, typing, zooming, onDraw, onTyping }: SurfaceProps): VNode {
  const t = useStrings(strings)
  const canvas = useRef<HTMLCanvasElement>(null)
  const field = useRef<HTMLInputElement>(null)
  const [drag, setDrag] = useState<Point[] | null>(null)
  const { crop } = drawing
  const { zoom, stage } = zooming
  // The resolution follows the zoom in powers of two, so that a pinch does not repaint at every move.
  const detail = 2 ** Math.ceil(Math.log2(zoom.scale))

  useLayoutEffect(() => {
    if (!canvas.current) return
    const marking = drag && tool !== 'crop' && tool !== 'text'
    const screenSide = Math.max(innerWidth, innerHeight) * Math.min(devicePixelRatio, 2) * detail
    paint(canvas.current, picture, marking ? afterDrag(drawing, tool, colour, drag, zoom.scale) : drawing, screenSide)
    if (drag && tool === 'crop') paintSelection(canvas.current, crop, boxOf(drag))
  }, [picture, drawing, crop, drag, tool, colour, detail])
  useLayoutEffect(zooming.reset, [crop])
  useLayoutEffect(() => field.current?.focus(), [typing?.at])

  const locate = (event: MouseEvent): Point => pointIn(crop, canvas.current?.getBoundingClientRect() ?? crop, event)

  function start(event: Pointing): void {
    if (tool === 'text' || event.button !== 0) return
    event.currentTarget.setPointerCapture(event.pointerId)
    // A second finger means a pinch or a resting hand, and neither should leave a mark.
    setDrag(event.isPrimary ? [locate(event)] : null)
  }
  function move(event: Pointing): void {
    if (drag) setDrag([...drag, locate(event)])
  }
  function finish(event: Pointing): void {
    if (drag && tool !== 'text') onDraw(afterDrag(drawing, tool, colour, [...drag, locate(event)], zoom.scale))
    setDrag(null)
  }
  function placeText(event: TargetedMouseEvent<HTMLElement>): void {
    if (tool !== 'text') return
    onDraw(drawing)
    onTyping({ at: locate(event), text: '' })
  }
  function onTypingKey(event: TargetedKeyboardEvent<HTMLElement>): void {
    if (isComposing(event) || event.ctrlKey || event.metaKey || (event.key !== 'Enter' && event.key !== 'Escape'))
      return
    event.preventDefault()
    event.currentTarget.closest('dialog')?.focus()
    if (event.key === 'Enter') onDraw(drawing)
    else onTyping(null)
  }

  return (
    <div
      class={`full-screen-stage surface ${tool}`}
      {...stage}
      onPointerDown={start}
      onPointerMove={move}
      onPointerUp={finish}
      onPointerCancel={() => setDrag(null)}
    >
      <canvas
        ref={canvas}
        role="img"
        aria-label={t.canvas}
        style={{ '--ratio': crop.width / crop.height, transform: transformOf(zoom) }}
        onClick={placeText}
      />
      {typing && (
        <input
          ref={field}
          class="input"
          aria-label={t.label}
          placeholder={t.label}
          enterKeyHint="done"
          value={typing.text}
          data-edge={typing.at.y > crop.y + crop.height / 2 ? 'top' : 'bottom'}
          onInput={(event) => onTyping({ ...typing, text: event.currentTarget.value })}
          onKeyDown={onTypingKey}
        />
      )}
    </div>
  )
}

/** The point of the picture under a pointer, when `crop` is shown in the part of the screen `shown`. */
function pointIn(crop: Box, shown: Box, { clientX, clientY }: MouseEvent): Point {
  return clampTo(crop, {
    x: crop.x + ((clientX - shown.x) / shown.width) * crop.width,
    y: crop.y + ((clientY - shown.y) / shown.height) * crop.height,
  })
}
