import './annotator.css'
import { Redo2, Undo2 } from 'lucide'
import type { VNode } from 'preact'
import { useLayoutEffect, useState } from 'preact/hooks'
import { isSendKey, useApp, useStrings } from '../../app/index.ts'
import { Button, IconButton } from '../../ui/index.ts'
import { type Drawing, record, redo, startHistory, type Tool, undo, withLabel } from './drawing.ts'
import { FullScreen } from './full-screen.tsx'
import type { Picture } from './paint.ts'
import { strings } from './strings.ts'
import { Surface, type Typing } from './surface.tsx'
import { palette, Toolbar } from './toolbar.tsx'
import { useZoom, ZoomButtons } from './zoom.tsx'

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
