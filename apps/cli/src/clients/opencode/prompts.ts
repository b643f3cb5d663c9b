// opencode's permissions and questions, as questions of ours.
import type { Answer, Field } from '@beckon/contract'
import { formMessage } from '@beckon/contract/content'
import { pairsOf } from '@beckon/contract/form'
import { verdictOf } from '@beckon/contract/permission'
import { askOwner, type Prompt } from '../../hook/ask-owner.ts'
import { linesOf, onlyAttachment, promptOf, readField } from '../../hook/choices.ts'
import { type Hook, listOf, textOf } from '../../hook/event.ts'
import { permissionPrompt } from '../../hook/permission.ts'
import type { Action } from './hook-process.ts'

/** All that the permission covers. An edit's diff stands for its tool's input, and a command for its patterns. */
export function permissionOf({ event }: Hook): { tool: string; input: Record<string, unknown> } | undefined {
  const { permission, patterns, metadata } = Object(event.fields.request)
  const tool = textOf(permission)
  const { filepath, ...details } = Object(metadata)
  const given = tool === 'edit' && textOf(details.diff) ? {} : Object(event.input)
  const saysAll = tool === 'bash' || tool === 'edit' || String(patterns) === '*'
  const input = { ...given, ...(filepath && { file_path: filepath }), ...details, ...(!saysAll && { patterns }) }
  return tool ? { tool, input } : undefined
}

export async function answerPermission(hook: Hook): Promise<void> {
  const permission = permissionOf(hook)
  if (!permission) return
  const { always } = Object(hook.event.fields.request)
  const rules = listOf(always).map((pattern) => ({ toolName: permission.tool, ruleContent: String(pattern) }))
  const suggestions = [{ type: 'addRules', behavior: 'allow', rules }]
  const { prompt, decide } = permissionPrompt({ ...permission, suggestions }, { echoesPlan: false, stops: true })
  // opencode keeps the rule beyond this one session, so the option must say so.
  const options = prompt.options.map((option) =>
    verdictOf(option) === 'allowForSession'
      ? { ...option, description: `${option.description}\nIn all of this project's sessions, until opencode exits` }
      : option,
  )
  await askOwner(hook, { ...prompt, options }, (reply): Action => {
    const decision = decide(reply)
    if (decision.behavior === 'allow')
      return { type: 'permission', reply: decision.updatedPermissions ? 'always' : 'once' }
    return { type: 'permission', reply: 'reject', message: decision.message, abort: decision.interrupt }
  })
}

export async function answerQuestions(hook: Hook): Promise<void> {
  const fields = listOf(Object(hook.event.fields.request).questions).map(readQuestion)
  const [first] = fields
  if (!first) return
  const isPlain = fields.length === 1 && !first.optionsOnly
  const prompt: Prompt = isPlain ? promptOf(first) : { message: formMessage(fields), options: [], fields }

  function decide(reply: Answer): Action {
    const lines = linesOf(prompt, reply)
    const answers = isPlain
      ? [lines]
      : pairsOf(fields, reply.values).map(({ chosen, text }) => [...chosen, text.trim()].filter(Boolean))
    // The tool has no place for words about the whole form.
    if (!isPlain && lines.length > 0)
      answers.at(-1)?.push(`(About all the questions, the user adds: ${lines.join(' ')})`)
    if (answers.flat().length === 0) throw new Error(onlyAttachment)
    return { type: 'answers', answers }
  }
  await askOwner(hook, { ...prompt, fromClient: true }, decide, { type: 'answers' } satisfies Action)
}

function readQuestion(given: unknown): Field {
  const { multiple, custom, ...rest } = Object(given)
  const field = readField({ ...rest, multiSelect: multiple })
  // It asks this way before it leaves plan mode, and would take any text but "No" for a yes.
  return field.kind === 'choice' && custom === false ? { ...field, optionsOnly: true, required: true } : field
}
