export { Markdown } from './markdown.tsx'
export { useGradual } from './use-gradual.ts'
