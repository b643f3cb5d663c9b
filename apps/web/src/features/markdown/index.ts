export { Markdown, MarkdownBody, WithSource } from './markdown.tsx'
export { useGradual } from './use-gradual.ts'
export { useSeen } from './use-seen.ts'

export const loadHighlighter = () => import('./highlight.ts')
