import type { Point, Size } from './drawing.ts'

/** An image's scale, and how far its centre is from the stage's. Points are measured from the stage's centre too. */
export type Zoom = Point & { scale: number }

export const fitted: Zoom = { scale: 1, x: 0, y: 0 }

/** Enough to read a full-page screenshot that was fitted to a phone. */
const maxScale = 16

export const transformOf = ({ x, y, scale }: Zoom): string => `translate(${x}px, ${y}px) scale(${scale})`

/** Scales by `factor`, and carries the spot of the image that was under `from` to `to`. */
export function moved(zoom: Zoom, from: Point, to: Point, factor: number): Zoom {
  const scale = Math.min(Math.max(zoom.scale * factor, 1), maxScale)
  const growth = scale / zoom.scale
  return { scale, x: to.x - (from.x - zoom.x) * growth, y: to.y - (from.y - zoom.y) * growth }
}

/** Keeps an image from being dragged off the stage. */
export function confined({ scale, x, y }: Zoom, image: Size, stage: Size): Zoom {
  const within = (offset: number, overflow: number): number =>
    overflow > 0 ? Math.min(Math.max(offset, -overflow / 2), overflow / 2) : 0
  return {
    scale,
    x: within(x, image.width * scale - stage.width),
    y: within(y, image.height * scale - stage.height),
  }
}

/** What one finger dragging or two fingers pinching did, from where they were to where they are. */
export function gestured(zoom: Zoom, before: Point[], after: Point[]): Zoom {
  const factor = spread(before) > 0 ? spread(after) / spread(before) : 1
  return moved(zoom, centre(before), centre(after), factor)
}

function spread([first, second]: Point[]): number {
  return first && second ? Math.hypot(first.x - second.x, first.y - second.y) : 0
}

function centre(points: Point[]): Point {
  const mean = (axis: keyof Point): number => points.reduce((sum, point) => sum + point[axis], 0) / points.length
  return { x: mean('x'), y: mean('y') }
}
