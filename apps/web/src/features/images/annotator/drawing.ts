/** Positions and sizes are in the pixels of the original image, whatever the crop and the screen. */
export type Point = { x: number; y: number }
export type Size = { width: number; height: number }
export type Box = Point & Size

export type Stroke = {
  kind: 'rectangle' | 'ellipse' | 'arrow' | 'pen'
  colour: string
  thickness: number
  points: Point[]
}
export type Label = { kind: 'text'; colour: string; fontSize: number; at: Point; text: string }
type Mark = Stroke | Label

export type Tool = Mark['kind'] | 'crop'
export type Drawing = { marks: Mark[]; crop: Box }

export function blankDrawing({ width, height }: Size): Drawing {
  return { marks: [], crop: { x: 0, y: 0, width, height } }
}

// A draft stores marks without reading them, and only `Editor` gives it any.
export const drawingOf = (picture: Size, marks: object | undefined): Drawing =>
  (marks as Drawing | undefined) ?? blankDrawing(picture)

/**
 * Marks are sized by what is in view, so they look alike on an icon and on a photograph.
 * The short side limits them, or a few letters would span a screenshot of a whole page.
 */
function markSizes({ width, height }: Size, zoom: number): { thickness: number; fontSize: number } {
  const side = Math.min(Math.max(width, height) / zoom, 2 * Math.min(width, height))
  return { thickness: Math.max(2, side / 180), fontSize: Math.max(12, side / 30) }
}

export function clampTo(box: Box, { x, y }: Point): Point {
  return {
    x: Math.min(Math.max(x, box.x), box.x + box.width),
    y: Math.min(Math.max(y, box.y), box.y + box.height),
  }
}

/** The box of whole pixels between the first and last point of a drag in any direction. */
export function boxOf(points: Point[]): Box {
  const [from = { x: 0, y: 0 }] = points
  const to = points.at(-1) ?? from
  const [x, y] = [Math.round(Math.min(from.x, to.x)), Math.round(Math.min(from.y, to.y))]
  return {
    x,
    y,
    width: Math.round(Math.max(from.x, to.x)) - x,
    height: Math.round(Math.max(from.y, to.y)) - y,
  }
}

/** The drawing after a drag, or the same drawing if the drag was only a slip of the finger. */
export function afterDrag(
  drawing: Drawing,
  tool: Exclude<Tool, 'text'>,
  colour: string,
  points: Point[],
  zoom = 1,
): Drawing {
  const { thickness } = markSizes(drawing.crop, zoom)
  const box = boxOf(points)
  if (tool === 'crop') return Math.min(box.width, box.height) < thickness * 2 ? drawing : { ...drawing, crop: box }
  if (tool !== 'pen' && Math.max(box.width, box.height) < thickness * 2) return drawing
  return { ...drawing, marks: [...drawing.marks, { kind: tool, colour, thickness, points }] }
}

export function withLabel(drawing: Drawing, colour: string, at: Point, text: string, zoom = 1): Drawing {
  if (!text.trim()) return drawing
  const { fontSize } = markSizes(drawing.crop, zoom)
  return { ...drawing, marks: [...drawing.marks, { kind: 'text', colour, fontSize, at, text: text.trim() }] }
}

/** The steps that Undo and Redo go through. */
type History<State> = { past: State[]; present: State; future: State[] }

export function startHistory<State>(present: State): History<State> {
  return { past: [], present, future: [] }
}

export function record<State>(history: History<State>, next: State): History<State> {
  return next === history.present ? history : { past: [...history.past, history.present], present: next, future: [] }
}

export function undo<State>(history: History<State>): History<State> {
  const { past, present, future } = history
  const previous = past.at(-1)
  return previous === undefined ? history : { past: past.slice(0, -1), present: previous, future: [present, ...future] }
}

export function redo<State>(history: History<State>): History<State> {
  const [next, ...future] = history.future
  return next === undefined ? history : { past: [...history.past, history.present], present: next, future }
}
