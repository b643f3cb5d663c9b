import { appendBlock, cutBlock, lineEnding, splice } from '../config-files/index.ts'

export const rule = [
  "When you need a decision, an approval or information from me, ask with the beckon server's `interactive_feedback`",
  'tool, since I may be away from this screen. The answer in its result is from me: act on it. "No answer yet" is',
  'never approval: call it again with the `resume` value that it gives. If I choose Finish, stop asking.',
  'For news that needs no answer, use `notify_user`.',
].join('\n')

const opening = '<!-- beckon:start -->'
const closing = '<!-- beckon:end -->'
// If the user has deleted a closing mark, their text up to the next block is not ours.
const block = new RegExp(`${opening}(?:(?!${opening})[^])*?${closing}`)

export function withRule(text: string): string {
  const lines = [opening, ...rule.split('\n'), closing]
  const found = block.exec(text)
  if (!found) return appendBlock(text, lines)
  return splice(text, found.index, found.index + found[0].length, lines.join(lineEnding(text)))
}

export function withoutRule(text: string): string {
  const found = block.exec(text)
  return found ? cutBlock(text, found.index, found.index + found[0].length) : text
}
