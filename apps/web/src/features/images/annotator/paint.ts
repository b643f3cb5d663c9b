import { type Box, boxOf, type Drawing, drawingOf, type Label, type Point, type Size, type Stroke } from './drawing.ts'

export type Picture = Size & { source: CanvasImageSource }

type Context = CanvasRenderingContext2D

const smallestFontSize = 6

/** Paints the cropped picture and its marks. The screen and the saved image both come from here, so they agree. */
export function paint(canvas: HTMLCanvasElement, picture: Picture, { marks, crop }: Drawing, maxSide: number): void {
  const scale = Math.min(1, maxSide / Math.max(crop.width, crop.height))
  canvas.width = Math.max(1, Math.round(crop.width * scale))
  canvas.height = Math.max(1, Math.round(crop.height * scale))
  const context = canvas.getContext('2d')
  if (!context) return
  context.fillStyle = '#fff'
  context.fillRect(0, 0, canvas.width, canvas.height)
  context.scale(scale, scale)
  context.translate(-crop.x, -crop.y)
  context.imageSmoothingQuality = 'high'
  context.drawImage(picture.source, 0, 0, picture.width, picture.height)
  context.lineCap = 'round'
  context.lineJoin = 'round'
  for (const mark of marks) {
    if (mark.kind === 'text') paintLabel(context, mark, crop)
    else paintStroke(context, mark)
  }
}

export function withMarks(
  picture: Picture,
  marks: object | undefined,
  maxSide: number,
): Size & { source: HTMLCanvasElement } {
  const source = document.createElement('canvas')
  paint(source, picture, drawingOf(picture, marks), maxSide)
  return { source, width: source.width, height: source.height }
}

/** Dims what a crop in progress would cut away, on a canvas that was just painted. */
export function paintSelection(canvas: HTMLCanvasElement, view: Box, selection: Box): void {
  const context = canvas.getContext('2d')
  if (!context) return
  context.beginPath()
  for (const box of [view, selection]) context.rect(box.x, box.y, box.width, box.height)
  context.fillStyle = 'rgb(0 0 0 / 55%)'
  context.fill('evenodd')
  context.strokeStyle = '#fff'
  context.lineWidth = (1.5 * view.width) / canvas.clientWidth
  context.strokeRect(selection.x, selection.y, selection.width, selection.height)
}

function paintStroke(context: Context, { kind, colour, thickness, points }: Stroke): void {
  const [from] = points
  const to = points.at(-1)
  if (!from || !to) return
  const { x, y, width, height } = boxOf(points)
  context.strokeStyle = colour
  context.fillStyle = colour
  context.lineWidth = thickness
  context.beginPath()
  if (kind === 'rectangle') context.rect(x, y, width, height)
  if (kind === 'ellipse') context.ellipse(x + width / 2, y + height / 2, width / 2, height / 2, 0, 0, 2 * Math.PI)
  // The first step has a length so that a tap leaves a dot.
  if (kind === 'pen') for (const point of [{ x: from.x - 0.1, y: from.y }, ...points]) context.lineTo(point.x, point.y)
  if (kind === 'arrow') traceArrow(context, from, to, thickness * 4)
  context.stroke()
}

function traceArrow(context: Context, from: Point, to: Point, headLength: number): void {
  const angle = Math.atan2(to.y - from.y, to.x - from.x)
  context.moveTo(to.x, to.y)
  for (const turn of [-0.45, 0.45]) {
    context.lineTo(to.x - headLength * Math.cos(angle + turn), to.y - headLength * Math.sin(angle + turn))
  }
  context.closePath()
  context.fill()
  context.lineTo(from.x, from.y)
}

/** A label wraps, shrinks and moves in from the edges so that none of it is lost, and has an outline to show on any ground. */
function paintLabel(context: Context, label: Label, view: Box): void {
  const { colour, fontSize, at, text } = label
  const croppedAway = at.x < view.x || at.y < view.y || at.x > view.x + view.width || at.y > view.y + view.height
  if (croppedAway) return
  context.font = `600 ${fontSize}px system-ui, sans-serif`
  context.textBaseline = 'middle'
  context.fillStyle = colour
  context.strokeStyle = isLight(colour) ? '#111' : '#fff'
  context.lineWidth = fontSize / 6
  const measure = (line: string): number => context.measureText(line).width
  const margin = fontSize / 4
  const lineHeight = fontSize * 1.25
  const lines = wrap(text, view.width - 2 * margin, measure)
  const width = Math.max(...lines.map(measure))
  const fits = width <= view.width - 2 * margin && lines.length * lineHeight <= view.height
  if (!fits && fontSize > smallestFontSize) {
    paintLabel(context, { ...label, fontSize: fontSize * 0.9 }, view)
    return
  }
  const x = Math.max(view.x + margin, Math.min(at.x, view.x + view.width - margin - width))
  const y = Math.max(view.y + lineHeight / 2, Math.min(at.y, view.y + view.height - (lines.length - 0.5) * lineHeight))
  for (const [index, line] of lines.entries()) {
    context.strokeText(line, x, y + index * lineHeight)
    context.fillText(line, x, y + index * lineHeight)
  }
}

/** Breaks between words, or between characters in Chinese and in very long words. */
function wrap(text: string, width: number, measure: (line: string) => number): string[] {
  const lines = ['']
  for (const [piece] of text.matchAll(/[!-~\p{sc=Latin}]{1,20} *|./gu)) {
    const line = lines.at(-1)
    if (line && measure(line + piece) > width) lines.push(piece)
    else lines[lines.length - 1] += piece
  }
  return lines
}

function isLight(hexColour: string): boolean {
  return Number.parseInt(hexColour.slice(3, 5), 16) > 0xc0
}
