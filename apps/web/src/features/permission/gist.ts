import type { Question } from '@beckon/contract'
import { defineStrings, useStrings } from '../../app/index.ts'

export const titles = defineStrings({
  en: { allowTool: (tool: string): string => `Allow ${tool}?`, approvePlan: 'Approve this plan?' },
  'zh-CN': { allowTool: (tool) => `允许 ${tool}？`, approvePlan: '批准这个计划？' },
})

type Gist = Pick<Question, 'title' | 'message'>

/** A hook words a permission in English, and names each part. In a list it takes the reader's language, and less room. */
export function useGist({ kind, title, message }: Gist & Pick<Question, 'kind'>): Gist {
  const t = useStrings(titles)
  if (kind !== 'permission') return { title, message }
  const tool = title?.match(/^Allow (.+)\?$/)?.[1]
  return {
    title: tool ? t.allowTool(tool) : title === titles.en.approvePlan ? t.approvePlan : title,
    message: message.replace('\n\n`description`\n\n', '\n\n'),
  }
}
