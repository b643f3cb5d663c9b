import { answerLines, writtenOf } from '@beckon/contract/content'
import { askOwner, type Prompt } from './ask-owner.ts'
import { type Hook, textOf } from './event.ts'

/** Claude Code's own multiple-choice tool takes its answers as part of its input. */
export async function answerChoices(hook: Hook): Promise<void> {
  const input: Record<string, unknown> = Object(hook.event.input)
  if (!Array.isArray(input.questions) || input.questions.length === 0) return
  const prompts = input.questions.map(readPrompt)

  await askOwner(hook, prompts, (replies) => {
    const answers = prompts.map((prompt, index) => {
      const reply = writtenOf(replies[index] ?? {})
      return [prompt.message, answerLines(prompt, { ...reply, text: reply.text.trim() }).join(', ')]
    })
    const updatedInput = { ...input, answers: Object.fromEntries(answers) }
    if (answers.some(([, answer]) => !answer)) throw new Error('This tool cannot take an answer that is only an image.')
    return { hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'allow', updatedInput } }
  })
}

function readPrompt(given: unknown, index: number, all: unknown[]): Prompt {
  const { question, header, options, multiSelect }: Record<string, unknown> = Object(given)
  const place = all.length > 1 ? `(${index + 1}/${all.length})` : undefined
  return {
    message: textOf(question) ?? '',
    title: [textOf(header), place].filter(Boolean).join(' ') || undefined,
    multiple: multiSelect === true,
    options: (Array.isArray(options) ? options : []).map((option) => ({
      label: textOf(option?.label) ?? '',
      description: textOf(option?.description),
    })),
  }
}
