import './annotator.css'
import { Circle, Crop, type IconNode, MoveUpRight, Pencil, Redo2, Square, Type, Undo2 } from 'lucide'
import type { ComponentChildren, TargetedKeyboardEvent, TargetedMouseEvent, TargetedPointerEvent, VNode } from 'preact'
import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import { isComposing, isSendKey, useApp, useStrings } from '../../../app/index.ts'
import { Button, Icon, IconButton } from '../../../ui/index.ts'
import {
  afterDrag,
  type Box,
  boxOf,
  clampTo,
  type Drawing,
  type Point,
  record,
  redo,
  startHistory,
  type Tool,
  undo,
  withLabel,
} from './drawing.ts'
import { FullScreen } from './full-screen.tsx'
import { type Picture, paint, paintSelection } from './paint.ts'
import { strings } from './strings.ts'
import { transformOf, useZoom, ZoomButtons, type Zooming } from './zoom.tsx'

type AnnotatorProps = {
  picture: Picture
  start: Drawing
  /** Starts with the crop tool, to choose a region of a captured screen. */
  selectRegion?: boolean
  /** Called for every mark as it is made, and for a label as it is typed. */
  onChange(drawing: Drawing): void
  onAttach(drawing: Drawing): void
  onDiscard(): void
}

export function Annotator({ picture, start, selectRegion, onChange, onAttach, onDiscard }: AnnotatorProps): VNode {
  const t = useStrings(strings)
  const { confirm } = useApp()
  const [history, setHistory] = useState(() => startHistory(start))
  const [tool, setTool] = useState<Tool>(selectRegion ? 'crop' : 'rectangle')
  const [colour, setColour] = useState(palette.red)
  const [typing, setTyping] = useState<Typing | null>(null)
  const zooming = useZoom({ drawing: true })
  // A label that is still being typed is part of the drawing, so that the next action cannot lose it.
  const current = typing
    ? record(history, withLabel(history.present, colour, typing.at, typing.text, zooming.zoom.scale))
    : history

  function goTo(next: typeof history): void {
    setHistory(next)
    setTyping(null)
  }
  function draw(drawing: Drawing): void {
    goTo(record(current, drawing))
    if (drawing.crop !== current.present.crop) setTool('rectangle')
  }
  useLayoutEffect(() => {
    if (typing || history.past.length + history.future.length > 0) onChange(current.present)
  }, [history, typing, colour])
  const attach = (): void => onAttach(current.present)
  async function close(): Promise<void> {
    if (current.past.length === 0 || (await confirm({ title: t.discardTitle, action: t.discard, danger: true })))
      onDiscard()
  }
  function onKey(event: KeyboardEvent): void {
    if (isSendKey(event)) attach()
    const key = event.key.toLowerCase()
    if (typing || !(event.ctrlKey || event.metaKey) || (key !== 'z' && key !== 'y')) return
    event.preventDefault()
    goTo(key === 'y' || event.shiftKey ? redo(current) : undo(current))
  }

  const actions = (
    <>
      <IconButton
        icon={Undo2}
        label={t.undo}
        aria-disabled={current.past.length === 0}
        onClick={() => goTo(undo(current))}
      />
      <IconButton
        icon={Redo2}
        label={t.redo}
        aria-disabled={current.future.length === 0}
        onClick={() => goTo(redo(current))}
      />
      <Button variant="primary" onClick={attach}>
        {t.attach}
      </Button>
    </>
  )
  return (
    <FullScreen
      title={selectRegion && tool === 'crop' ? t.selectRegion : t.annotate}
      actions={actions}
      onClose={close}
      onKey={onKey}
    >
      <Surface
        {...{ picture, tool, colour, typing, zooming }}
        drawing={current.present}
        onDraw={draw}
        onTyping={setTyping}
      />
      <Toolbar
        tool={tool}
        colour={colour}
        onColour={setColour}
        onTool={(chosen) => {
          goTo(current)
          setTool(chosen)
        }}
      >
        <ZoomButtons zoomBy={zooming.zoomBy} />
      </Toolbar>
    </FullScreen>
  )
}

type Typing = { at: Point; text: string }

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
function Surface({ picture, drawing, tool, colour, typing, zooming, onDraw, onTyping }: SurfaceProps): VNode {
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

const palette = {
  red: '#f02d2d',
  yellow: '#ffd21e',
  green: '#17b353',
  blue: '#1f6fff',
  black: '#111111',
  white: '#ffffff',
}

const colours = ['red', 'yellow', 'green', 'blue', 'black', 'white'] as const

const tools: [Tool, IconNode][] = [
  ['rectangle', Square],
  ['ellipse', Circle],
  ['arrow', MoveUpRight],
  ['pen', Pencil],
  ['text', Type],
  ['crop', Crop],
]

type ToolbarProps = {
  tool: Tool
  colour: string
  onTool(tool: Tool): void
  onColour(colour: string): void
  children: ComponentChildren
}

function Toolbar({ tool, colour, onTool, onColour, children }: ToolbarProps): VNode {
  const t = useStrings(strings)
  return (
    <div class="full-screen-bar annotator-toolbar">
      <fieldset aria-label={t.tool}>
        {tools.map(([name, icon]) => (
          <label key={name}>
            <input
              class="fills-label"
              type="radio"
              name="annotator-tool"
              checked={name === tool}
              onChange={() => onTool(name)}
            />
            <Icon icon={icon} />
            {t.tools[name]}
          </label>
        ))}
      </fieldset>
      <fieldset aria-label={t.colour}>
        {colours.map((name) => (
          <label key={name} title={t.colours[name]}>
            <input
              class="fills-label"
              type="radio"
              name="annotator-colour"
              aria-label={t.colours[name]}
              checked={palette[name] === colour}
              onChange={() => onColour(palette[name])}
            />
            <span class="swatch" style={{ background: palette[name] }} />
          </label>
        ))}
      </fieldset>
      <div>{children}</div>
    </div>
  )
}
