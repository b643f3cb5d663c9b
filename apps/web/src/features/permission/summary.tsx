import type { Question } from '@beckon/contract'
import { reveal } from '@beckon/contract/reveal'
import type { VNode } from 'preact'
import { defineStrings, useStrings } from '../../app/index.ts'

export const titles = defineStrings({
  en: { allowTool: (tool: string): string => `Allow ${tool}?`, approvePlan: 'Approve this plan?' },
  'zh-CN': { allowTool: (tool) => `允许 ${tool}？`, approvePlan: '批准这个计划？' },
})

type Summary = Pick<Question, 'title' | 'message'>
type Source = { kind: string; run?: Question['run'] }

const toolOf = (title: string | null): string | undefined => title?.match(/^Allow (.+)\?$/)?.[1]

/** What the tool would work on, which opens a permission's message in a code block. A plan has none. */
function commandOf(message: string, directory: string | undefined): string | undefined {
  const block = /^(?:`\w+`\n\n)?(`{3,})\w*\n([\s\S]*?)(?:\n\1|$)/.exec(message.slice(0, 1_000))?.[2]
  const patched = block?.startsWith('*** Begin Patch') ? /^\*\*\* \w+ File: (.+)/m.exec(block)?.[1] : undefined
  const line = patched ?? block?.trim().replace(/\n+/g, ' ⏎ ')
  // A hook spells out hidden characters, but the line that the relay keeps is made from the input itself.
  const command = line && reveal(line)
  // A whole path would leave no room for the file's name.
  return directory && command?.startsWith(`${directory}/`) ? command.slice(directory.length + 1) : command
}

/** A question's title and message, for a list. Hooks word a permission in English, so it is translated and shortened. */
export function useSummary({ kind, title, message, run }: Summary & Source): Summary & { command?: string } {
  const t = useStrings(titles)
  if (kind !== 'permission') return { title, message }
  const tool = toolOf(title)
  return {
    title: tool ? t.allowTool(tool) : title === titles.en.approvePlan ? t.approvePlan : title,
    command: commandOf(message, run?.directory),
    message: message.replace('\n\n`description`\n\n', '\n\n'),
  }
}

/** Whether it asks for a tool's use, which one line can stand for, and not for a plan's approval. */
export const isOfTool = ({ kind, title }: Question): boolean => kind === 'permission' && toolOf(title) !== undefined

export function PromptLine({ question }: { question: Question }): VNode {
  const { title, command } = useSummary(question)
  return (
    <>
      {title} {command && <code dir="auto">{command}</code>}
    </>
  )
}
