export { useGradual, useSeen } from './in-steps.ts'
export { Markdown } from './markdown.tsx'
export type { BlockProps } from './render.tsx'

export const loadHighlighter = () => import('./highlight.ts')
