export { useGradual, useSeen } from './in-steps.ts'
export { Markdown, MarkdownBody, WithSource } from './markdown.tsx'

export const loadHighlighter = () => import('./highlight.ts')
