import { limits } from '@beckon/contract/limits'
import { maskedLine } from '@beckon/mask'
import { maskedFirstLine, subjectOf } from '@beckon/mask/tool-line'

/** A tool's use in one masked line. */
export async function stepLine(tool: string, input: unknown, directory: string): Promise<string> {
  const subject = subjectOf(input)
  const shown = await maskedFirstLine(
    directory.length > 1 ? subject.replaceAll(`${directory}/`, '') : subject,
    limits.step,
  )
  const name = tool.replace(/^mcp__(.+?)__/, '$1 ')
  return (await maskedLine(shown ? `${name}: ${shown}` : name, limits.step)) || 'A tool'
}
