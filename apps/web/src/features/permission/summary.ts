import type { Question } from '@beckon/contract'
import { defineStrings, useStrings } from '../../app/index.ts'

export const titles = defineStrings({
  en: { allowTool: (tool: string): string => `Allow ${tool}?`, approvePlan: 'Approve this plan?' },
  'zh-CN': { allowTool: (tool) => `允许 ${tool}？`, approvePlan: '批准这个计划？' },
})

type Summary = Pick<Question, 'title' | 'message'>

/** A question's title and message, for a list. Hooks word a permission in English, so it is translated and shortened. */
export function useSummary({ kind, title, message }: Summary & Pick<Question, 'kind'>): Summary {
  const t = useStrings(titles)
  if (kind !== 'permission') return { title, message }
  const tool = title?.match(/^Allow (.+)\?$/)?.[1]
  return {
    title: tool ? t.allowTool(tool) : title === titles.en.approvePlan ? t.approvePlan : title,
    message: message.replace('\n\n`description`\n\n', '\n\n'),
  }
}
