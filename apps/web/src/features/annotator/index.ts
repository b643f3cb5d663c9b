export { Annotator } from './annotator.tsx'
export { blankDrawing, type Drawing, type Point, type Size } from './drawing.ts'
export { FullScreen, preventFling } from './full-screen.tsx'
export { type Picture, paint } from './paint.ts'
