import { mask, maskedLine, startOf } from './index.ts'

/** The fields that say what a tool works on. Only a patch holds a file's content, and only its path is taken. */
const subjects = [
  'command',
  'cmd',
  'patchText',
  'pattern',
  'file_path',
  'filePath',
  'notebook_path',
  'path',
  'dir_path',
  'url',
  'query',
  'description',
]

/** What a tool works on, from its input: a command, a path or an address. It is empty if the input names none. */
export function subjectOf(input: unknown): string {
  const fields: Record<string, unknown> = Object(input)
  const subject = subjects.map((name) => fields[name]).find((one) => typeof one === 'string') ?? ''
  return /^\*\*\* \w+ File: (.+)/m.exec(subject)?.[1] ?? (subject === fields.patchText ? '' : subject)
}

/**
 * Only the first line, since the rest of a command may be a file that it writes. The next lines are masked with it, since
 * they can show that a word in the first is a password.
 */
export async function maskedFirstLine(text: string, most: number): Promise<string> {
  const [first = '', ...more] = (await mask(startOf(text, most))).trim().split(/[\r\n]/, 2)
  return maskedLine(more.length > 0 ? `${first} …` : first, most)
}
