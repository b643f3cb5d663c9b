// What a person must see to allow a tool's use. The app draws these parts, and the hook writes them as Markdown.
import { diffArrays } from 'diff'
import { planOf } from './permission.ts'
import type { Permission } from './questions.ts'
import { reveal } from './reveal.ts'

/** In a `diff`, a `patch` and the `content` of a whole file, each line starts with its sign. */
export type Part =
  | { kind: 'plan' | 'command' | 'file' | 'diff' | 'patch' | 'content'; text: string }
  /** A `purpose` is the agent's own account of what it wants. */
  | { kind: 'purpose' | 'field'; name: string; text: string }

type Fields = Record<string, unknown>
type Edit = Fields & { old_string: string; new_string: string }

/** Every field of the input is in one of the parts. What the tool would do comes first. */
export function partsOf(permission: Permission): Part[] {
  const { input = {} } = permission
  const fields: Fields = typeof input === 'object' && input !== null && !Array.isArray(input) ? { ...input } : { input }
  const action = takeAction(permission, fields)
  // Only beside a command is a description known to be a remark. To another tool it may be the very thing to write.
  const explained = action[0]?.kind === 'command' || action[0]?.kind === 'patch'
  const rest = Object.entries(fields).map(([name, value]): Part => {
    const explains = explained && typeof value === 'string' && ['description', 'justification'].includes(name)
    return explains ? { kind: 'purpose', name, text: value } : fieldPart([name, value])
  })
  return [...action, ...rest]
}

/** Gives the plan, the command or the edit, and takes its fields out. */
function takeAction(permission: Permission, fields: Fields): Part[] {
  const { tool } = permission
  const { command, file_path: path, content, edits } = fields
  const take = (parts: Part[], ...names: string[]): Part[] => {
    for (const name of names) delete fields[name]
    return parts
  }
  const plan = planOf(permission)
  if (plan) return take([{ kind: 'plan', text: plan }], 'plan')
  if (typeof command === 'string') {
    return take([{ kind: tool === 'apply_patch' ? 'patch' : 'command', text: command }], 'command')
  }
  if (typeof path !== 'string') return []
  const file: Part = { kind: 'file', text: path }
  if (tool === 'Write' && typeof content === 'string') {
    return take([file, { kind: 'content', text: signed('+', content.split('\n')).join('\n') }], 'file_path', 'content')
  }
  if (tool === 'Edit' && isEdit(fields)) {
    const once = fields.replace_all === false ? ['replace_all'] : []
    return take([file, diffPart(fields)], 'file_path', 'old_string', 'new_string', ...once)
  }
  if (tool === 'edit' && typeof fields.diff === 'string') {
    return take([file, { kind: 'patch', text: fields.diff }], 'file_path', 'diff')
  }
  if (tool === 'MultiEdit' && Array.isArray(edits) && edits.every(isEdit)) {
    const parts = edits.flatMap(({ old_string, new_string, ...rest }) => [
      diffPart({ old_string, new_string }),
      ...Object.entries(rest).map(fieldPart),
    ])
    return take([file, ...parts], 'file_path', 'edits')
  }
  return []
}

function isEdit(value: unknown): value is Edit {
  const { old_string, new_string } = Object(value)
  return typeof old_string === 'string' && typeof new_string === 'string'
}

function diffPart(edit: Edit): Part {
  const before = edit.old_string.split('\n')
  const after = edit.new_string.split('\n')
  const lines = diffArrays(before, after, { maxEditLength: 1_000 })?.flatMap(({ added, removed, value }) =>
    signed(added ? '+' : removed ? '-' : ' ', value),
  )
  return { kind: 'diff', text: (lines ?? [...signed('-', before), ...signed('+', after)]).join('\n') }
}

const signed = (sign: string, lines: string[]): string[] => lines.map((line) => sign + line)

function fieldPart([name, value]: [string, unknown]): Part {
  return { kind: 'field', name, text: typeof value === 'string' ? value : JSON.stringify(value ?? null, null, 2) }
}

export const titleOf = (permission: Permission): string =>
  planOf(permission) ? 'Approve this plan?' : `Allow ${reveal(permission.tool)}?`

/**
 * The whole request as a question's message, for notifications and search.
 * All but a plan is inside code blocks, so that nothing the agent wrote can be hidden by Markdown or pass for our words.
 */
export function messageOf(parts: Part[]): string {
  return parts.map(markdownOf).join('\n\n') || 'It takes no input.'
}

export function markdownOf(part: Part): string {
  const { text } = part
  switch (part.kind) {
    case 'plan':
      return reveal(text, 'prose')
    case 'command':
      return codeBlock(text, 'sh')
    case 'file':
      return codeBlock(text)
    case 'diff':
    case 'patch':
      return codeBlock(text, 'diff')
    case 'content':
      return `The whole file becomes:\n\n${codeBlock(text, 'diff')}`
    case 'purpose':
    case 'field':
      if (/^\w+$/.test(part.name)) return `\`${part.name}\`\n\n${codeBlock(text)}`
      return codeBlock(`${JSON.stringify(part.name)}: ${text}`)
  }
}

function codeBlock(text: string, language = 'text'): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2)
  const fence = '`'.repeat(longestRun + 1)
  return `${fence}${language}\n${reveal(text)}\n${fence}`
}
