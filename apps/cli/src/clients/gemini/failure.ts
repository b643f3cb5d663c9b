import { type HookEvent, listOf, textOf } from '../../hook/event.ts'

/** The output of a tool that failed. A command's failure shows only in a line that Gemini adds to its output. */
export function failureOf({ tool, fields }: Pick<HookEvent, 'tool' | 'fields'>): string | undefined {
  const { error, llmContent, returnDisplay } = Object(fields.tool_response)
  if (error) return textOf(error.message) ?? ''
  if (tool !== 'run_shell_command') return undefined
  // In a terminal, the output is rows of coloured pieces.
  const rows = listOf(returnDisplay).map((row) =>
    listOf(row)
      .map((piece) => Object(piece).text)
      .join('')
      .trimEnd(),
  )
  const output = textOf(returnDisplay) ?? rows.join('\n')
  const ending =
    /\n(Exit Code: -?[1-9]\d*)(\nSignal: .*)?(\nBackground PIDs: .*)?\nProcess Group PGID: \d+(\n<\/untrusted_context>)?$/
  const exit = ending.exec(String(llmContent).slice(-1000))?.[1]
  // A command that succeeded may have printed that line itself.
  return exit && !output.slice(-1000).includes(exit) ? output : undefined
}
