// How a run's steps are grouped for reading. A step's line is its tool's name, a colon, and what the tool works on.
import type { Question, Step } from '@beckon/contract'

/** A step, or a permission prompt that needs no more room than one. */
export type Line = Step & { prompt?: Question }

export type Action = 'edited' | 'ran' | 'read' | 'searched' | 'used' | 'asked'

const toolsByAction: Partial<Record<Action, RegExp>> = {
  edited: /^(Edit|MultiEdit|Write|NotebookEdit|apply_patch|write_file|replace|create)$/i,
  ran: /^(Bash|Shell|PowerShell|run_shell_command)$/i,
  read: /^(Read|view|read_file|read_many_files|view_image)$/i,
  searched: /^(Grep|Glob|LS|list|list_directory|grep_search|search_file_content|WebSearch|google_web_search)$/i,
}

const actions: Action[] = ['edited', 'ran', 'read', 'searched', 'used', 'asked']

const toolOf = ({ text }: Step): string => text.split(': ', 1)[0] ?? ''

function actionOf(line: Line): Action {
  if (line.prompt) return 'asked'
  return actions.find((action) => toolsByAction[action]?.test(toolOf(line))) ?? 'used'
}

/** How much these steps did of each action. A file counts once, however often it was touched. */
export function tally(steps: Line[]): [Action, number][] {
  return actions.flatMap((action): [Action, number][] => {
    const own = steps.filter((step) => actionOf(step) === action)
    const subjects = new Set(own.map((step) => step.text.slice(toolOf(step).length) || step))
    const count = action === 'edited' || action === 'read' ? subjects.size : own.length
    return count > 0 ? [[action, count]] : []
  })
}

/** Their questions and updates stand in the thread already. */
const isOurs = (step: Step): boolean => /^beckon (interactive_feedback|notify_user)$/.test(toolOf(step))

/** Tools that follow each other and did not fail share a list. Every other step stands alone. */
export function fold<One extends Step>(steps: One[]): (One | One[])[] {
  const parts: (One | One[])[] = []
  for (const step of steps) {
    const last = parts.at(-1)
    if (step.kind || step.failed) parts.push(step)
    else if (isOurs(step)) continue
    else if (Array.isArray(last)) last.push(step)
    else parts.push([step])
  }
  return parts
}
